#include "engines/clickhouse/schema/syntax/tokens.h"

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"

namespace lockstep::schema::clickhouse {
namespace {

constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr bool starts_name(char c) { return is_letter(c) || c == '_'; }
constexpr bool is_word_part(char c) { return starts_name(c) || is_digit(c) || c == '$'; }

size_t blank_size(std::string_view text) {
  if (text.starts_with(kNoBreakSpace) || text.starts_with(kByteOrderMark)) {
    return first_code_point(text).size;
  }
  const std::string_view start = text.substr(0, 2);
  return start == "--" || start == "//" || start == "# " || start == "#!" ? line_size(text) : 0;
}

// After a dot it is the index of a tuple's element: t.1.2.
Token read_numeral(std::string_view text, bool is_index) {
  const auto at = [&](size_t index) { return index < text.size() ? text[index] : '\0'; };
  const auto is_figure = [](char c) { return is_digit(c) || c == '_'; };
  if (is_listed(text.substr(0, 2), "0x 0X 0b 0B")) {
    return {Token::Kind::number, text.substr(0, end_of_run(text, 0, is_word_part))};
  }
  size_t end = end_of_run(text, 0, is_figure);
  if (!is_index && at(end) == '.') {
    end = end_of_run(text, end + 1, is_figure);
  }
  const size_t exponent = end + (at(end + 1) == '-' || at(end + 1) == '+' ? 2 : 1);
  if ((at(end) == 'e' || at(end) == 'E') && is_digit(at(exponent))) {
    end = end_of_run(text, exponent, is_digit);
  }
  // A name may start with digits.
  return starts_name(at(end))
             ? Token{Token::Kind::word, text.substr(0, end_of_run(text, end, is_word_part))}
             : Token{Token::Kind::number, text.substr(0, end)};
}

std::optional<Token> read_number_or_operator(std::string_view text, const Token& previous) {
  const bool follows_operand = previous.text.data() + previous.text.size() == text.data() &&
                               (previous.is_name() || previous.is(")") || previous.is("]") ||
                                previous.kind == Token::Kind::number);
  const bool is_fraction = text[0] == '.' && text.size() > 1 && is_digit(text[1]);
  if (is_digit(text[0]) || (is_fraction && !follows_operand)) {
    return read_numeral(text, is_digit(text[0]) && previous.is("."));
  }
  for (const std::string_view symbol : {"<=>", "<=", ">=", "<>", "!=", "==", "->", "::", "||"}) {
    if (text[0] == symbol[0] && text.starts_with(symbol)) {
      return Token{Token::Kind::symbol, text.substr(0, symbol.size())};
    }
  }
  return std::nullopt;
}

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

std::string decode_quoted(std::string_view text) {
  const char mark = text[0];
  if (mark == '$') {
    const size_t tag = text.find('$', 1) + 1;
    return std::string(text.substr(tag, text.size() - 2 * tag));
  }
  if (is_letter(mark)) {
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
  return !name.empty() && starts_name(name[0]) &&
         std::ranges::all_of(name, [](char c) { return starts_name(c) || is_digit(c); });
}

}  // namespace

const LexicalRules kRules{.name_quotes = "\"`",
                          .escaping_quotes = "'\"`",
                          .string_prefixes = "Xx",
                          .unquote = decode_quoted,
                          .has_dollar_quotes = true,
                          .has_unicode_names = false,
                          .nests_comments = true,
                          .blank_size = blank_size,
                          .read_own = read_number_or_operator};

Error Source::error(const char* at, const std::string& code, std::string_view message) const {
  const std::string_view before = text.substr(0, static_cast<size_t>(at - text.data()));
  const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
  return make_error(
      code, "{}:{}:{}: {}", name, std::ranges::count(before, '\n') + 1,
      std::ranges::count_if(before.substr(before.rfind('\n') + 1), starts_character) + 1, message);
}

bool is_one_of(const Token& token, std::string_view words) {
  return (token.kind == Token::Kind::word || token.kind == Token::Kind::symbol) &&
         is_listed(to_upper(token.text), words);
}

Tokens read_statement(const Source& source, size_t& offset) {
  Lexer lexer(source.text.substr(offset), kRules);
  Tokens tokens = lexer.read_statement();
  offset = source.text.size() - lexer.rest().size();
  if (const auto open = std::ranges::find(tokens, false, &Token::is_closed); open != tokens.end()) {
    throw source.error(
        open->text.data(), "SQL_SYNTAX",
        open->is_quoted() ? "this quote is never closed" : "this comment is never closed");
  }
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
  return shown.size() > 1 && shown[0] == '"' ? decode_quoted(shown) : std::string(shown);
}

}  // namespace lockstep::schema::clickhouse
