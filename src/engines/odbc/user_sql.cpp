#include "engines/odbc/user_sql.h"

#include "base/error.h"
#include "base/text.h"

namespace lockstep::odbc {
namespace {

constexpr size_t kNone = std::string_view::npos;

[[noreturn]] void refuse(std::string_view why) { throw make_error("SQL_ERROR", "{}", why); }

// Each of these returns how long the part at the start of `sql` is.

// Whether a backslash escapes depends on the session and on the letters before the quote.
size_t quoted_size(std::string_view sql, char closing, const Lexis& lexis) {
  size_t end = 0;
  do {
    end = sql.find(closing, end == 0 ? 1 : end + 2);
    if (end == kNone) {
      refuse("a quote is never closed");
    }
    const size_t backslashes = end - 1 - sql.find_last_not_of('\\', end - 1);
    if (lexis.has_backslash_escapes && backslashes % 2 == 1) {
      refuse(
          "over ODBC it cannot have a backslash before a quote; spell that character another way");
    }
  } while (end + 1 < sql.size() && sql[end + 1] == closing);
  return end + 1;
}

// Engines differ on whether comments nest, and on whether a CR ends one.
size_t comment_size(std::string_view sql) {
  const bool is_block = sql.starts_with("/*");
  const size_t end = sql.find(is_block ? "*/" : "\n", 2);
  const std::string_view inside = trim_end(sql.substr(2, end == kNone ? kNone : end - 2), '\r');
  if (is_block ? end == kNone || contains(inside, "/*") : contains(inside, "\r")) {
    refuse("it is not clear where a comment ends; take it out");
  }
  return end == kNone ? sql.size() : end + (is_block ? 2 : 1);
}

size_t part_size(std::string_view sql, const Lexis& lexis) {
  for (const std::string_view form : lexis.unsupported) {
    if (equal_ignoring_case(sql.substr(0, form.size()), form)) {
      refuse(fmt::format("over ODBC it cannot have {} outside quotes", form));
    }
  }
  for (size_t i = 0; i < lexis.quotes.size(); i += 2) {
    if (sql.front() == lexis.quotes[i]) {
      return quoted_size(sql, lexis.quotes[i + 1], lexis);
    }
  }
  return sql.starts_with("--") || sql.starts_with("/*") ? comment_size(sql) : 1;
}

}  // namespace

void check_stays_enclosed(std::string_view sql, const Lexis& lexis) {
  int depth = 0;
  for (; !sql.empty() && depth >= 0; sql.remove_prefix(part_size(sql, lexis))) {
    if (sql.front() == ';') {
      refuse("it has a semicolon");
    }
    depth += sql.front() == '(' ? 1 : (sql.front() == ')' ? -1 : 0);
  }
  if (depth != 0) {
    refuse("its parentheses do not pair");
  }
}

}  // namespace lockstep::odbc
