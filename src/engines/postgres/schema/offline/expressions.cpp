#include "engines/postgres/schema/offline/expressions.h"

#include <algorithm>

#include "engines/postgres/schema/offline/values.h"

namespace lockstep::schema::postgres::offline {
namespace {

constexpr int kDeepestNesting = 200;

class Predictor {
 public:
  Predictor(Draft& draft, const Scope& scope) : draft_(draft), scope_(scope) {}

  Prediction run(Node expression, const Type& wanted) {
    Value value = visit(expression);
    if (value.type.empty()) {
      value = typed(value, wanted);
    }
    // An enum is needed by what holds one of its labels.
    const Tokens tokens = tokenize(value.text);
    for (size_t at = 1; at + 3 < tokens.size(); ++at) {
      if (tokens[at].is("::") && tokens[at + 2].is(".")) {
        needs_.push_back(make_id(kEnum, for_display(text_between(tokens[at + 1], tokens[at + 3]))));
        prove(draft_.state().find(needs_.back()) != nullptr);
      }
    }
    return {value.text, expression.kind() == "ColumnRef" ? column_type_ : value.type,
            std::move(needs_)};
  }

 private:
  // Only enums can be told from the name of a type that is not the server's own.
  static std::string known(const Type& type) {
    prove(type.need.empty() || kind_of(type.need) == kEnum);
    return unsized(type.name);
  }

  static Value typed(const Value& value, const Type& type) { return coerce(value, known(type)); }

  Value visit(Node node) {
    using Rule = Value (Predictor::*)(Node);
    static const std::map<std::string_view, Rule> rules{
        {"A_Const", &Predictor::constant},       {"A_Expr", &Predictor::operation},
        {"BoolExpr", &Predictor::junction},      {"BooleanTest", &Predictor::truth_test},
        {"CoalesceExpr", &Predictor::coalesce},  {"ColumnRef", &Predictor::column},
        {"FuncCall", &Predictor::call},          {"NullTest", &Predictor::null_test},
        {"SQLValueFunction", &Predictor::clock}, {"TypeCast", &Predictor::cast}};
    const auto rule = rules.find(node.kind());
    prove(rule != rules.end() && ++depth_ < kDeepestNesting);
    Value value = (this->*rule->second)(node);
    --depth_;
    return value;
  }

  std::vector<Value> visit_all(Node list) {
    std::vector<Value> values;
    for (const Node item : list.items()) {
      values.push_back(visit(item));
    }
    return values;
  }

  Value constant(Node node) {
    if (node["ival"] || node["fval"]) {
      return number_value(node["fval"] ? node["fval"]["fval"].text()
                                       : draft_.syntax().number_at(node));
    }
    if (node["boolval"]) {
      return {node["boolval"]["boolval"] ? "true" : "false", "boolean"};
    }
    prove(static_cast<bool>(node["sval"]));
    return {node["sval"].text(), ""};
  }

  Value column(Node node) {
    const std::vector<std::string> names = node["fields"].names();
    prove(names.size() <= 2 && !names.back().empty());
    const std::string name = draft_.name(names.back());
    std::vector<Value> found;
    for (const Source& source : scope_.sources) {
      const auto columns = columns_in(draft_, *source.relation);
      prove(columns.has_value());
      const auto match = std::ranges::find(*columns, name, &std::pair<std::string, Type>::first);
      if (match != columns->end() && (names.size() == 1 || draft_.name(names[0]) == source.alias)) {
        const Object* own = draft_.find(kColumn, source.relation->name + '.' + name);
        needs_.push_back(own != nullptr ? own->id() : source.relation->id());
        column_type_ = match->second.name;
        // A view records the collation of what it shows.
        prove(own == nullptr || !own->spec.has("collation") || !scope_.is_view);
        found.push_back(
            {scope_.qualifies ? source.alias + '.' + name : name, known(match->second)});
      }
    }
    prove(found.size() == 1);
    return found[0];
  }

  Value operation(Node node) {
    const std::string kind = node["kind"].text();
    const std::vector<std::string> names = node["name"].names();
    prove(names.size() == 1 && node["lexpr"]);
    const Value left = visit(node["lexpr"]);
    if (kind == "AEXPR_OP" || kind == "AEXPR_LIKE" || kind == "AEXPR_ILIKE") {
      return apply_operator(names[0], left, visit(node["rexpr"]));
    }
    if (kind == "AEXPR_IN") {
      node["rexpr"].each("ColumnRef", [](Node /*column*/) { prove(false); });
      return apply_in(names[0], left, visit_all(node["rexpr"]));
    }
    const bool inside = kind == "AEXPR_BETWEEN";
    prove(inside || kind == "AEXPR_NOT_BETWEEN");
    const std::vector<Value> ends = visit_all(node["rexpr"]);
    return {fmt::format("({} {} {})", apply_operator(inside ? ">=" : "<", left, ends.at(0)).text,
                        inside ? "AND" : "OR",
                        apply_operator(inside ? "<=" : ">", left, ends.at(1)).text),
            "boolean"};
  }

  Value junction(Node node) {
    std::vector<std::string> parts;
    for (const Value& value : visit_all(node["args"])) {
      parts.push_back(coerce(value, "boolean").text);
    }
    const std::string kind = node["boolop"].text();
    return {'(' +
                (kind == "NOT_EXPR" ? "NOT " + parts.at(0)
                                    : join(parts, kind == "AND_EXPR" ? " AND " : " OR ")) +
                ')',
            "boolean"};
  }

