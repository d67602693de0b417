#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "engines/clickhouse/schema/syntax/grammar.h"

namespace lockstep::schema::clickhouse {
namespace {

std::string read_clause(Cursor& in, std::string_view keyword) {
  return in.accept(keyword) ? fmt::format(" {} {}", keyword, read_aliased(in).text) : "";
}

std::string read_flag(Cursor& in, std::string_view keyword) {
  return in.accept(keyword) ? fmt::format(" {}", keyword) : "";
}

std::string read_bracketed_list(Cursor& in) {
  in.expect("(");
  const std::string list = in.at(")") ? "" : join(read_expressions(in), ",");
  in.expect(")");
  return list;
}

std::string read_sort_modifiers(Cursor& in) {
  const bool is_descending = is_one_of(in.peek(), "DESC DESCENDING");
  if (is_descending || is_one_of(in.peek(), "ASC ASCENDING")) {
    in.next();
  }
  in.accept("NULLS LAST");
  std::string text = (is_descending ? " DESC" : "") + read_flag(in, "NULLS FIRST");
  text += read_clause(in, "COLLATE");
  if (in.accept("WITH FILL")) {
    text += " WITH FILL";
    for (const char* keyword : {"FROM", "TO", "STEP", "STALENESS"}) {
      text += read_clause(in, keyword);
    }
  }
  return text;
}

std::string read_order(Cursor& in) {
  if (!in.accept("ORDER BY")) {
    return "";
  }
  Texts keys;
  do {
    const Expression key = read_aliased(in);
    const std::string modifiers = read_sort_modifiers(in);
    keys.push_back(key.is_call("tuple") && modifiers.empty() ? join(key.arguments, ",")
                                                             : key.text + modifiers);
  } while (in.accept(","));
  std::string text = " ORDER BY " + join(keys, ",");
  if (in.accept("INTERPOLATE")) {
    text += " INTERPOLATE";
    if (in.accept("(")) {
      do {
        text += ' ' + read_expression(in).text;
        text += in.accept("AS") ? '=' + read_expression(in).text : "";
      } while (in.accept(","));
      in.expect(")");
    }
  }
  return text;
}

std::string read_frame_bound(Cursor& in) {
  if (in.accept("CURRENT ROW")) {
    return "CURRENT";
  }
  const std::string offset = in.accept("UNBOUNDED") ? "UNBOUNDED" : read_expression(in).text;
  if (!is_one_of(in.peek(), "PRECEDING FOLLOWING")) {
    in.fail("PRECEDING or FOLLOWING");
  }
  return offset + ' ' + to_upper(in.next().text);
}

std::string read_frame(Cursor& in) {
  if (!is_one_of(in.peek(), "ROWS RANGE GROUPS")) {
    return "";
  }
  std::string frame = ' ' + to_upper(in.next().text);
  const bool has_end = in.accept("BETWEEN");
  frame += ' ' + read_frame_bound(in);
  if (has_end) {
    in.expect("AND");
  }
  frame += ' ' + (has_end ? read_frame_bound(in) : "CURRENT");
  return frame == " RANGE UNBOUNDED PRECEDING CURRENT" ? "" : frame;
}

// The server prints 0.1 as 1 / 10.
double read_ratio(Cursor& in) {
  const auto number = [&] {
    if (in.peek().kind != Token::Kind::number) {
      in.fail("a number");
    }
    return std::strtod(in.next().value().c_str(), nullptr);
  };
  const double numerator = number();
  const double denominator = in.accept("/") ? number() : 1;
  return denominator == 0 ? 0 : numerator / denominator;
}

// A SELECT, or several under one set operation.
struct Compound {
  Query first;  // Without its WITH. Of several, only the outputs.
  Texts with;
  std::string operation;
  std::vector<Compound> members;

