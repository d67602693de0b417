#include "engines/postgres/schema/statements.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/utf8.h"

namespace lockstep::schema::postgres {
namespace {

class Splitter {
 public:
  explicit Splitter(const SqlFile& file) : file_(file), lexer_(file.text) {}

  std::vector<Statement> run() {
    while (const auto token = lexer_.next()) {
      if (token->is("\\")) {
        skip_command(*token);
      } else if (token->is(";") && depth_ <= 0) {
        finish();
      } else {
        add(*token);
      }
    }
    finish();
    return std::move(statements_);
  }

 private:
  void skip_command(const Token& backslash) {
    const std::string_view line = lexer_.take_line();
    const std::string_view command = line.substr(0, line.find_first_of(" \t\r"));
    if (first_ || (command != "restrict" && command != "unrestrict")) {
      throw make_error("STATEMENT_REFUSED", "{}: \\{} is a command of psql, not SQL; remove it{}",
                       Statement{&file_, backslash.text}.place(), command,
                       command.starts_with('i') ? ", and give the folder of files instead" : "");
    }
  }

  // The body of a routine can be BEGIN ATOMIC ... END, with semicolons and CASE ... END inside.
  void add(const Token& token) {
    first_ = first_.value_or(token);
    depth_ += nesting_of(token);
    if ((token.is("ATOMIC") && last_.is("BEGIN")) || (blocks_ > 0 && token.is("CASE"))) {
      ++blocks_;
      ++depth_;
    } else if (blocks_ > 0 && token.is("END")) {
      --blocks_;
      --depth_;
    }
    last_ = token;
  }

  void finish() {
    if (!first_) {
      return;
    }
    const Statement statement{&file_, text_between(*first_, last_)};
    first_.reset();
    depth_ = blocks_ = 0;
    if (!statement.starts_with("COPY") || !statement.mentions("FROM") ||
        !statement.mentions("STDIN") || statement.mentions("PROGRAM")) {
      statements_.push_back(statement);
      return;
    }
    while (!lexer_.at_end() && trim_end(lexer_.take_line(), '\r') != "\\.") {
    }
  }

  const SqlFile& file_;
  Lexer lexer_;
  std::vector<Statement> statements_;
  std::optional<Token> first_;
  Token last_{};
  int depth_ = 0;
  int blocks_ = 0;
};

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
  Lexer lexer(statement.text);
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
  Lexer lexer(text);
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
  const std::string_view before(file->text.data(), text.data() + std::min(offset, text.size()));
  return fmt::format("{}:{}", file->name, 1 + std::ranges::count(before, '\n'));
}

std::string Statement::place_of_character(size_t position) const {
  size_t offset = 0;
  for (; position > 1 && offset < text.size(); --position) {
    offset += first_code_point(text.substr(offset)).size;
  }
  return place(offset);
}

std::vector<Statement> split_statements(const SqlFile& file) { return Splitter(file).run(); }

void require_contained(const Statement& statement, bool shared) {
  if (const std::string_view reach = reach_of(statement, shared); !reach.empty()) {
    // Only the first words are shown: the rest may hold a password.
    Lexer lexer(statement.text);
    const Token verb = *lexer.next();
    const Token next = lexer.next().value_or(Token{});
    throw make_error("STATEMENT_REFUSED", "{}: {}{} ... {}", statement.place(), verb.text,
                     next.kind == Token::Kind::word ? fmt::format(" {}", next.text) : "", reach);
  }
}

}  // namespace lockstep::schema::postgres
