#include "engines/mysql/schema/statements.h"

#include <algorithm>

#include "base/text.h"
#include "engines/mysql/schema/catalog.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

bool mentions(Span tokens, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return token.is_any(words); });
}

// The keyword for the kind of object that a CREATE, ALTER or DROP is about.
Token subject_of(Span tokens) {
  Cursor cursor(tokens.subspan(1));
  while (
      cursor.peek().is_any({"OR", "REPLACE", "TEMPORARY", "UNIQUE", "FULLTEXT", "SPATIAL", "VECTOR",
                            "ONLINE", "IGNORE", "AGGREGATE", "ALGORITHM", "=", "UNDEFINED", "MERGE",
                            "TEMPTABLE", "SQL", "SECURITY", "DEFINER", "INVOKER"})) {
    cursor.take();
  }
  return cursor.peek();
}

// The body of a view, a trigger or a routine does not run when it is created.
Span effective_part(Span tokens, const Token& subject) {
  Cursor cursor(tokens);
  if (subject.is("VIEW")) {
    return cursor.take_until({"AS"});
  }
  if (subject.is("TRIGGER")) {
    return cursor.take_until({"FOR EACH ROW"});
  }
  return subject.is_any({"FUNCTION", "PROCEDURE"}) ? cursor.take_until({"("}) : tokens;
}

std::string reach_of(Span tokens, const std::set<std::string>& databases) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Cursor at(tokens.subspan(i));
    const std::string name = to_lower(tokens[i].value());
    if (at.peek(1).is(".") && databases.contains(name) && name != "information_schema") {
      return fmt::format("names the database {}; remove that qualifier", tokens[i].value());
    }
    if (at.sees("INTO OUTFILE") || at.sees("INTO DUMPFILE") || at.sees("DATA DIRECTORY") ||
        at.sees("INDEX DIRECTORY") || at.sees("SONAME")) {
      return "would use a file of the server; remove it";
    }
    const std::string engine =
        at.sees("ENGINE") ? to_upper(at.peek(at.peek(1).is("=") ? 2 : 1).value()) : "";
    if (engine == "FEDERATED" || engine == "CONNECT" || engine == "SPIDER" || engine == "S3") {
      return "would connect to another server; remove it";
    }
  }
  return "";
}

std::string objection_to(Span tokens, const std::set<std::string>& databases) {
  const Token& verb = tokens.front();
  const bool defines = verb.is_any({"CREATE", "ALTER", "DROP", "RENAME"});
  const Token subject = defines ? subject_of(tokens) : Token{};
  if (verb.is("USE") || subject.is_any({"DATABASE", "SCHEMA"})) {
    return "acts on another database; remove it, or dump without --databases";
  }
  if (verb.is_any({"END", "DECLARE", "RETURN", "IF", "ELSE", "WHILE", "OPEN"})) {
    return "belongs to a body that a semicolon has cut short; it needs a DELIMITER line before it";
  }
  if (verb.is_any({"PREPARE", "EXECUTE"})) {
    return "runs text that cannot be checked first; write the statement out";
  }
  const bool is_local =
      verb.is("SET") ? !mentions(tokens, {"GLOBAL", "PERSIST", "PERSIST_ONLY"}) &&
                           !Cursor(tokens).peek(1).is_any(
                               {"PASSWORD", "ROLE", "DEFAULT", "STATEMENT", "RESOURCE"})
      : defines ? subject.is_any({"TABLE", "TABLES", "INDEX", "VIEW", "TRIGGER", "FUNCTION",
                                  "PROCEDURE", "EVENT", "SEQUENCE"})
                : verb.is_any({"INSERT", "REPLACE", "UPDATE", "DELETE", "TRUNCATE", "SELECT",
                               "WITH", "DO", "CALL", "COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE",
                               "ANALYZE", "OPTIMIZE"}) ||
                      Cursor(tokens).sees("START TRANSACTION") ||
                      (verb.is("BEGIN") && tokens.size() <= 2);
  if (!is_local) {
    return "is no statement on one database's schema; remove it";
  }
  return reach_of(
      verb.is("CREATE") && !mentions(tokens, {"SONAME"}) ? effective_part(tokens, subject) : tokens,
      databases);
}

size_t line_comment_size(std::string_view text) {
  const bool has_dashes = text.starts_with("--") && (text.size() == 2 || is_space(text[2]));
  return has_dashes || text.starts_with('#') ? line_size(text) : 0;
}

bool take_delimiter(const Token& token, bool is_first, Lexer& lexer) {
  if (!is_first || !token.is("DELIMITER")) {
    return false;
  }
  const std::string_view line = trim(lexer.take_line());
  if (line.empty()) {
    throw make_error("SQL_ERROR", "{}: DELIMITER needs the new delimiter on its line",
                     lexer.place(token));
  }
  lexer.set_delimiter(line.substr(0, line.find_first_of(" \t")));
  return true;
}

// END IF, END LOOP and the like close what was never counted, and END CASE opens nothing.
void follow_body(Span tokens, Nesting& open) {
  const Token last = tokens.size() > 1 ? tokens[tokens.size() - 2] : Token{};
  if (!tokens.front().is("CREATE") || last.is(".") ||
      !tokens.back().is_any({"BEGIN", "CASE", "END", "IF", "LOOP", "WHILE", "REPEAT"})) {
    return;
  }
  if (tokens.back().is("END")) {
    open.blocks -= open.blocks > 0 ? 1 : 0;
  } else if (tokens.back().is_any({"BEGIN", "CASE"}) != last.is("END") &&
             mentions(tokens, {"PROCEDURE", "FUNCTION", "TRIGGER", "EVENT"})) {
    ++open.blocks;
  }
}

}  // namespace

const LexicalRules kRules{.string_quotes = "'\"",
                          .name_quotes = "`",
                          .escaping_quotes = "'\"",
                          .has_markers = true,
                          .blank_size = line_comment_size,
                          .take_command = take_delimiter};

std::vector<std::string_view> statements_in(const SqlFile& file) {
  LexicalRules rules = kRules;
  if (file.has_bare_bodies && !contains('\n' + to_upper(file.text), "\nDELIMITER")) {
    rules.follow_nesting = follow_body;
  }
  return split_statements(file.name, file.text, rules);
}

Purpose classify(std::string_view sql, const std::set<std::string>& databases) {
  const std::string plain = without_definer(sql);
  const Tokens tokens = tokenize(plain);
  const Token verb = Cursor(tokens).peek();
  if (tokens.empty() || verb.is_any({"LOCK", "UNLOCK"}) ||
      (verb.is("SET") && mentions(tokens, {"SQL_LOG_BIN", "GTID_PURGED"}))) {
    return Purpose::none;
  }
  if (const std::string objection = objection_to(tokens, databases); !objection.empty()) {
    // Only the first word is shown: the rest may hold a password.
    throw make_error("STATEMENT_REFUSED", "{} ... {}", verb.text, objection);
  }
  return verb.is_any({"INSERT", "REPLACE", "UPDATE", "DELETE"}) ? Purpose::rows : Purpose::schema;
}

}  // namespace lockstep::schema::mysql
