#include <array>
#include <charconv>

#include "base/text.h"
#include "engines/clickhouse/schema/syntax/grammar.h"

namespace lockstep::schema::clickhouse {
namespace {

using Kind = Expression::Kind;

// A float ends in a dot, since 1. and 1 have different types.
Expression make_number(std::string_view written) {
  std::string digits = replace_all(to_lower(written), "_", "");
  const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : 10;
  const char* begin = digits.data() + (base == 10 ? 0 : 2);
  const char* end = digits.data() + digits.size();
  const auto reads_all = [&](std::from_chars_result result) {
    return result.ec == std::errc() && result.ptr == end;
  };
  uint64_t whole = 0;
  double real = 0;
  if (reads_all(std::from_chars(begin, end, whole, base))) {
    digits = std::to_string(whole);
  } else if (base == 10 && reads_all(std::from_chars(begin, end, real))) {
    digits = fmt::format("{}.", real);
  }
  return {.kind = Kind::number, .text = std::move(digits)};
}

Expression read_brackets(Cursor& in) {
  if (starts_query(in)) {
    // ((SELECT 1) + 1) starts as ((SELECT 1) UNION ALL (SELECT 2)) does.
    size_t ahead = 0;
    for (int depth = 0; in.peek(ahead).kind != Token::Kind::end && (depth > 0 || ahead == 0);) {
      depth += in.peek(ahead).is("(") ? 1 : in.peek(ahead).is(")") ? -1 : 0;
      ++ahead;
    }
    if (!in.at("(") || is_one_of(in.peek(ahead), "UNION EXCEPT INTERSECT")) {
      Expression query{.text = '(' + read_query(in).text + ')'};
      in.expect(")");
      return query;
    }
  }
  Texts elements;
  while (!in.accept(")")) {
    Expression element = read_aliased(in);
    if (elements.empty() && in.accept(")")) {
      return element;
    }
    // Only a sort key allows a direction here.
    in.accept("ASC");
    elements.push_back(element.text + (in.accept("DESC") ? " DESC" : ""));
    if (!in.at(")") && !in.accept(",")) {
      in.fail("',' or ')'");
    }
  }
  return make_call("tuple", std::move(elements));
}

Expression read_case(Cursor& in) {
  Texts parts;
  const bool has_subject = !in.at("WHEN");
  if (has_subject) {
    parts.push_back(read_expression(in).text);
  }
  do {
    in.expect("WHEN");
    parts.push_back(read_expression(in).text);
    in.expect("THEN");
    parts.push_back(read_expression(in).text);
  } while (in.at("WHEN"));
  parts.push_back(in.accept("ELSE") ? read_expression(in).text : "NULL");
  in.expect("END");
  return make_call(has_subject ? "casewithexpression" : "multiif", std::move(parts));
}

// INTERVAL '1 day 2 hours'.
Expression read_spelled_interval(Cursor& in) {
  const std::string text = in.string();
  Texts words = split(text, ' ');
  std::erase(words, "");
  std::vector<Expression> parts;
  Texts texts;
  for (size_t i = 0; i + 1 < words.size(); i += 2) {
    const std::string unit = interval_unit({Token::Kind::word, words[i + 1]});
    if (!unit.empty()) {
      texts.push_back(parts.emplace_back(make_interval(unit, {.text = words[i]})).text);
    }
  }
  if (parts.empty() || parts.size() * 2 != words.size()) {
    in.fail("a unit of time");
  }
  return parts.size() == 1 ? parts[0] : make_call("tuple", texts);
}

Expression read_interval(Cursor& in) {
  if (in.peek().kind == Token::Kind::string && interval_unit(in.peek(1)).empty()) {
    return read_spelled_interval(in);
  }
  const Expression count = read_expression(in);
  const std::string unit = interval_unit(in.peek());
  if (unit.empty()) {
    in.fail("a unit of time");
  }
  in.next();
  return make_interval(unit, count);
}

// A column may be called interval.
bool starts_interval(const Cursor& in) {
  const Token& after = in.peek(1);
  if (!in.at("INTERVAL") || after.kind == Token::Kind::end) {
    return false;
  }
  if (after.kind == Token::Kind::symbol) {
    return after.is("(") || (after.is("-") && !interval_unit(in.peek(3)).empty());
  }
  return !after.is_name() || !interval_unit(in.peek(2)).empty() ||
         (is_one_of(in.peek(2), "( . * / + -") &&
          !is_one_of(after, "AND OR IN AS FROM BETWEEN THEN ELSE WHEN TYPE CODEC"));
}

// What may follow *, t.* and COLUMNS(...).
Expression read_transformers(Cursor& in, std::string text) {
  while (is_one_of(in.peek(), "APPLY REPLACE") ||
         (in.at("EXCEPT") && !starts_query(in, 1) && !is_one_of(in.peek(1), "ALL DISTINCT"))) {
    text += ' ' + to_upper(in.next().text);
    text += in.accept("STRICT") ? " STRICT" : "";
    const bool has_brackets = in.accept("(");
    text += '(' + (has_brackets ? join(read_expressions(in), ",") : read_aliased(in).text) + ')';
    if (has_brackets) {
      in.expect(")");
    }
  }
  return {.text = std::move(text)};
}

// DATABASE.TABLE.COLUMN, unlike TABLE.COLUMN.FIELD, has a table after FROM or JOIN to match.
bool starts_with_own_database(const Cursor& in) {
  if (!in.peek(1).is(".") || !in.peek(3).is(".") || !in.own_databases.contains(in.peek().value())) {
    return false;
  }
  for (size_t i = 0; in.token(i).kind != Token::Kind::end; ++i) {
    if (is_one_of(in.token(i), "FROM JOIN") && in.token(i + 2).is(".") &&
        in.token(i + 1).value() == in.peek().value() &&
        in.token(i + 3).value() == in.peek(2).value()) {
      return true;
    }
  }
  return false;
}

Expression read_name(Cursor& in) {
  if (starts_with_own_database(in)) {
    in.move_to(in.position() + 2);
    in.erase_from(in.position() - 2);
  }
  std::string last = in.name();
  std::string whole = last;
  while (in.at(".") && in.peek(1).is_name()) {
    in.next();
    last = in.name();
    whole += '.' + last;
  }
  if (in.accept(". *")) {
    return read_transformers(in, shown_name(whole) + ".*");
  }
  // A keyword stays quoted, so that the column `NULL` is not the value.
  return {.kind = Kind::name, .text = sql_name(whole), .head = std::move(last)};
}

Expression read_word(Cursor& in) {
  if (in.accept("CASE")) {
    return read_case(in);
  }
  if (starts_interval(in)) {
    in.next();
    return read_interval(in);
  }
  if (in.at("COLUMNS (")) {
    return read_transformers(in, read_call(in).text);
  }
  if (in.peek(1).is("(")) {
    return read_call(in);
  }
  if (is_one_of(in.peek(), "NULL TRUE FALSE INF NAN")) {
    return {.text = to_upper(in.next().text)};
  }
  if (is_one_of(in.peek(), "CURRENT_TIMESTAMP CURRENT_DATE")) {
    return make_call(function_name(in.next().text), {});
  }
  if (in.peek(1).kind == Token::Kind::string && is_one_of(in.peek(), "DATE TIMESTAMP")) {
    const bool is_date = in.next().is("DATE");
    return make_call(is_date ? "todate" : "todatetime", {string_literal(in.string())});
  }
  return read_name(in);
}

}  // namespace

Expression make_string(std::string value) {
  return {.kind = Kind::string, .text = string_literal(value), .head = std::move(value)};
}

std::string interval_unit(const Token& token) {
  constexpr auto kUnits = std::to_array<std::pair<const char*, const char*>>({
      {"nanosecond", "NANOSECOND NANOSECONDS NS"},
      {"microsecond", "MICROSECOND MICROSECONDS MCS"},
      {"millisecond", "MILLISECOND MILLISECONDS MS"},
      {"second", "SECOND SECONDS SS S"},
      {"minute", "MINUTE MINUTES MI N"},
      {"hour", "HOUR HOURS HH H"},
      {"day", "DAY DAYS DD D"},
      {"week", "WEEK WEEKS WK WW"},
      {"month", "MONTH MONTHS MM M"},
      {"quarter", "QUARTER QUARTERS QQ Q"},
      {"year", "YEAR YEARS YYYY YY"},
  });
  for (const auto& [unit, spellings] : kUnits) {
    if (is_one_of(token, spellings)) {
      return unit;
    }
  }
  return "";
}

Expression make_interval(std::string_view unit, const Expression& count) {
  return make_call(fmt::format("tointerval{}", unit), {count.text});
}

Expression read_operand(Cursor& in) {
  switch (in.peek().kind) {
    case Token::Kind::number:
      return make_number(in.next().text);
    case Token::Kind::string:
      return make_string(in.string());
    case Token::Kind::word:
      return read_word(in);
    case Token::Kind::name:
      return in.peek(1).is("(") ? read_call(in) : read_name(in);
    default:
      break;
  }
  if (in.accept("(")) {
    return read_brackets(in);
  }
  if (in.accept("[")) {
    Texts elements = in.at("]") ? Texts() : read_expressions(in);
    in.expect("]");
    return make_call("array", std::move(elements));
  }
  if (in.accept("*")) {
    return read_transformers(in, "*");
  }
  if (!in.accept("{")) {
    in.fail("an expression");
  }
  const std::string parameter = shown_name(in.name());
  in.expect(":");
  const std::string type = read_type(in).text();
  in.expect("}");
  return {.text = fmt::format("{{{}:{}}}", parameter, type)};
}

}  // namespace lockstep::schema::clickhouse