  // The server copies the WITH of a union's first member into the others.
  std::string text(const Texts& inherited = {}) const {
    std::string out = operation;
    for (const Compound& member : members) {
      out +=
          '(' + member.text(&member == &members.front() ? inherited : members.front().with) + ')';
    }
    for (const std::string& item : with) {
      out += std::ranges::count(inherited, item) > 0 ? "" : "WITH " + item + ' ';
    }
    return out + first.text;
  }

  // A union within a union is flattened, and UNION DISTINCT also swallows a UNION ALL.
  void absorb(Compound member) {
    if (!member.operation.starts_with("UNION") ||
        (operation != "UNION DISTINCT" && operation != member.operation)) {
      members.push_back(std::move(member));
      return;
    }
    for (Compound& each : member.members) {
      absorb(std::move(each));
    }
  }
};

// One SELECT, without set operations.
class Select {
 public:
  explicit Select(Cursor& in) : in_(in) {}

  Compound read() {
    const Names used_before = in_.uses;
    read_with();
    const bool starts_with_from = in_.at("FROM");
    std::string tables = read_tables();
    read_outputs();
    text_ += starts_with_from ? tables : read_tables();
    text_ += read_clause(in_, "PREWHERE");
    text_ += read_clause(in_, "WHERE");
    read_grouping();
    text_ += read_clause(in_, "HAVING");
    read_windows();
    text_ += read_clause(in_, "QUALIFY");
    text_ += read_order(in_);
    read_limits();
    if (in_.accept("SETTINGS")) {
      text_ += " SETTINGS " + canonical_text(read_settings(in_));
    }
    for (const std::string& name : local_tables_) {
      if (!used_before.contains(name)) {
        in_.uses.erase(name);
      }
    }
    return {.first = {.text = std::move(text_), .outputs = std::move(outputs_)},
            .with = std::move(with_)};
  }

 private:
  void read_with() {
    if (!in_.accept("WITH")) {
      return;
    }
    const bool is_recursive = in_.accept("RECURSIVE");
    do {
      std::string item = is_recursive ? "RECURSIVE " : "";
      if (in_.peek(1).is("AS") && (in_.peek(2).is("(") || in_.peek(2).is("MATERIALIZED"))) {
        const std::string name = shown_name(in_.name());
        in_.next();
        item += name + read_flag(in_, "MATERIALIZED");
        item += " AS " + read_operand_query();
        // WITH t AS (SELECT * FROM t) does use the table.
        if (is_recursive || !in_.uses.contains(name)) {
          local_tables_.insert(name);
        }
      } else {
        item += read_aliased(in_).text;
      }
      with_.push_back(std::move(item));
    } while (in_.accept(",") && !in_.at("SELECT"));
  }

  std::string read_operand_query() {
    in_.expect("(");
    const std::string query = read_query(in_).text;
    in_.expect(")");
    return '(' + query + ')';
  }

  void read_outputs() {
    in_.expect("SELECT");
    text_ += "SELECT";
    if (in_.accept("DISTINCT ON")) {
      limit_by_ = " LIMIT 1 BY " + read_bracketed_list(in_);
    } else if (!in_.accept("ALL")) {
      text_ += read_flag(in_, "DISTINCT");
    }
    if (in_.at("TOP") && in_.peek(1).kind == Token::Kind::number) {
      in_.next();
      limit_ = read_operand(in_).text;
    }
    do {
      const Expression output = read_aliased(in_, true);
      text_ += ' ' + output.text + ',';
      outputs_.push_back(!output.alias.empty()                   ? output.alias
                         : output.kind == Expression::Kind::name ? shown_name(output.head)
                                                                 : output.text);
    } while (in_.accept(",") && !in_.at("FROM") && !in_.at_end());
  }

  std::string read_table() {
    std::string text;
    if (in_.at("(")) {
      text = read_operand_query();
    } else if (in_.peek(1).is("(")) {
      in_.foreign |= !is_one_of(in_.peek(), "NUMBERS ZEROS VALUES VIEW GENERATE_SERIES");
      text = read_engine(in_).text;
    } else {
      text = in_.at("{") ? read_operand(in_).text : in_.used_relation();
    }
    if (in_.accept("AS") || starts_alias(in_)) {
      text += " AS " + shown_name(in_.name());
    }
    text += read_flag(in_, "FINAL");
    if (in_.accept("SAMPLE")) {
      text += fmt::format(" SAMPLE {}", read_ratio(in_));
      text += in_.accept("OFFSET") ? fmt::format(" OFFSET {}", read_ratio(in_)) : "";
    }
    return text;
  }