  Value test(Node node, const char* field) {
    const Value value = visit(node["arg"]);
    prove(!value.type.empty());
    return {fmt::format("({} {})", value.text, replace_all(node[field].text(), "_", " ")),
            "boolean"};
  }

  Value null_test(Node node) { return test(node, "nulltesttype"); }
  Value truth_test(Node node) { return test(node, "booltesttype"); }

  Value coalesce(Node node) {
    const std::vector<Value> values = visit_all(node["args"]);
    const std::string type = values.at(0).type;
    std::vector<std::string> parts;
    for (const Value& value : values) {
      prove(!type.empty() && (value.type.empty() || value.type == type) && !scope_.is_view);
      parts.push_back(coerce(value, type).text);
    }
    return {"COALESCE(" + join(parts, ", ") + ')', type};
  }

  Value clock(Node node) {
    static const std::map<std::string, std::string> types{
        {"SVFOP_CURRENT_DATE", "date"},
        {"SVFOP_CURRENT_TIMESTAMP", "timestamp with time zone"},
        {"SVFOP_LOCALTIMESTAMP", "timestamp without time zone"}};
    const auto found = types.find(node["op"].text());
    prove(found != types.end());
    return {found->first.substr(std::string_view("SVFOP_").size()), found->second};
  }

  Value cast(Node node) {
    const Value value = visit(node["arg"]);
    const Type type = draft_.type(node["typeName"]);
    // Casting a sized column to its unsized type shows, and is not tracked.
    prove(type.name == known(type) &&
          (value.type != type.name || node["arg"].kind() != "ColumnRef" ||
           column_type_ == type.name));
    if (value.type.empty() || value.type == type.name) {
      return typed(value, type);
    }
    return {fmt::format("({})::{}", value.text, type.name), type.name};
  }

  Value call(Node node) {
    const std::vector<std::string> names = node["funcname"].names();
    prove(node.has_only({"funcname", "args", "funcformat"}) &&
          node["funcformat"].text() == "COERCE_EXPLICIT_CALL" &&
          (names.size() == 1 || names[0] == "pg_catalog"));
    const std::vector<Node> arguments = node["args"].items();
    if (names.back() != "nextval" || arguments.size() != 1) {
      return apply_function(names.back(), visit_all(node["args"]));
    }
    const Node constant = arguments[0].kind() == "TypeCast" ? arguments[0]["arg"] : arguments[0];
    prove(constant["sval"] && (!arguments[0]["typeName"] ||
                               arguments[0]["typeName"]["names"].names().back() == "regclass"));
    std::vector<std::string> parts = split_list(constant["sval"].text(), ".");
    std::ranges::transform(parts, parts.begin(), unquote);
    const Object* sequence = draft_.find(kSequence, draft_.name(parts));
    prove(sequence != nullptr);
    needs_.push_back(sequence->id());
    return {"nextval(" + enclose(qualified(sequence->name), '\'') + "::regclass)", "bigint"};
  }

  Draft& draft_;
  const Scope& scope_;
  std::vector<std::string> needs_;
  std::string column_type_;  // Of the column that was met last, with its modifier.
  int depth_ = 0;
};

}  // namespace

std::optional<Prediction> predict(Draft& draft, const Scope& scope, Node expression,
                                  const Type& wanted) {
  try {
    return Predictor(draft, scope).run(expression, wanted);
  } catch (const Unproven&) {
    return std::nullopt;
  }
}

std::string express(Draft& draft, const Object& table, Node expression, const Type& wanted,
                    const std::string& words, Object& object) {
  const auto predicted =
      predict(draft, {.sources = {{&table, last_part(table.name)}}}, expression, wanted);
  if (!predicted) {
    mark_unproven(draft, table, expression, object);
    return words;
  }
  object.needs.insert(object.needs.end(), predicted->needs.begin(), predicted->needs.end());
  return predicted->text;
}

void mark_unproven(Draft& draft, const Object& table, Node expression, Object& object) {
  object.spec.set(kUnproven, "true");
  expression.each("ColumnRef", [&](Node reference) {
    const Object& column = draft.column(table, reference["fields"].names().back());
    object.needs.push_back(column.id());
    object.needs.push_back(type_of(column).need);
  });
  expression.each("TypeCast", [&](Node cast) {
    const std::vector<std::string> names = cast["typeName"]["names"].names();
    if (const Object* type = draft.find(kEnum, draft.name(names))) {
      object.needs.push_back(type->id());
    }
  });
}

Type type_of(const Object& column) {
  const auto defines = [&](const std::string& need) {
    return kind_of(need) == kExtension ||
           (kind_of(need) == kEnum && column.spec[kType].starts_with(qualified(name_of(need))));
  };
  const auto need = std::ranges::find_if(column.needs, defines);
  return {column.spec[kType], need == column.needs.end() ? "" : *need};
}

std::optional<std::vector<std::pair<std::string, Type>>> columns_in(Draft& draft,
                                                                    const Object& relation) {
  if (relation.spec.has(kUnproven) || relation.kind == kSequence) {
    return std::nullopt;
  }
  std::vector<std::pair<std::string, Type>> columns;
  for (const std::string& id : draft.parts_of(relation)) {
    if (kind_of(id) == kColumn) {
      columns.emplace_back(last_part(name_of(id)), type_of(draft.state().at(id)));
    }
  }
  for (const std::string& column : split_list(relation.spec["columns"])) {
    const std::string name(first_token(column).text);
    columns.emplace_back(name, Type{column.substr(name.size() + 1), ""});
  }
  return columns;
}

}  // namespace lockstep::schema::postgres::offline
