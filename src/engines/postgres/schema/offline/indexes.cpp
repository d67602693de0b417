#include <algorithm>

#include "engines/postgres/schema/offline/expressions.h"

namespace lockstep::schema::postgres::offline {
namespace {

// What an element adds to the name that the server makes up; empty if that is not known.
std::string name_part(Node expression) {
  const std::string_view kind = expression.kind();
  if (kind == "FuncCall" || kind == "ColumnRef") {
    return expression[kind == "FuncCall" ? "funcname" : "fields"].names().back();
  }
  if (kind == "CoalesceExpr") {
    return "coalesce";
  }
  return expression["kind"].text() == "AEXPR_OP" ? "expr" : "";
}

std::string made_up_name(const Draft& draft, const Object& table, Node statement) {
  std::vector<std::string> parts;
  for (const char* field : {"indexParams", "indexIncludingParams"}) {
    for (const Node element : statement[field].items()) {
      const std::string base = or_else(element["name"].text(), name_part(element["expr"]));
      draft.require_known(!base.empty(), "the name of this index");
      std::string part = base;
      for (int number = 1; has(parts, part); ++number) {
        part = base + std::to_string(number);
      }
      parts.push_back(part);
    }
  }
  return draft.choose_name(table, parts, "idx", Draft::Namespace::relations);
}

std::string ordering_of(Node element) {
  const bool descends = element["ordering"].text() == "SORTBY_DESC";
  const std::string nulls = element["nulls_ordering"].text();
  if (descends) {
    return nulls == "SORTBY_NULLS_LAST" ? " DESC NULLS LAST" : " DESC";
  }
  return nulls == "SORTBY_NULLS_FIRST" ? " NULLS FIRST" : "";
}

// The server prints an operator class or collation only if it is not the column's usual one.
std::string element_text(Draft& draft, const Object& table, Node element, Object& index) {
  const std::string operators = join(element["opclass"].names(), ".");
  if (element["collation"] || element["opclassopts"] ||
      !has({"", "text_pattern_ops", "varchar_pattern_ops", "jsonb_path_ops", "gin_trgm_ops",
            "gist_trgm_ops"},
           operators)) {
    index.spec.set(kUnproven, "true");
  }
  std::string text;
  if (const Node expression = element["expr"]) {
    text = express(draft, table, expression, {"text", ""}, "", index);
    const bool stands_alone =
        has({"FuncCall", "CoalesceExpr"}, expression.kind()) || tokenize(text).size() == 1;
    text = stands_alone ? text : '(' + text + ')';
    // A cast that changes nothing leaves a call or a column, which this does not follow.
    if (expression.kind() == "TypeCast" && !contains(text, ")::")) {
      index.spec.set(kUnproven, "true");
    }
  } else {
    index.needs.push_back(draft.column(table, element["name"].text()).id());
    text = draft.name(element["name"].text());
  }
  if (operators.ends_with("_trgm_ops")) {
    const Object& extension = draft.extension("pg_trgm");
    index.needs.push_back(extension.id());
    return text + ' ' + extension.spec["schema"] + '.' + operators + ordering_of(element);
  }
  return text + clause("", operators) + ordering_of(element);
}

std::string element_list(Draft& draft, const Object& table, Node list, Object& index) {
  std::vector<std::string> texts;
  for (const Node element : list.items()) {
    texts.push_back(element_text(draft, table, element, index));
  }
  return texts.empty() ? "" : '(' + join(texts, ", ") + ')';
}

// In an index's definition the server quotes every value that is not a plain word.
std::string index_parameters(const Draft& draft, Node list) {
  std::vector<std::string> options = split_list(storage_parameters(draft, list));
  for (std::string& option : options) {
    const size_t value = option.find('=') + 1;
    if (option[value] != '\'' && quote_if_needed(option.substr(value)).starts_with('"')) {
      option = option.substr(0, value) + enclose(option.substr(value), '\'');
    }
  }
  return options.empty() ? "" : '(' + join(options, ", ") + ')';
}

}  // namespace

void create_index(Draft& draft, Node statement) {
  draft.require_known(!statement["tableSpace"], "a tablespace");
  const Object& table = draft.get(kTable, draft.name(statement["relation"]));
  const std::string stated = statement["idxname"].text();
  Object index{
      .kind = std::string(kIndex),
      .name = name_in(schema_of(table.name),
                      draft.name(stated.empty() ? made_up_name(draft, table, statement) : stated)),
      .parent = table.id(),
      .spec = {{"unique", statement["unique"] ? "true" : ""}}};
  if (statement["if_not_exists"] && draft.is_relation_taken(index.name)) {
    return;
  }
  const std::string method = "USING " + draft.name(statement["accessMethod"].text()) + ' ';
  std::string definition = method + element_list(draft, table, statement["indexParams"], index);
  definition +=
      clause("INCLUDE ", element_list(draft, table, statement["indexIncludingParams"], index));
  definition += statement["nulls_not_distinct"] ? " NULLS NOT DISTINCT" : "";
  definition += clause("WITH ", index_parameters(draft, statement["options"]));
  if (const Node condition = statement["whereClause"]) {
    // The server forgets a condition that is a constant.
    draft.require_known(condition.kind() != "A_Const", "the condition of " + index.name);
    definition += " WHERE " + express(draft, table, condition, {"boolean", ""}, "", index);
  }
  if (index.spec.has(kUnproven)) {
    const Tokens tokens = draft.syntax().tokens_at(statement["relation"]);
    definition = method + std::string(text_between(*std::ranges::find(tokens, "(", &Token::text),
                                                   tokens.back()));
  }
  index.spec.set(kDefinition, definition);
  draft.add(std::move(index));
}

std::string storage_parameters(const Draft& draft, Node list) {
  std::vector<std::string> options;
  for (const Node option : list.items()) {
    const Node argument = option["arg"];
    std::string value = argument ? argument.text() : "true";
    if (argument.kind() == "Integer" || argument.kind() == "Float") {
      value = draft.syntax().number_at(option);
    } else if (argument.kind() == "TypeName") {
      value = join(argument["names"].names(), ".");
    }
    // Whether toast parameters are kept depends on the table's columns.
    draft.require_known(
        !value.empty() && !option["defnamespace"] && option["defname"].text() != "oids",
        "this storage parameter");
    const bool is_plain =
        value.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos ||
        (std::ranges::all_of(value, is_digit) && value[0] != '0');
    options.push_back(option["defname"].text() + '=' + (is_plain ? value : enclose(value, '\'')));
  }
  return join(options, ", ");
}

}  // namespace lockstep::schema::postgres::offline