  // The words up to JOIN, sorted and without those that go without saying. Empty if none is here.
  std::string read_join_kind() {
    Names words;
    while (is_one_of(in_.peek(),
                     "GLOBAL LOCAL ANY ALL ASOF SEMI ANTI ONLY INNER LEFT RIGHT FULL "
                     "OUTER CROSS PASTE NATURAL ARRAY")) {
      words.insert(replace_all(to_upper(in_.next().text), "ONLY", "ANTI"));
    }
    if (words.empty() && !in_.at("JOIN")) {
      return "";
    }
    in_.expect("JOIN");
    if ((words.contains("SEMI") || words.contains("ANTI")) && !words.contains("RIGHT")) {
      words.insert("LEFT");
    }
    std::erase_if(words, [](const auto& word) { return is_listed(word, "INNER OUTER ALL"); });
    return fmt::format(" {} JOIN ", join({words.begin(), words.end()}, " "));
  }

  std::string read_join_condition() {
    if (!in_.accept("USING")) {
      return read_clause(in_, "ON");
    }
    return " USING " + (in_.at("(") ? read_bracketed_list(in_) : join(read_expressions(in_), ","));
  }

  std::string read_tables() {
    if (!in_.accept("FROM")) {
      return "";
    }
    std::string text = " FROM " + read_table();
    while (true) {
      const std::string kind = in_.accept(",") ? "," : read_join_kind();
      if (kind.empty()) {
        return text;
      }
      text += kind;
      if (contains(kind, "ARRAY")) {
        do {
          text += read_aliased(in_, true).text + ',';
        } while (in_.accept(","));
      } else {
        text += read_table();
        text += read_join_condition();
      }
    }
  }

  void read_grouping() {
    if (in_.accept("GROUP BY")) {
      std::string modifier;
      if (in_.at("ROLLUP (") || in_.at("CUBE (")) {
        modifier = " WITH " + to_upper(in_.next().text);
      } else if (in_.accept("GROUPING SETS")) {
        modifier = " AS SETS";
      }
      text_ += " GROUP BY ";
      text_ += modifier.empty() ? join(read_expressions(in_), ",") : read_bracketed_list(in_);
      text_ += modifier;
    }
    for (const char* modifier : {"WITH ROLLUP", "WITH CUBE", "WITH TOTALS"}) {
      text_ += read_flag(in_, modifier);
    }
  }

  void read_windows() {
    for (bool more = in_.accept("WINDOW"); more; more = in_.accept(",")) {
      text_ += " WINDOW " + shown_name(in_.name());
      in_.expect("AS");
      text_ += read_window(in_);
    }
  }

  void read_limits() {
    std::string offset = "0";
    while (in_.accept("LIMIT")) {
      limit_ = read_expression(in_).text;
      if (in_.accept(",")) {
        offset = std::exchange(limit_, read_expression(in_).text);
      } else if (in_.accept("OFFSET")) {
        offset = read_expression(in_).text;
      }
      if (in_.accept("BY")) {
        limit_by_ = " LIMIT " + std::exchange(limit_, "") + " BY ";
        limit_by_ += join(read_expressions(in_), ",");
        limit_by_ += offset == "0" ? "" : " AFTER " + std::exchange(offset, "0");
      }
    }
    if (in_.accept("OFFSET")) {
      offset = read_expression(in_).text;
      skip_rows();
    }
    if (in_.accept("FETCH FIRST") || in_.accept("FETCH NEXT")) {
      limit_ = read_expression(in_).text;
      skip_rows();
      in_.accept("ONLY");
    }
    text_ += limit_by_ + (limit_.empty() ? "" : " LIMIT " + limit_);
    text_ += (offset == "0" ? "" : " OFFSET " + offset) + read_flag(in_, "WITH TIES");
  }

