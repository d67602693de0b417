#include <algorithm>

#include "engines/postgres/schema/offline/expressions.h"

namespace lockstep::schema::postgres::offline {
namespace {

using Names = std::vector<std::string>;
using Among = Draft::Namespace;

std::string timing_of(const Constraint& constraint) {
  return std::string(constraint.deferrable ? " DEFERRABLE" : "") +
         (constraint.deferred ? " INITIALLY DEFERRED" : "");
}

std::string action_of(std::string_view event, Node code) {
  static const std::map<std::string, std::string> actions{
      {"a", ""}, {"r", "RESTRICT"}, {"c", "CASCADE"}, {"n", "SET NULL"}, {"d", "SET DEFAULT"}};
  return clause(event, actions.at(code.text()));
}

// The quoted columns in the first parentheses of a key or index.
Names key_columns(const Object& key) {
  const Tokens tokens = tokenize(key.spec[kDefinition]);
  const auto open = std::ranges::find(tokens, "(", &Token::text);
  const auto close = std::ranges::find(tokens, ")", &Token::text);
  return open < close ? split_list(text_between(*(open + 1), *(close - 1))) : Names();
}

class Adder {
 public:
  Adder(Draft& draft, const Object& table, bool at_creation)
      : draft_(draft), table_(table), at_creation_(at_creation) {}

  void add_check(const Constraint& constraint) {
    const Node node = constraint.node;
    Object check = blank();
    const std::string condition = express(draft_, table_, node["raw_expr"], {"boolean", ""},
                                          draft_.syntax().parenthesized_at(node), check);
    std::set<std::string> columns;
    node["raw_expr"].each(
        "ColumnRef", [&](Node reference) { columns.insert(reference["fields"].names().back()); });
    finish(std::move(check), constraint,
           fmt::format("CHECK ({}){}", condition, node["is_no_inherit"] ? " NO INHERIT" : ""),
           draft_.choose_name(table_, columns.size() == 1 ? Names{*columns.begin()} : Names(),
                              "check", Among::constraints));
  }

  void add_key(const Constraint& constraint) {
    const Node node = constraint.node;
    draft_.require_known(node.has_only({"contype", "conname", "keys", "including", "deferrable",
                                        "initdeferred", "nulls_not_distinct", "options"}),
                         "a key with USING INDEX");
    const bool is_primary = node["contype"].text() == "CONSTR_PRIMARY";
    Object key = blank();
    Names columns = own_columns(constraint, "keys");
    for (const std::string& column : is_primary ? columns : Names()) {
      draft_.column(table_, column).spec.set("not_null", "true");
    }
    std::string rest =
        (node["nulls_not_distinct"] ? "NULLS NOT DISTINCT " : "") + list(table_, columns, key);
    if (const Names more = node["including"].names(); !more.empty()) {
      rest += " INCLUDE " + list(table_, more, key);
      columns.insert(columns.end(), more.begin(), more.end());
    }
    rest += timing_of(constraint);
    // CREATE TABLE makes one of two equal keys, and may pass on the name of the other.
    if (!keys_.insert(rest).second && at_creation_) {
      draft_.require_known(!node["conname"], "a key that is stated twice");
      return;
    }
    key.spec.set(kOptions, storage_parameters(draft_, node["options"]));
    finish(std::move(key), constraint, (is_primary ? "PRIMARY KEY " : "UNIQUE ") + rest,
           draft_.choose_name(table_, is_primary ? Names() : columns, is_primary ? "pkey" : "key",
                              Among::both));
  }

  void add_foreign_key(const Constraint& constraint) {
    const Node node = constraint.node;
    draft_.require_known(!node["fk_del_set_cols"], "ON DELETE SET with columns");
    const Object& target = draft_.get(kTable, draft_.name(node["pktable"]));
    const Names columns = own_columns(constraint, "fk_attrs");
    Names referenced = node["pk_attrs"].names();
    const Object& unique = key_of(target, referenced);
    if (referenced.empty()) {
      std::ranges::transform(key_columns(unique), std::back_inserter(referenced), unquote);
    }
    Object key = blank();
    key.needs.push_back(unique.id());
    const std::string definition =
        fmt::format("FOREIGN KEY {} REFERENCES {}{}{}{}{}{}", list(table_, columns, key),
                    qualified(target.name), list(target, referenced, key),
                    node["fk_matchtype"].text() == "f" ? " MATCH FULL" : "",
                    action_of("ON UPDATE ", node["fk_upd_action"]),
                    action_of("ON DELETE ", node["fk_del_action"]), timing_of(constraint));
    finish(std::move(key), constraint, definition,
           draft_.choose_name(table_, columns, "fkey", Among::constraints));
  }

 private:
  Object blank() const { return {.kind = std::string(kConstraint), .parent = table_.id()}; }

  static Names own_columns(const Constraint& constraint, const char* field) {
    return constraint.column.empty() ? constraint.node[field].names() : Names{constraint.column};
  }

  std::string list(const Object& table, const Names& columns, Object& user) {
    Names quoted;
    for (const std::string& column : columns) {
      user.needs.push_back(draft_.column(table, column).id());
      quoted.push_back(draft_.name(column));
    }
    return '(' + join(quoted, ", ") + ')';
  }

  // The oldest key on these columns, or the primary key if there are none.
  const Object& key_of(const Object& table, Names columns) {
    std::ranges::transform(columns, columns.begin(),
                           [&](const std::string& column) { return draft_.name(column); });
    for (const std::string& id : draft_.parts_of(table)) {
      const Object& part = draft_.state().at(id);
      const std::string& definition = part.spec[kDefinition];
      const bool is_primary = definition.starts_with("PRIMARY KEY");
      const bool is_unique = is_primary || definition.starts_with("UNIQUE") ||
                             (part.spec.has("unique") && !contains(definition, " WHERE "));
      if (columns.empty() ? is_primary
                          : is_unique && !contains(definition, " DEFERRABLE") &&
                                std::ranges::is_permutation(key_columns(part), columns)) {
        return part;
      }
    }
    draft_.fail(table.name + " has no unique key on the columns that a foreign key refers to");
  }

  void finish(Object object, const Constraint& constraint, const std::string& definition,
              const std::string& made_up) {
    object.name =
        table_.name + '.' + draft_.name(or_else(constraint.node["conname"].text(), made_up));
    object.spec.set(kDefinition, definition);
    object.spec.set("not_valid", constraint.node["skip_validation"] && !at_creation_ ? "true" : "");
    draft_.add(std::move(object));
  }

  Draft& draft_;
  const Object& table_;
  bool at_creation_;
  std::set<std::string> keys_;
};

}  // namespace

void add_constraints(Draft& draft, const Object& table, std::vector<Constraint> constraints,
                     bool at_creation) {
  static const Names order{"CONSTR_CHECK", "CONSTR_PRIMARY", "CONSTR_UNIQUE", "CONSTR_FOREIGN"};
  std::ranges::stable_sort(constraints, {}, [](const Constraint& each) {
    return std::ranges::find(order, each.node["contype"].text());
  });
  Adder adder(draft, table, at_creation);
  for (const Constraint& constraint : constraints) {
    const std::string kind = constraint.node["contype"].text();
    draft.require_known(has(order, kind), "an exclusion constraint");
    if (kind == "CONSTR_CHECK") {
      adder.add_check(constraint);
    } else if (kind == "CONSTR_FOREIGN") {
      adder.add_foreign_key(constraint);
    } else {
      adder.add_key(constraint);
    }
  }
}

}  // namespace lockstep::schema::postgres::offline
