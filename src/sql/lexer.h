#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace lockstep::inline sql {

// What stands between the quotes, with each doubled quote as one.
std::string strip_quotes(std::string_view text);

struct Token {
  enum class Kind {
    end,   // Of a statement, or past the last token.
    word,  // Keywords, bare names, and runs of digits where the rules know no numbers.
    name,  // In quotes.
    string,
    number,
    symbol,
    delimiter,
    marker,  // Either end of one of MySQL's /*! ... */ comments, whose content is code.
  };

  Kind kind = Kind::end;
  std::string_view text;  // A view of the SQL, with any quotes.
  bool is_closed = true;  // Otherwise it is a quote or a comment that runs to the end of the SQL.
  std::string (*unquote)(std::string_view) = strip_quotes;

  // Whether it is this keyword or symbol, in any letter case.
  bool is(std::string_view keyword) const {
    return text.size() == keyword.size() && kind != Kind::end && equal_ignoring_case(text, keyword);
  }
  bool is_any(std::initializer_list<std::string_view> keywords) const;
  bool is_name() const { return kind == Kind::word || kind == Kind::name; }
  bool is_quoted() const { return kind == Kind::name || kind == Kind::string; }

  std::string value() const { return is_quoted() ? unquote(text) : std::string(text); }
};

using Tokens = std::vector<Token>;
using Span = std::span<const Token>;

// What is open in a statement. A delimiter inside either does not end it.
struct Nesting {
  int brackets = 0;
  int blocks = 0;
};

class Lexer;

// Zero unless `text` starts with "--".
size_t dash_comment_size(std::string_view text);

// Where one dialect differs from standard SQL.
struct LexicalRules {
  // The characters that open such a quote. "]" closes "[", and any other closes itself.
  std::string_view string_quotes = "'";
  std::string_view name_quotes = "\"";
  std::string_view escaping_quotes;  // A backslash escapes in these.
  std::string_view string_prefixes;  // One of these letters may start a string that has escapes.
  std::string (*unquote)(std::string_view) = strip_quotes;

  bool has_dollar_quotes = false;
  bool has_unicode_names = true;
  bool nests_comments = false;  // Such a comment must also be closed.
  bool has_markers = false;

  // How much at the start of the text is a line comment or an unusual blank.
  size_t (*blank_size)(std::string_view) = dash_comment_size;
  // The number or operator at the start of the text, if there is one.
  std::optional<Token> (*read_own)(std::string_view text, const Token& previous) = nullptr;

  // Whether the token starts a command of the engine's client, which it then reads or refuses.
  bool (*take_command)(const Token&, bool is_first, Lexer&) = nullptr;
  // Called with the statement so far, after each token.
  void (*follow_nesting)(Span, Nesting&) = nullptr;
};

// Passes over white space and comments. The text and the rules must outlive it.
class Lexer {
 public:
  // `file` is what errors call the text.
  Lexer(std::string_view text, const LexicalRules& rules, std::string_view file = "")
      : file_(file), text_(text), rest_(text), rules_(rules) {}

  std::optional<Token> next();

  // The tokens of the next statement, and then one of Kind::end in the place of its delimiter.
  Tokens read_statement();

  // The rest of the current line, which is then passed over with its line break.
  std::string_view take_line();

  std::string_view rest() const { return rest_; }
  void set_delimiter(std::string_view delimiter) { delimiter_ = delimiter; }
  std::string place(const Token& token) const;

 private:
  void skip_blanks();
  size_t marker_size() const;
  size_t block_comment_size() const;
  std::optional<Token> read_quoted() const;
  Token read() const;

  std::string_view file_;
  std::string_view text_;
  std::string_view rest_;
  const LexicalRules& rules_;
  std::string_view delimiter_ = ";";
  Token previous_;
  bool in_marked_code_ = false;
};

// Leaves out markers.
Tokens tokenize(std::string_view text, const LexicalRules& rules);

// Views of the text, without their delimiters.
std::vector<std::string_view> split_statements(std::string_view file, std::string_view text,
                                               const LexicalRules& rules);

// From the first token to the last, as it was written.
std::string_view text_of(Span tokens);

// "FILE:LINE" of `part`, which is a view of `text`.
std::string place_of(std::string_view file, std::string_view text, std::string_view part);

// Where the run of characters that pass `test` ends, from `at` on.
template <typename Test>
size_t end_of_run(std::string_view text, size_t at, const Test& test) {
  while (at < text.size() && test(text[at])) {
    ++at;
  }
  return at;
}

inline size_t line_size(std::string_view text) { return std::min(text.find('\n'), text.size()); }

}  // namespace lockstep::inline sql