  void skip_rows() {
    if (is_one_of(in_.peek(), "ROW ROWS")) {
      in_.next();
    }
  }

  Cursor& in_;
  std::string text_;
  std::string limit_;
  std::string limit_by_;
  Texts with_;
  Texts outputs_;
  Names local_tables_;
};

Compound read_compound(Cursor& in, bool only_intersections);

Compound read_member(Cursor& in) {
  if (!in.accept("(")) {
    return Select(in).read();
  }
  Compound inner = read_compound(in, false);
  in.expect(")");
  return inner;
}

// INTERSECT binds tighter than UNION and EXCEPT.
Compound read_compound(Cursor& in, bool only_intersections) {
  Cursor::Nesting nesting(in);
  const auto read_next = [&] {
    return only_intersections ? read_member(in) : read_compound(in, true);
  };
  Compound left = read_next();
  while (is_one_of(in.peek(), only_intersections ? "INTERSECT" : "UNION EXCEPT")) {
    std::string operation = to_upper(in.next().text);
    in.accept("ALL");
    operation += read_flag(in, "DISTINCT");
    if (left.operation != operation) {
      nesting.deepen();
      Compound outer{.first = {.outputs = left.first.outputs}, .operation = operation};
      outer.absorb(std::move(left));
      left = std::move(outer);
    }
    left.absorb(read_next());
  }
  return left;
}

}  // namespace

bool starts_query(const Cursor& in, size_t ahead) {
  for (int depth = 0; depth < kDeepestNesting && in.peek(ahead).is("("); ++depth) {
    ++ahead;
  }
  return in.peek(ahead).is("SELECT") || in.peek(ahead).is("WITH");
}

Query read_query(Cursor& in) {
  const Compound query = read_compound(in, false);
  return {.text = query.text(), .outputs = query.first.outputs};
}

std::string read_window(Cursor& in) {
  in.expect("(");
  std::string text = "(";
  if (in.peek().is_name() && !is_one_of(in.peek(), "PARTITION ORDER ROWS RANGE GROUPS")) {
    text += shown_name(in.name());
  }
  if (in.accept("PARTITION BY")) {
    text += " PARTITION BY " + join(read_expressions(in), ",");
  }
  text += read_order(in);
  text += read_frame(in);
  in.expect(")");
  return text + ')';
}

Settings read_settings(Cursor& in) {
  Settings settings;
  do {
    const std::string name = sql_name(in.dotted_name());
    in.expect("=");
    const size_t start = in.position();
    // A view's list of columns follows the settings of its REFRESH.
    const bool is_call = in.peek().is_name() && !is_one_of(in.peek(), "TRUE FALSE");
    Expression value = !in.peek(1).is("(") ? read_expression(in)
                       : is_call           ? read_engine(in)
                                           : read_operand(in);
    if (is_secret_name(name)) {
      value = hide_secret(in, value);
    }
    // The server reads 1, '1' and true alike.
    std::string canonical = value.kind == Expression::Kind::string ? value.head : value.text;
    if (equal_ignoring_case(canonical, "true") || equal_ignoring_case(canonical, "false")) {
      canonical = equal_ignoring_case(canonical, "true") ? "1" : "0";
    }
    if (value.kind == Expression::Kind::number && canonical.ends_with('.')) {
      canonical.pop_back();
    }
    settings[name] = {.text = in.text_from(start), .canonical = std::move(canonical)};
  } while (in.peek(2).is("=") && in.accept(","));
  return settings;
}

std::string canonical_text(const Settings& settings) {
  Texts pairs;
  for (const auto& [name, value] : settings) {
    pairs.push_back(name + " = " + string_literal(value.canonical));
  }
  return join(pairs, ", ");
}

}  // namespace lockstep::schema::clickhouse
