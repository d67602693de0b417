#include "engines/clickhouse/schema/syntax/tokens.h"

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"

namespace lockstep::schema::clickhouse {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr char upper_case(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }
constexpr bool is_letter(char c) {
  return (upper_case(c) >= 'A' && upper_case(c) <= 'Z') || c == '_';
}
constexpr bool is_word_part(char c) { return is_letter(c) || is_digit(c) || c == '$'; }

class Lexer {
 public:
  Lexer(const Source& source, size_t& offset) : source_(source), text_(source.text), at_(offset) {}

  Token next(const Token& previous) {
    skip_blanks();
    const size_t start = at_;
    const Token::Kind kind = at_ < text_.size() ? scan(previous) : Token::Kind::end;
    return {kind, text_.substr(start, at_ - start)};
  }

 private:
  char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  bool sees(std::string_view text) const { return text_.substr(at_).starts_with(text); }

  void skip_while(bool (*test)(char)) {
    while (test(peek())) {
      ++at_;
    }
  }

  void skip_blanks() {
    for (skip_while(is_space); !is_word_part(peek()); skip_while(is_space)) {
      if (sees("--") || sees("//") || sees("# ") || sees("#!")) {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (sees("/*")) {
        skip_block_comment();
      } else if (sees(kNoBreakSpace) || sees(kByteOrderMark)) {
        at_ += first_code_point(text_.substr(at_)).size;
      } else {
        return;
      }
    }
  }

  void skip_block_comment() {
    const size_t start = at_;
    size_t depth = 0;
    do {
      if (at_ >= text_.size()) {
        throw unclosed(start, "comment");
      }
      const bool opens = sees("/*");
      const bool closes = sees("*/");
      depth = depth + (opens ? 1 : 0) - (closes ? 1 : 0);
      at_ += opens || closes ? 2 : 1;
    } while (depth > 0);
  }

  Token::Kind scan(const Token& previous) {
    const char first = peek();
    if (first == '\'' || first == '`' || first == '"') {
      skip_quoted();
      return first == '\'' ? Token::Kind::string : Token::Kind::quoted;
    }
    if (upper_case(first) == 'X' && peek(1) == '\'') {
      ++at_;
      skip_quoted();
      return Token::Kind::string;
    }
    if (first == '$' && skip_heredoc()) {
      return Token::Kind::string;
    }
    const bool follows_operand = (previous.is_name() || previous.is(")") || previous.is("]") ||
                                  previous.kind == Token::Kind::number) &&
                                 previous.text.data() + previous.text.size() == text_.data() + at_;
    if (is_digit(first) || (first == '.' && is_digit(peek(1)) && !follows_operand)) {
      return scan_number(previous.is("."));
    }
    if (is_word_part(first)) {
      skip_while(is_word_part);
      return Token::Kind::word;
    }
    for (const std::string_view symbol : {"<=>", "<=", ">=", "<>", "!=", "==", "->", "::", "||"}) {
      if (first == symbol[0] && sees(symbol)) {
        at_ += symbol.size();
        return Token::Kind::symbol;
      }
    }
    at_ += first_code_point(text_.substr(at_)).size;
    return Token::Kind::symbol;
  }

  // After a dot it is the index of a tuple's element: t.1.2.
  Token::Kind scan_number(bool is_index) {
    const auto is_figure = [](char c) { return is_digit(c) || c == '_'; };
    if (peek() == '0' && (upper_case(peek(1)) == 'X' || upper_case(peek(1)) == 'B')) {
      skip_while(is_word_part);
      return Token::Kind::number;
    }
    skip_while(is_figure);
    if (!is_index && peek() == '.') {
      ++at_;
      skip_while(is_figure);
    }
    const size_t sign = peek(1) == '-' || peek(1) == '+' ? 1 : 0;
    if (upper_case(peek()) == 'E' && is_digit(peek(1 + sign))) {
      at_ += 1 + sign;
      skip_while(is_digit);
    }
    if (!is_letter(peek())) {
      return Token::Kind::number;
    }
    skip_while(is_word_part);
    return Token::Kind::word;  // A name may start with digits.
  }

  void skip_quoted() {
    const size_t start = at_++;
    const char mark = text_[start];
    while (at_ < text_.size()) {
      const char c = text_[at_++];
      if (c == '\\' || (c == mark && peek() == mark)) {
        ++at_;
      } else if (c == mark) {
        return;
      }
    }
    throw unclosed(start, "quote");
  }

  bool skip_heredoc() {
    size_t size = 1;
    while (is_letter(peek(size)) || is_digit(peek(size))) {
      ++size;
    }
    if (peek(size++) != '$') {
      return false;
    }
    const size_t end = text_.find(text_.substr(at_, size), at_ + size);
    if (end == std::string_view::npos) {
      throw unclosed(at_, "quote");
    }
    at_ = end + size;
    return true;
  }

  Error unclosed(size_t start, std::string_view what) const {
    return source_.error(text_.data() + start, "SQL_SYNTAX",
                         fmt::format("this {} is never closed", what));
  }

  const Source& source_;
  std::string_view text_;
  size_t& at_;
};

// Appends what the escape at the start of `text` stands for, and returns its length. An unknown one
// keeps its backslash, so that '\d' works in a regular expression.
size_t decode_escape(std::string_view text, std::string& out) {
  constexpr std::string_view kLetters = "abefnrtv0\\'\"`/=";
  constexpr std::string_view kMeanings("\a\b\x1B\f\n\r\t\v\0\\'\"`/=", kLetters.size());
  if (const auto byte = text[1] == 'x' ? from_hex(text.substr(2, 2)) : std::nullopt) {
    out += *byte;
    return 4;
  }
  if (const size_t letter = kLetters.find(text[1]); letter != std::string_view::npos) {
    out += kMeanings[letter];
  } else if (text[1] != 'N') {
    out += text.substr(0, 2);
  }
  return 2;
}

std::string quoted(std::string_view text, char mark) {
  std::string out(1, mark);
  while (!text.empty()) {
    const CodePoint next = first_code_point(text);
    if (text[0] == '\n') {
      out += "\\n";
    } else if (!next.valid || next.value < ' ') {
      out += "\\x" + to_hex(text.substr(0, 1));
    } else {
      out += text[0] == mark || text[0] == '\\' ? "\\" : "";
      out += text.substr(0, next.size);
    }
    text.remove_prefix(next.size);
  }
  return out + mark;
}

bool is_bare(std::string_view name) {
  return !name.empty() && is_letter(name[0]) &&
         std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c); });
}

}  // namespace

