#pragma once

#include <map>

#include "engines/clickhouse/schema/syntax/tokens.h"

namespace lockstep::schema::clickhouse {

// Of brackets, subqueries, types and chained operators together.
inline constexpr int kDeepestNesting = 256;

// What the server shows in place of a password.
inline constexpr std::string_view kHidden = "[HIDDEN]";

// A place in the tokens of one statement. The source must outlive it.
//
// The grammar's functions do two things as they read: they return the canonical form, and they edit
// the tokens that no state may keep, which are the name of its own database and secrets.
class Cursor {
 public:
  // Reads the statement at `offset`, and moves that to the next one.
  Cursor(const Source& source, size_t& offset);
  explicit Cursor(const Source& source);

  const Token& peek(size_t ahead = 0) const { return token(position_ + ahead); }
  const Token& token(size_t index) const { return tokens_[std::min(index, tokens_.size() - 1)]; }
  const Token& next();
  size_t position() const { return position_; }
  void move_to(size_t position) { position_ = std::min(position, tokens_.size() - 1); }
  void skip_rest() { move_to(tokens_.size()); }
  bool at_end() const { return peek().kind == Token::Kind::end; }

  // `words` are keywords in upper case or symbols, with a space between each two.
  bool at(std::string_view words) const { return match(words) > 0; }
  bool accept(std::string_view words);
  void expect(std::string_view words);
  void expect_end() const;

  std::string name();
  std::string dotted_name();  // A column's: n.x is one name.
  std::string string();

  // [DATABASE.]NAME. The own database is edited out, and another one makes the statement foreign.
  // The result is in shown form.
  std::string relation();

  // The same, for a relation that the statement depends on.
  std::string used_relation();

  // The edited text from the token `start` to here, on one line or with its own line breaks.
  // Neither has comments.
  std::string text_from(size_t start) const { return text(start, false); }
  std::string lines_from(size_t start) const { return text(start, true); }

  void replace(size_t index, std::string text) { edits_[index] = std::move(text); }
  void erase_from(size_t start);

  [[noreturn]] void fail(std::string_view expected) const;
  Error error(size_t index, const std::string& code, std::string_view message) const;

  // Counts levels for as long as it lives, and throws NESTING_TOO_DEEP past the limit.
  class Nesting {
   public:
    explicit Nesting(Cursor& in) : in_(in), outer_(in.depth_) { deepen(); }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { in_.depth_ = outer_; }

    void deepen();

   private:
    Cursor& in_;
    int outer_;
  };

  Names own_databases;
  Names uses;            // The relations of the own database that were read so far, as shown.
  bool foreign = false;  // It names another database, or a table function that may reach one.

 private:
  size_t match(std::string_view words) const;
  std::string text(size_t start, bool keep_lines) const;

  Source source_;
  Tokens tokens_;
  size_t position_ = 0;
  int depth_ = 0;
  std::map<size_t, std::string> edits_;
};

// Reads the whole of `text`, a piece of a definition, with one of the grammar's functions.
template <typename Read>
auto read_whole(std::string_view text, const Read& read) {
  Cursor in({.name = "a stored definition", .text = text});
  auto result = read(in);
  in.expect_end();
  return result;
}

// The text that `read` passes over.
template <typename Read>
std::string text_of(Cursor& in, const Read& read) {
  const size_t start = in.position();
  read(in);
  return in.text_from(start);
}

}  // namespace lockstep::schema::clickhouse
