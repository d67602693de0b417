#include <optional>

#include "base/text.h"
#include "engines/clickhouse/schema/syntax/grammar.h"

namespace lockstep::schema::clickhouse {
namespace {

// The type in CAST(x, 'TYPE'). A text that is none is the server's to refuse.
std::string type_in(const std::string& text) {
  try {
    return parse_type(text).text();
  } catch (const Error&) {
    return text;
  }
}

Expression read_cast(Cursor& in) {
  std::string value = read_expression(in).text;
  if (in.at("AS") && is_one_of(in.peek(2), "AS ,")) {
    in.next();
    value = fmt::format("({} AS {})", value, shown_name(in.name()));
  }
  if (in.accept("AS")) {
    return make_cast(value, read_type(in).text());
  }
  in.expect(",");
  const Expression type = read_expression(in);
  return type.kind == Expression::Kind::string ? make_cast(value, type_in(type.head))
                                               : make_call("cast", {value, type.text});
}

Expression read_extract(Cursor& in) {
  const std::string unit = interval_unit(in.next());
  in.expect("FROM");
  const std::string function = unit == "day"    ? "todayofmonth"
                               : unit == "week" ? "toisoweek"
                                                : "to" + unit;
  return make_call(function, {read_expression(in).text});
}

Expression read_trim(Cursor& in) {
  const Token& side = in.next();
  const std::string characters = read_expression(in).text;
  in.expect("FROM");
  return make_call(side.is("BOTH")      ? "trimboth"
                   : side.is("LEADING") ? "trimleft"
                                        : "trimright",
                   {read_expression(in).text, characters});
}

Expression read_position(Cursor& in) {
  Texts arguments{read_until_in(in).text};
  if (in.accept("IN")) {
    return make_call("position", {read_expression(in).text, arguments[0]});
  }
  while (in.accept(",")) {
    arguments.push_back(read_expression(in).text);
  }
  return make_call("position", std::move(arguments));
}

// dateAdd(DAY, 1, d) and dateAdd(d, INTERVAL 1 DAY) are both d + INTERVAL 1 DAY.
Expression read_date_shift(Cursor& in, const std::string& function) {
  const std::string unit = in.peek(1).is(",") ? interval_unit(in.peek()) : "";
  Texts arguments = read_expressions(in);
  if (!unit.empty() && arguments.size() == 3) {
    arguments = {arguments[2], make_interval(unit, {.text = arguments[1]}).text};
  }
  return make_call(function == "dateadd" ? "plus" : "minus", std::move(arguments));
}

// The functions with a syntax of their own. The opening bracket has been read.
std::optional<Expression> read_special(Cursor& in, const std::string& function) {
  if (function == "cast") {
    return read_cast(in);
  }
  if (function == "extract" && in.peek(1).is("FROM") && !interval_unit(in.peek()).empty()) {
    return read_extract(in);
  }
  if (function == "trimboth" && is_one_of(in.peek(), "BOTH LEADING TRAILING")) {
    return read_trim(in);
  }
  if (function == "position") {
    return read_position(in);
  }
  if (function == "dateadd" || function == "datesub") {
    return read_date_shift(in, function);
  }
  return std::nullopt;
}

bool takes_relation(std::string_view function) {
  return function.starts_with("dictget") || function.starts_with("joinget") ||
         is_listed(function, "dicthas dictisin");
}

// The dictionary of dictGet, as a name or in a string. The server adds the database to both.
std::string read_dictionary(Cursor& in) {
  if (in.peek().is_name() && (in.peek(1).is(",") || in.peek(1).is("."))) {
    return string_literal(in.used_relation());
  }
  if (in.peek().kind != Token::Kind::string || !in.peek(1).is(",")) {
    return read_aliased(in).text;
  }
  std::string name = in.string();
  const size_t dot = name.find('.');
  if (dot != std::string::npos && in.own_databases.contains(name.substr(0, dot))) {
    name.erase(0, dot + 1);
    in.replace(in.position() - 1, string_literal(name));
  }
  in.uses.insert(shown_name(name));
  return string_literal(name);
}

// Up to and with the closing bracket. DISTINCT becomes a part of the function's name.
Texts read_arguments(Cursor& in, std::string& function) {
  Texts arguments;
  if (is_one_of(in.peek(), "DISTINCT ALL") && !is_one_of(in.peek(1), ", )")) {
    function += in.next().is("DISTINCT") ? "distinct" : "";
  }
  while (!in.accept(")")) {
    if (is_one_of(in.peek(), "SELECT WITH")) {
      arguments.push_back('(' + read_query(in).text + ')');
    } else if (arguments.empty() && takes_relation(function)) {
      arguments.push_back(read_dictionary(in));
    } else if (arguments.empty() && function == "datediff" && !interval_unit(in.peek()).empty() &&
               in.peek(1).is(",")) {
      arguments.push_back(string_literal(interval_unit(in.next())));
    } else {
      std::string argument = read_aliased(in, !is_listed(function, "substring tuple")).text;
      in.accept("ASC");
      arguments.push_back(argument + (in.accept("DESC") ? " DESC" : ""));
    }
    const bool has_keyword = function == "substring" && (in.accept("FROM") || in.accept("FOR"));
    if (!has_keyword && !in.at(")") && !in.accept(",")) {
      in.fail("',' or ')'");
    }
  }
  return arguments;
}

Expression read_plain_call(Cursor& in, std::string function) {
  Texts arguments = read_arguments(in, function);
  std::string parameters;
  if (in.accept("(")) {
    parameters = '(' + join(arguments, ",") + ')';
    arguments = read_arguments(in, function);
  }
  if (function == "count" && arguments == Texts{"*"}) {
    arguments.clear();
  }
  if (in.accept("FILTER ( WHERE")) {
    function += "if";
    arguments.push_back(read_expression(in).text);
    in.expect(")");
  }
  if (function == "countif") {
    std::erase(arguments, "*");
  }
  return make_call(function + parameters, std::move(arguments));
}

}  // namespace

Expression make_call(std::string function, Texts arguments) {
  if (function.starts_with("tointerval") && arguments.size() == 1) {
    const std::string count = replace_all(arguments[0], "'", "");
    arguments[0] = parse_integer(count) ? count : arguments[0];
  }
  return {.kind = Expression::Kind::call,
          .text = function + '(' + join(arguments, ",") + ')',
          .head = std::move(function),
          .arguments = std::move(arguments)};
}

Expression make_cast(const std::string& value, const std::string& type) {
  return make_call("cast", {value, '<' + type + '>'});
}

Expression read_call(Cursor& in) {
  const std::string function = function_name(in.name());
  in.expect("(");
  if (std::optional<Expression> special = read_special(in, function)) {
    in.expect(")");
    return *std::move(special);
  }
  Expression call = read_plain_call(in, function);
  in.accept("IGNORE NULLS");
  if (in.accept("RESPECT NULLS")) {
    call = {.text = call.text + " RESPECT NULLS"};
  }
  if (in.accept("OVER")) {
    call = {.text = call.text + " OVER " + (in.at("(") ? read_window(in) : shown_name(in.name()))};
  }
  return call;
}

}  // namespace lockstep::schema::clickhouse