Error Source::error(const char* at, const std::string& code, std::string_view message) const {
  const std::string_view before = text.substr(0, static_cast<size_t>(at - text.data()));
  const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
  return make_error(
      code, "{}:{}:{}: {}", name, std::ranges::count(before, '\n') + 1,
      std::ranges::count_if(before.substr(before.rfind('\n') + 1), starts_character) + 1, message);
}

bool Token::is(std::string_view upper) const {
  return text.size() == upper.size() &&
         (kind == Token::Kind::word || kind == Token::Kind::symbol) &&
         std::ranges::equal(text, upper, {}, upper_case);
}

bool Token::is_one_of(std::string_view words) const {
  return (kind == Token::Kind::word || kind == Token::Kind::symbol) &&
         is_listed(to_upper(text), words);
}

std::string Token::value() const {
  if (kind != Token::Kind::string && kind != Token::Kind::quoted) {
    return std::string(text);
  }
  const char mark = text[0];
  if (mark == '$') {
    const size_t tag = text.find('$', 1) + 1;
    return std::string(text.substr(tag, text.size() - 2 * tag));
  }
  if (upper_case(mark) == 'X') {
    return from_hex(text.substr(2, text.size() - 3)).value_or(std::string(text));
  }
  std::string out;
  for (std::string_view rest = text.substr(1, text.size() - 2); !rest.empty();) {
    size_t used = rest[0] == mark ? 2 : 1;
    if (rest[0] == '\\' && rest.size() > 1) {
      used = decode_escape(rest, out);
    } else {
      out += rest[0];
    }
    rest.remove_prefix(std::min(used, rest.size()));
  }
  return out;
}

std::vector<Token> read_statement(const Source& source, size_t& offset) {
  Lexer lexer(source, offset);
  std::vector<Token> tokens{lexer.next({})};
  while (tokens.back().kind != Token::Kind::end && !tokens.back().is(";")) {
    tokens.push_back(lexer.next(tokens.back()));
  }
  tokens.back().kind = Token::Kind::end;
  return tokens;
}

bool is_listed(std::string_view word, std::string_view words) {
  for (size_t at = words.find(word); !word.empty() && at != std::string_view::npos;
       at = words.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) {
      return !contains(word, " ");
    }
  }
  return false;
}

std::string string_literal(std::string_view text) { return quoted(text, '\''); }

std::string sql_name(std::string_view name) {
  constexpr std::string_view kKeywords =
      "ALL AND ANY ARRAY AS BETWEEN CASE CHECK COLUMN CONSTRAINT DATABASE DISTINCT EXISTS FALSE "
      "FOREIGN FROM FUNCTION IF IN INDEX INF INFINITY INTERVAL IS LIKE NAN NOT NULL ON OR PRIMARY "
      "PROJECTION SELECT SETTINGS TABLE TEMPORARY TO TOP TRUE VALUES WITH";
  return is_bare(name) && !is_listed(to_upper(name), kKeywords) ? std::string(name)
                                                                : quoted(name, '`');
}

std::string shown_name(std::string_view name) {
  return is_bare(name) ? std::string(name) : quoted(name, '"');
}

std::string plain_name(std::string_view shown) {
  const bool is_quoted = shown.size() > 1 && shown[0] == '"';
  return Token{is_quoted ? Token::Kind::quoted : Token::Kind::word, shown}.value();
}

}  // namespace lockstep::schema::clickhouse
