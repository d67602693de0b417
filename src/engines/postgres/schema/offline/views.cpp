#include <algorithm>

#include "engines/postgres/schema/offline/expressions.h"
#include "engines/postgres/schema/offline/values.h"

namespace lockstep::schema::postgres::offline {
namespace {

const Object* find_relation(Draft& draft, Node range) {
  const std::string name = draft.name(range);
  const Object* table = draft.find(kTable, name);
  return table != nullptr ? table : draft.find(kView, name);
}

// Predicts a query of columns and expressions, over tables, views and joins, with a condition.
class QueryPredictor {
 public:
  QueryPredictor(Draft& draft, Object& view) : draft_(draft), view_(view) {}

  void run(Node query) {
    prove(query.has_only({"targetList", "fromClause", "whereClause", "limitOption", "op"}) &&
          query["op"].text() == "SETOP_NONE");
    const std::vector<Node> sources = query["fromClause"].items();
    prove(sources.size() <= 1);
    scope_.qualifies =
        version_of(draft_.state()) < 16 || (!sources.empty() && sources[0].kind() != "RangeVar");
    const std::string from = sources.empty() ? "" : "\n   FROM " + source(sources[0]);
    for (const Node target : query["targetList"].items()) {
      add_target(target);
    }
    const Node condition = query["whereClause"];
    view_.spec.set(kDefinition,
                   "SELECT " + join(targets_, ",\n    ") + from +
                       (condition ? "\n  WHERE " + expression(condition, "boolean").text : ""));
    view_.spec.set("columns", join(columns_, ", "));
  }

 private:
  Prediction expression(Node node, const std::string& type) {
    const auto predicted = predict(draft_, scope_, node, {type, ""});
    prove(predicted.has_value());
    view_.needs.insert(view_.needs.end(), predicted->needs.begin(), predicted->needs.end());
    return *predicted;
  }

  std::string source(Node node) {
    if (node.kind() == "JoinExpr") {
      const std::string kind = node["jointype"].text().substr(std::string_view("JOIN_").size());
      prove(node.has_only({"jointype", "larg", "rarg", "quals"}) && node["quals"] &&
            node["rarg"].kind() == "RangeVar");
      const std::string left = source(node["larg"]);
      const std::string right = source(node["rarg"]);
      return fmt::format("({}\n     {}JOIN {} ON ({}))", left, kind == "INNER" ? "" : kind + ' ',
                         right, expression(node["quals"], "boolean").text);
    }
    prove(node.kind() == "RangeVar" && node["inh"] && node["alias"].has_only({"aliasname"}));
    const Object* relation = find_relation(draft_, node);
    prove(relation != nullptr);
    const std::string own = last_part(relation->name);
    const std::string alias = node["alias"] ? draft_.name(node["alias"]["aliasname"].text()) : own;
    // The server renames what clashes with another source or with the view's own rule.
    prove(std::ranges::find(scope_.sources, alias, &Source::alias) == scope_.sources.end() &&
          alias != "old" && alias != "new" && alias != last_part(view_.name));
    scope_.sources.push_back({relation, alias});
    return qualified(relation->name) + (node["alias"] ? ' ' + alias : "");
  }

  void add_target(Node target) {
    const Node value = target["val"];
    const std::vector<std::string> names = value["fields"].names();
    if (!names.empty() && names.back().empty()) {
      add_all_columns(names.size() == 2 ? draft_.name(names[0]) : "");
      return;
    }
    const std::string own = names.empty() ? "" : names.back();
    const std::string name = or_else(target["name"].text(), own);
    const Prediction predicted = expression(value, "text");
    prove(!name.empty() &&
          (!names.empty() || !has({"bpchar", "character varying", "numeric"}, predicted.type) ||
           value.kind() != "TypeCast"));
    targets_.push_back(predicted.text + (name == own ? "" : " AS " + draft_.name(name)));
    columns_.push_back(draft_.name(name) + ' ' + predicted.type);
  }

  void add_all_columns(const std::string& alias) {
    for (const Source& each : scope_.sources) {
      const auto columns = columns_in(draft_, *each.relation);
      prove(columns.has_value());
      for (const auto& [name, type] :
           alias.empty() || alias == each.alias ? *columns : decltype(columns)::value_type()) {
        const Object* own = draft_.find(kColumn, each.relation->name + '.' + name);
        prove(own == nullptr || !own->spec.has("collation"));
        view_.needs.push_back(own != nullptr ? own->id() : each.relation->id());
        targets_.push_back(scope_.qualifies ? each.alias + '.' + name : name);
        columns_.push_back(name + ' ' + type.name);
      }
    }
  }

  Draft& draft_;
  Object& view_;
  Scope scope_{.is_view = true};
  std::vector<std::string> targets_;
  std::vector<std::string> columns_;
};

// Keeps the author's words, and needs every column of what the query reads.
void leave_unproven(Draft& draft, Node query, Object& view) {
  query.each("A_Star",
             [&](Node /*star*/) { draft.require_known(false, "* in the view " + view.name); });
  const Tokens tokens = tokenize(draft.syntax().statement().text);
  const auto as = std::ranges::find_if(tokens, [](const Token& token) { return token.is("AS"); });
  view.spec.set(kDefinition, std::string(text_between(*(as + 1), tokens.back())));
  view.spec.set(kUnproven, "true");
  query.each("RangeVar", [&](Node range) {
    if (const Object* relation = find_relation(draft, range)) {
      view.needs.push_back(relation->id());
      std::ranges::copy_if(draft.parts_of(*relation), std::back_inserter(view.needs),
                           [](const std::string& id) {
                             return kind_of(id) == kColumn || kind_of(id) == kConstraint;
                           });
    }
  });
}

}  // namespace

void create_view(Draft& draft, Node statement) {
  draft.require_known(
      !statement["aliases"] && statement["withCheckOption"].text() == "NO_CHECK_OPTION",
      "a view with a list of columns or a check option");
  Object view{.kind = std::string(kView),
              .name = draft.name(statement["view"]),
              .spec = {{"options", storage_parameters(draft, statement["options"])}}};
  draft.require_known(!statement["replace"] || !draft.is_relation_taken(view.name),
                      "replacing " + view.name);
  try {
    QueryPredictor(draft, view).run(statement["query"]);
  } catch (const Unproven&) {
    leave_unproven(draft, statement["query"], view);
  }
  // A table none of whose columns is shown is needed as a whole.
  statement["query"].each("RangeVar", [&](Node range) {
    const Object* relation = find_relation(draft, range);
    if (relation != nullptr &&
        std::ranges::find_first_of(view.needs, draft.parts_of(*relation)) == view.needs.end()) {
      view.needs.push_back(relation->id());
    }
  });
  draft.add(std::move(view));
}

}  // namespace lockstep::schema::postgres::offline
