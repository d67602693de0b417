#pragma once

#include "sql/lexer.h"

// What the engines share whose catalogs give back the text of CREATE statements.
namespace lockstep::schema::ddl {

// `text` with `replacement` in place of `part`, which is a view of it.
std::string splice(std::string_view text, std::string_view part, std::string_view replacement);

// The items between the commas that stand outside brackets.
std::vector<Span> split_list(Span tokens);

// Reads tokens from left to right. Past the end, it sees empty ones.
class Cursor {
 public:
  explicit Cursor(Span tokens) : rest_(tokens) {}

  bool at_end() const { return rest_.empty(); }
  Span rest() const { return rest_; }
  Token peek(size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : Token{}; }

  // These take keywords separated by spaces.
  bool sees(std::string_view keywords) const { return match(keywords) > 0; }
  bool accept(std::string_view keywords);

  // Moves past the next `keywords` outside brackets, or else to the end.
  bool skip_past(std::string_view keywords);

  // One token, or a bracket with all that it holds.
  Span take();
  std::string take_value();
  Span take_inside();  // What the next bracket holds; nothing if no bracket is next.

  // Up to one of the keywords outside brackets, or to the end.
  Span take_until(std::initializer_list<std::string_view> keywords);

  // What has been taken since `rest` was `earlier`.
  Span since(Span earlier) const { return earlier.first(earlier.size() - rest_.size()); }

 private:
  size_t match(std::string_view keywords) const;

  Span rest_;
};

// The first name in each item of a list such as "a DESC, b(10)". An expression gives "".
std::vector<std::string> names_in(Span list);

}  // namespace lockstep::schema::ddl
