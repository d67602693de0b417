#include "schema/lint/sweeps.h"

#include <algorithm>
#include "base/text.h"
#include "schema/ddl/cursor.h"

namespace lockstep::schema::lint {
namespace {

using ddl::Cursor;

Sweep take_table(Cursor& cursor, bool deletes) {
  while (cursor.peek().is_any({"TABLE", "ONLY", "IF", "EXISTS", "IGNORE", "LOW_PRIORITY"})) {
    cursor.take();
  }
  Sweep sweep{.table = cursor.take_value(), .deletes = deletes};
  if (cursor.accept(".")) {
    sweep.schema = std::exchange(sweep.table, cursor.take_value());
  }
  return sweep;
}

// A backfill of the rows where a column IS NULL is taken to reach them all.
bool reaches_every_row(Cursor cursor, bool deletes) {
  cursor.take_until({"WHERE", "JOIN", "LIMIT", ";", ")", "RETURNING"});
  if (!cursor.accept("WHERE")) {
    return !cursor.sees("JOIN") && !cursor.sees("LIMIT");
  }
  const Span condition = cursor.take_until({"LIMIT", ";", ")", "RETURNING", "SETTINGS"});
  const Cursor first(condition);
  const Span test = condition.subspan(first.peek(1).is(".") ? 2 : 0);
  return !cursor.sees("LIMIT") &&
         ((test.size() == 1 && first.peek().is_any({"TRUE", "1"})) ||
          (test.size() == 3 &&
           (first.sees("1 = 1") || (!deletes && Cursor(test.last(2)).sees("IS NULL")))));
}

// MySQL has modifiers and an alias before the FROM.
bool accept_delete(Cursor& cursor) {
  constexpr size_t kMostWords = 6;
  return cursor.accept("DELETE") && cursor.take_until({"FROM", ";"}).size() <= kMostWords &&
         cursor.accept("FROM");
}

// Only CREATE TABLE AS runs the query that it holds.
bool runs_nothing(Cursor cursor) {
  const bool is_filled = cursor.peek(1).is_any({"TABLE", "TEMP", "TEMPORARY", "UNLOGGED"}) &&
                         Cursor(cursor).skip_past("AS WITH");
  return !is_filled &&
         cursor.peek().is_any({"CREATE", "ALTER", "DROP", "GRANT", "REVOKE", "COMMENT"});
}

void add_sweeps_at(Cursor cursor, std::vector<Sweep>& sweeps) {
  if (cursor.accept("TRUNCATE")) {
    do {
      sweeps.push_back(take_table(cursor, true));
    } while (cursor.accept(","));
  } else if (cursor.accept("MERGE INTO")) {
    const Sweep sweep = take_table(cursor, true);
    if (cursor.skip_past("ON TRUE WHEN MATCHED THEN DELETE")) {
      sweeps.push_back(sweep);
    }
  } else if (const bool deletes = cursor.sees("DELETE");
             deletes ? accept_delete(cursor) : cursor.accept("UPDATE")) {
    const Sweep sweep = take_table(cursor, deletes);
    const bool is_statement =
        deletes || cursor.sees("SET") || cursor.peek(1).is("SET") || cursor.peek(2).is("SET");
    if (is_statement && reaches_every_row(cursor, deletes)) {
      sweeps.push_back(sweep);
    }
  }
}

std::string code_in(const Token& string) {
  const size_t tag = string.text.starts_with('$') ? string.text.find('$', 1) + 1 : 0;
  return tag > 0 && string.is_closed
             ? std::string(string.text.substr(tag, string.text.size() - 2 * tag))
             : string.value();
}

}  // namespace

Finding Sweep::finding(const std::string& name) const {
  return deletes
             ? emptied(name)
             : Finding{kLongLock, name,
                       "updates every row of " + name + ", and keeps each locked until it commits",
                       "update ranges of the key, each in a transaction of its own"};
}

std::vector<Sweep> sweeps_in(std::string_view sql, const LexicalRules& rules) {
  return runs_nothing(Cursor(tokenize(sql, rules))) ? std::vector<Sweep>()
                                                    : sweeps_in_body(sql, rules);
}

std::vector<Sweep> sweeps_in_body(std::string_view sql, const LexicalRules& rules) {
  const Tokens tokens = tokenize(sql, rules);
  std::vector<Sweep> sweeps;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token last = i > 0 ? tokens[i - 1] : Token{};
    if (tokens[i].kind == Token::Kind::string && (tokens[0].is("DO") || last.is("EXECUTE"))) {
      std::ranges::move(sweeps_in_body(code_in(tokens[i]), rules), std::back_inserter(sweeps));
    } else if (!last.is_any(
                   {"FOR", "DO", "KEY", "ON", "OR", "BEFORE", "AFTER", "GRANT", "REVOKE", ","})) {
      add_sweeps_at(Cursor(Span(tokens).subspan(i)), sweeps);
    }
  }
  return sweeps;
}

}  // namespace lockstep::schema::lint
