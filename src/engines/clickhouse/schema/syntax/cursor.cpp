#include "engines/clickhouse/schema/syntax/cursor.h"

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"

namespace lockstep::schema::clickhouse {
namespace {

Tokens first_statement(const Source& source) {
  size_t offset = 0;
  return read_statement(source, offset);
}

// Escapes line breaks and bytes that are not text, so that a definition is safe in any file.
void append_token(const Token& token, std::string& out) {
  if (!token.is_quoted() ||
      std::ranges::all_of(token.text, [](char c) { return c >= ' ' && c <= '~'; })) {
    out += token.text;
  } else {
    out +=
        token.kind == Token::Kind::string ? string_literal(token.value()) : sql_name(token.value());
  }
}

std::string gap_between(const Token& left, const Token& right, bool keep_lines) {
  const std::string_view gap(left.text.data() + left.text.size(), right.text.data());
  const size_t line = gap.rfind('\n');
  if (keep_lines && line != std::string_view::npos) {
    const std::string_view indent = gap.substr(line + 1);
    return '\n' + std::string(indent.substr(0, indent.find_first_not_of(" \t")));
  }
  const bool hugs = line != std::string_view::npos && (left.is("(") || right.is(")"));
  return gap.empty() || hugs ? "" : " ";
}

}  // namespace

Cursor::Cursor(const Source& source, size_t& offset)
    : source_(source), tokens_(read_statement(source, offset)) {}

Cursor::Cursor(const Source& source) : source_(source), tokens_(first_statement(source)) {}

const Token& Cursor::next() {
  const Token& current = peek();
  move_to(position_ + 1);
  return current;
}

size_t Cursor::match(std::string_view words) const {
  for (size_t count = 0;;) {
    const Token& found = peek(count++);
    const size_t size = found.text.size();
    if (size > words.size() || !found.is(words.substr(0, size))) {
      return 0;
    }
    if (size == words.size()) {
      return count;
    }
    if (words[size] != ' ') {
      return 0;
    }
    words.remove_prefix(size + 1);
  }
}

bool Cursor::accept(std::string_view words) {
  const size_t count = match(words);
  position_ += count;
  return count > 0;
}

void Cursor::expect(std::string_view words) {
  if (!accept(words)) {
    fail(fmt::format("'{}'", words));
  }
}

void Cursor::expect_end() const {
  if (!at_end()) {
    fail("the end of the statement");
  }
}

std::string Cursor::name() {
  std::string value = peek().is_name() ? peek().value() : "";
  if (value.empty()) {
    fail("a name");
  }
  next();
  return value;
}

std::string Cursor::dotted_name() {
  std::string whole = name();
  while (accept(".")) {
    whole += '.' + name();
  }
  return whole;
}

std::string Cursor::string() {
  if (peek().kind != Token::Kind::string) {
    fail("a string");
  }
  return next().value();
}

std::string Cursor::relation() {
  const size_t start = position_;
  const std::string first = name();
  if (!accept(".")) {
    return shown_name(first);
  }
  if (own_databases.contains(first)) {
    erase_from(start);
    return shown_name(name());
  }
  foreign = true;
  return shown_name(first) + '.' + shown_name(name());
}

std::string Cursor::used_relation() { return *uses.insert(relation()).first; }

void Cursor::erase_from(size_t start) {
  for (size_t i = start; i < position_; ++i) {
    replace(i, "");
  }
}

std::string Cursor::text(size_t start, bool keep_lines) const {
  std::string out;
  std::string gap;
  for (size_t i = start; i < position_; ++i) {
    if (!out.empty() && gap.empty()) {
      gap = gap_between(tokens_[i - 1], tokens_[i], keep_lines);
    }
    const auto edit = edits_.find(i);
    if (edit == edits_.end()) {
      append_token(tokens_[i], out += std::exchange(gap, ""));
    } else if (!edit->second.empty()) {
      out += std::exchange(gap, "") + edit->second;
    }
  }
  return out;
}

void Cursor::fail(std::string_view expected) const {
  constexpr size_t kLongestQuote = 40;
  // A string is not quoted: it may be a password.
  const std::string found =
      at_end() ? "the end of the statement"
      : peek().kind == Token::Kind::string
          ? "a string"
          : fmt::format("'{}'", printable(peek().text.substr(0, kLongestQuote)));
  throw error(position_, "SQL_SYNTAX", fmt::format("expected {}, but found {}", expected, found));
}

Error Cursor::error(size_t index, const std::string& code, std::string_view message) const {
  return source_.error(token(index).text.data(), code, message);
}

void Cursor::Nesting::deepen() {
  if (in_.depth_ >= kDeepestNesting) {
    throw in_.error(in_.position_, "NESTING_TOO_DEEP",
                    fmt::format("this is nested more than {} levels deep", kDeepestNesting));
  }
  ++in_.depth_;
}

}  // namespace lockstep::schema::clickhouse
