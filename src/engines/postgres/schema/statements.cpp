#include "engines/postgres/schema/statements.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/utf8.h"

namespace lockstep::schema::postgres {
namespace {

// The kind of object that a statement is about, in capitals.
std::string subject_of(const Statement& statement) {
  const bool names_it_after_on =
      statement.starts_with("COMMENT") || statement.starts_with("GRANT") ||
      statement.starts_with("REVOKE") || statement.starts_with("SECURITY LABEL");
  const bool names_it_next = statement.starts_with("CREATE") || statement.starts_with("ALTER") ||
                             statement.starts_with("DROP") || statement.starts_with("REASSIGN");
  if (!names_it_after_on && !names_it_next) {
    return "";
  }
  Lexer lexer(statement.text, kRules);
  std::optional<Token> token = lexer.next();
  while (names_it_after_on && token && !token->is("ON")) {
    token = lexer.next();
  }
  if (!token) {
    return "ROLE";  // GRANT without ON is about membership.
  }
  const Token kind = lexer.next().value_or(Token{});
  const Token following = lexer.next().value_or(Token{});
  // A table may be called database, and a user mapping is no user.
  const bool is_other = following.is("TO") || following.is("FROM") || following.is(",") ||
                        following.is(".") ||
                        (following.is("MAPPING") && statement.mentions("SERVER"));
  return is_other ? "" : to_upper(kind.text);
}

std::string_view reach_of(const Statement& statement, bool shared) {
  const std::string subject = subject_of(statement);
  const auto is_about = [&](std::initializer_list<std::string_view> kinds) {
    return std::ranges::find(kinds, subject) != kinds.end();
  };
  if (is_about({"DATABASE"}) || statement.starts_with("USE")) {
    return "acts on another database; remove it, or dump without --create";
  }
  if (is_about({"SYSTEM", "TABLESPACE", "PARAMETER"}) || statement.starts_with("LOAD") ||
      statement.starts_with("PREPARE TRANSACTION") || statement.starts_with("COMMIT PREPARED") ||
      statement.starts_with("ROLLBACK PREPARED")) {
    return "acts on the whole server; remove it";
  }
  if (is_about({"SUBSCRIPTION"}) || statement.starts_with("IMPORT")) {
    return "would connect to another server; remove it";
  }
  if (statement.starts_with("COPY")) {
    return "would use a file or a program of the server; remove it";
  }
  if (statement.starts_with("SET") && statement.mentions("standard_conforming_strings") &&
      !statement.mentions("on") && !statement.mentions("'on'") && !statement.mentions("true")) {
    return "would change where strings end; remove it, and write E'...' where escapes are meant";
  }
  if (shared && is_about({"ROLE", "USER", "GROUP", "OWNED"})) {
    return "would change the roles of the --scratch server; remove it, or leave out --scratch";
  }
  return "";
}

}  // namespace

bool Statement::starts_with(std::string_view keywords) const {
  Lexer lexer(text, kRules);
  return std::ranges::all_of(split(keywords, ' '), [&](const std::string& keyword) {
    const auto token = lexer.next();
    return token && token->is(keyword);
  });
}

bool Statement::mentions(std::string_view keyword) const {
  int depth = 0;
  return std::ranges::any_of(tokenize(text), [&](const Token& token) {
    depth += nesting_of(token);
    return depth == 0 && token.is(keyword);
  });
}

std::string Statement::place(size_t offset) const {
  return place_of(file->name, file->text, text.substr(std::min(offset, text.size())));
}

std::string Statement::place_of_character(size_t position) const {
  size_t offset = 0;
  for (; position > 1 && offset < text.size(); --position) {
    offset += first_code_point(text.substr(offset)).size;
  }
  return place(offset);
}

std::vector<Statement> split_statements(const SqlFile& file, CopiedRows rows) {
  std::vector<Statement> statements;
  for (Lexer lexer(file.text, kRules, file.name); !lexer.rest().empty();) {
    const Tokens tokens = lexer.read_statement();
    const Statement statement{&file, text_of(Span(tokens).first(tokens.size() - 1))};
    if (statement.starts_with("COPY") && statement.mentions("FROM") &&
        statement.mentions("STDIN") && !statement.mentions("PROGRAM")) {
      if (rows == CopiedRows::refused) {
        throw make_error("STATEMENT_REFUSED",
                         "{}: a migration cannot hold COPY ... FROM stdin; write INSERT",
                         statement.place());
      }
      while (!lexer.rest().empty() && trim_end(lexer.take_line(), '\r') != "\\.") {
      }
    } else if (!statement.text.empty()) {
      statements.push_back(statement);
    }
  }
  return statements;
}

void require_contained(const Statement& statement, bool shared) {
  if (const std::string_view reach = reach_of(statement, shared); !reach.empty()) {
    // Only the first words are shown: the rest may hold a password.
    Lexer lexer(statement.text, kRules);
    const Token verb = *lexer.next();
    const Token next = lexer.next().value_or(Token{});
    throw make_error("STATEMENT_REFUSED", "{}: {}{} ... {}", statement.place(), verb.text,
                     next.kind == Token::Kind::word ? fmt::format(" {}", next.text) : "", reach);
  }
}

}  // namespace lockstep::schema::postgres
