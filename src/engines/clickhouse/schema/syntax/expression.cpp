#include <algorithm>
#include <array>

#include "base/text.h"
#include "engines/clickhouse/schema/syntax/grammar.h"

namespace lockstep::schema::clickhouse {
namespace {

using Kind = Expression::Kind;

// From the loosest.
enum Binding {
  lambda,
  choice,
  disjunction,
  conjunction,
  negation,
  null_test,
  range,
  comparison,
  concatenation,
  sum,
  product,
  sign,
  suffix,
};

struct Operator {
  std::string_view words;
  Binding binding;
  std::string_view function;
};

constexpr auto kOperators = std::to_array<Operator>({
    {"->", lambda, "lambda"},
    {"?", choice, "if"},
    {"OR", disjunction, "or"},
    {"AND", conjunction, "and"},
    {"IS NULL", null_test, "isnull"},
    {"IS NOT NULL", null_test, "isnotnull"},
    {"IS NOT DISTINCT FROM", null_test, "isnotdistinctfrom"},
    {"IS DISTINCT FROM", null_test, "isdistinctfrom"},
    {"BETWEEN", range, "and"},
    {"NOT BETWEEN", range, "or"},
    {"=", comparison, "equals"},
    {"==", comparison, "equals"},
    {"!=", comparison, "notequals"},
    {"<>", comparison, "notequals"},
    {"<=>", comparison, "isnotdistinctfrom"},
    {"<", comparison, "less"},
    {"<=", comparison, "lessorequals"},
    {">", comparison, "greater"},
    {">=", comparison, "greaterorequals"},
    {"LIKE", comparison, "like"},
    {"ILIKE", comparison, "ilike"},
    {"NOT LIKE", comparison, "notlike"},
    {"NOT ILIKE", comparison, "notilike"},
    {"REGEXP", comparison, "match"},
    {"IN", comparison, "in"},
    {"NOT IN", comparison, "notin"},
    {"GLOBAL IN", comparison, "globalin"},
    {"GLOBAL NOT IN", comparison, "globalnotin"},
    {"||", concatenation, "concat"},
    {"+", sum, "plus"},
    {"-", sum, "minus"},
    {"*", product, "multiply"},
    {"/", product, "divide"},
    {"%", product, "modulo"},
    {"MOD", product, "modulo"},
    {"DIV", product, "intdiv"},
    {"[", suffix, "arrayelement"},
    {".", suffix, "tupleelement"},
    {"::", suffix, "cast"},
});

// BETWEEN repeats its operand, so a chain of them doubles in size with each link.
constexpr size_t kLargestRepeatedOperand = size_t{1} << 16;

Expression read_from(Cursor& in, int loosest);

const Operator* operator_at(const Cursor& in) {
  if (in.at_end() || in.at(",") || in.at(")")) {
    return nullptr;
  }
  const auto* found =
      std::ranges::find_if(kOperators, [&](const Operator& each) { return in.at(each.words); });
  return found == kOperators.end() ? nullptr : found;
}

// The server takes the literal before :: as text, so that 0.1::Decimal(9, 1) is exact.
bool is_literal_run(const Cursor& in, size_t start, size_t end) {
  const Token& first = in.token(start);
  for (size_t i = start; i < end; ++i) {
    const Token& token = in.token(i);
    const bool is_value = token.kind == Token::Kind::number ||
                          (i > start && (token.kind == Token::Kind::string || token.is("NULL")));
    if (!is_value && !is_one_of(token, "[ ] ( ) , -")) {
      return false;
    }
  }
  return first.is("[") || first.is("(") || end - start == (first.is("-") ? 2U : 1U);
}

Expression read_cast(Cursor& in, const Expression& left, size_t start) {
  const size_t end = in.position() - 1;
  const bool is_scalar_in_brackets = in.token(start).is("(") && left.kind != Kind::call;
  if (is_scalar_in_brackets || !is_literal_run(in, start, end)) {
    return make_cast(left.text, read_type(in).text());
  }
  const std::string_view last = in.token(end - 1).text;
  const std::string_view written(in.token(start).text.data(), last.data() + last.size());
  return make_cast(string_literal(written), read_type(in).text());
}

Expression read_suffix(Cursor& in, const Operator& op, const Expression& left, size_t start) {
  if (op.words == "::") {
    return read_cast(in, left, start);
  }
  std::string index;
  if (op.words == "[") {
    index = in.at("]") ? "" : read_aliased(in).text;
    in.expect("]");
  } else if (in.peek().kind == Token::Kind::number) {
    index = in.next().text;
  } else if (in.accept(":")) {
    index = ':' + read_type(in).text();
  } else {
    index = in.accept("^") ? '^' + in.name() : string_literal(in.name());
  }
  return make_call(std::string(op.function), {left.text, index});
}

Expression read_range(Cursor& in, const Operator& op, const Expression& left) {
  if (left.text.size() > kLargestRepeatedOperand) {
    throw in.error(in.position(), "NESTING_TOO_DEEP", "the operand of this BETWEEN is too large");
  }
  const bool inside = op.function == "and";
  const std::string low = read_from(in, comparison).text;
  in.expect("AND");
  const std::string high = read_from(in, comparison).text;
  return make_call(std::string(op.function),
                   {make_call(inside ? "greaterorequals" : "less", {left.text, low}).text,
                    make_call(inside ? "lessorequals" : "greater", {left.text, high}).text});
}

// AND, OR and || take any number of operands. Brackets among the first two mean nothing.
Expression read_chain(Cursor& in, const Operator& op, Expression left) {
  Texts operands;
  const auto add = [&](Expression operand) {
    if (op.binding != concatenation && operand.is_call(op.function)) {
      operands.insert(operands.end(), operand.arguments.begin(), operand.arguments.end());
    } else {
      operands.push_back(std::move(operand.text));
    }
  };
  add(std::move(left));
  do {
    add(read_from(in, op.binding + 1));
  } while (in.accept(op.words));
  return make_call(std::string(op.function), std::move(operands));
}

// A lone name after IN is a table, to which the server adds the database.
std::string read_set(Cursor& in) {
  const size_t open = in.at("(") ? 1 : 0;
  const size_t after = open + (in.peek(open + 1).is(".") ? 3 : 1);
  const bool ends = open == 1 ? in.peek(after).is(")") : !is_one_of(in.peek(after), "( . [ ::");
  if (!in.peek(open).is_name() || in.peek(open).is("NULL") || !in.peek(after - 1).is_name() ||
      !ends) {
    return read_from(in, comparison + 1).text;
  }
  in.accept("(");
  std::string table = in.used_relation();
  in.move_to(in.position() + open);
  return table;
}

Expression read_infix(Cursor& in, const Operator& op, Expression left, size_t start) {
  std::string function(op.function);
  switch (op.binding) {
    case suffix:
      return read_suffix(in, op, left, start);
    case range:
      return read_range(in, op, left);
    case disjunction:
    case conjunction:
    case concatenation:
      return read_chain(in, op, std::move(left));
    case lambda:
      return make_call(function, {left.is_call("tuple") ? left.text : "tuple(" + left.text + ')',
                                  read_from(in, lambda).text});
    case choice: {
      const std::string chosen = read_from(in, choice).text;
      in.expect(":");
      return make_call(function, {left.text, chosen, read_from(in, choice).text});
    }
    default:
      break;
  }
  if (op.words.ends_with("NULL")) {
    return make_call(function, {left.text});
  }
  if (op.words.ends_with("IN")) {
    return make_call(function, {left.text, read_set(in)});
  }
  if (starts_query(in, 2) &&
      ((function == "equals" && in.at("ANY (")) || (function == "notequals" && in.at("ALL (")))) {
    function = in.next().is("ANY") ? "in" : "notin";
  }
  return make_call(function, {left.text, read_from(in, op.binding + 1).text});
}

Expression negated(Expression value) {
  if (value.kind != Kind::number || value.text.starts_with('-')) {
    return make_call("negate", {value.text});
  }
  value.text = value.text == "0" ? "0" : '-' + value.text;
  return value;
}

Expression read_prefixed(Cursor& in) {
  if (in.accept("NOT")) {
    return make_call("not", {read_from(in, negation).text});
  }
  if (!in.at("-") && !in.at("+")) {
    return read_operand(in);
  }
  const bool is_minus = in.next().is("-");
  Expression value = in.peek().kind == Token::Kind::number ? read_operand(in) : read_from(in, sign);
  return is_minus ? negated(std::move(value)) : value;
}

Expression read_from(Cursor& in, int loosest) {
  Cursor::Nesting nesting(in);
  const size_t start = in.position();
  Expression left = read_prefixed(in);
  for (const Operator* op = operator_at(in); op != nullptr && op->binding >= loosest;
       op = operator_at(in)) {
    in.expect(op->words);
    left = read_infix(in, *op, std::move(left), start);
    nesting.deepen();
  }
  return left;
}

}  // namespace

Expression read_expression(Cursor& in) { return read_from(in, lambda); }

Expression read_until_in(Cursor& in) { return read_from(in, concatenation); }

bool starts_alias(const Cursor& in) {
  constexpr std::string_view kReserved =
      "ALL AND ANTI ANY ARRAY ASOF BETWEEN CROSS EXCEPT FETCH FINAL FORMAT FROM FULL GLOBAL GROUP "
      "HAVING ILIKE INNER INTERSECT INTO JOIN LEFT LIKE LIMIT LOCAL NATURAL NOT OFFSET ON ONLY OR "
      "ORDER PASTE PREWHERE QUALIFY RIGHT SAMPLE SELECT SEMI SETTINGS UNION USING WHERE WINDOW "
      "WITH";
  const bool is_comment = in.at("COMMENT") && in.peek(1).kind == Token::Kind::string;
  return in.peek().is_name() && !is_one_of(in.peek(), kReserved) && !is_comment;
}

Expression read_aliased(Cursor& in, bool without_as) {
  Expression value = read_expression(in);
  if (in.accept("AS") || (without_as && starts_alias(in))) {
    const std::string alias = shown_name(in.name());
    return {.text = fmt::format("({} AS {})", value.text, alias), .alias = alias};
  }
  return value;
}

Texts read_expressions(Cursor& in) {
  Texts list;
  do {
    list.push_back(read_aliased(in).text);
  } while (in.accept(","));
  return list;
}

}  // namespace lockstep::schema::clickhouse
