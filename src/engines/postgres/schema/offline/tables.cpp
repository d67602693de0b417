#include <algorithm>

#include "engines/postgres/schema/offline/expressions.h"
#include "engines/postgres/schema/offline/values.h"

namespace lockstep::schema::postgres::offline {
namespace {

// The type that a serial stands for; empty for any other type.
std::string serial_type(Node type) {
  static const std::map<std::string, std::string> types{
      {"smallserial", "smallint"}, {"serial2", "smallint"}, {"serial", "integer"},
      {"serial4", "integer"},      {"bigserial", "bigint"}, {"serial8", "bigint"}};
  const auto found = types.find(join(type["names"].names(), "."));
  return found == types.end() ? "" : found->second;
}

// What follows DEFAULT, up to the next clause of the column or the column's end.
std::string default_words(const Syntax& syntax, Node start, Node next) {
  const Tokens tokens = syntax.tokens_at(start);
  const size_t limit = tokens.size() - (next ? syntax.tokens_at(next).size() : 0);
  const auto first =
      std::ranges::find_if(tokens, [](const Token& token) { return token.is("DEFAULT"); }) + 1;
  auto end = first;
  for (int depth = 0; end < tokens.begin() + static_cast<ptrdiff_t>(limit); ++end) {
    depth += nesting_of(*end);
    if (depth < 0 || (depth == 0 && (end->is(",") || end->is("COLLATE")))) {
      break;
    }
  }
  return std::string(text_between(*first, *(end - 1)));
}

void add_column(Draft& draft, const Object& table, Node definition) {
  draft.require_known(
      definition.has_only({"colname", "typeName", "is_local", "constraints", "collClause"}),
      "this column");
  const std::string serial = serial_type(definition["typeName"]);
  const Type type = serial.empty() ? draft.type(definition["typeName"]) : Type{serial, ""};
  const auto position = 1 + std::ranges::count(draft.parts_of(table), kColumn, kind_of);
  Object& column = draft.add({.kind = std::string(kColumn),
                              .name = table.name + '.' + draft.name(definition["colname"].text()),
                              .parent = table.id(),
                              .spec = {{"type", type.name}, {"position", std::to_string(position)}},
                              .needs = {type.need}});
  if (const Node collation = definition["collClause"]) {
    const std::string name = collation["collname"].names().back();
    draft.require_known((name == "C" || name == "POSIX") && type.name != "name",
                        "the collation " + name);
    column.spec.set("collation", draft.name(name));
  }
  if (!serial.empty()) {
    column.spec.set("not_null", "true");
    add_serial(draft, column);
  }
}

// Applies what is about the column alone, and adds the rest to `constraints`.
void apply_clauses(Draft& draft, const Object& table, Node definition,
                   std::vector<Constraint>& constraints) {
  Object& column = draft.column(table, definition["colname"].text());
  const std::vector<Node> clauses = definition["constraints"].items();
  for (size_t i = 0; i < clauses.size(); ++i) {
    const Node node = clauses[i];
    const std::string kind = node["contype"].text();
    if (kind == "CONSTR_NOTNULL") {
      column.spec.set("not_null", "true");
    } else if (kind == "CONSTR_IDENTITY") {
      column.spec.set("not_null", "true");
      add_identity(draft, column, node);
    } else if (kind == "CONSTR_DEFAULT") {
      set_default(
          draft, column, node["raw_expr"],
          default_words(draft.syntax(), node, i + 1 < clauses.size() ? clauses[i + 1] : Node()));
    } else if (kind == "CONSTR_GENERATED") {
      column.spec.set("generated", express(draft, table, node["raw_expr"], type_of(column),
                                           draft.syntax().parenthesized_at(node), column));
    } else if (kind == "CONSTR_ATTR_DEFERRABLE" || kind == "CONSTR_ATTR_DEFERRED") {
      draft.require_known(!constraints.empty(), "DEFERRABLE here");
      constraints.back().deferrable = true;
      constraints.back().deferred = constraints.back().deferred || kind == "CONSTR_ATTR_DEFERRED";
    } else if (kind != "CONSTR_NULL" && !kind.starts_with("CONSTR_ATTR_")) {
      constraints.push_back({.node = node, .column = definition["colname"].text()});
    }
  }
}

void add_elements(Draft& draft, const Object& table, const std::vector<Node>& elements,
                  bool at_creation) {
  for (const Node element : elements) {
    draft.require_known(element.kind() == "ColumnDef" || element.kind() == "Constraint", "LIKE");
    if (element.kind() == "ColumnDef") {
      add_column(draft, table, element);
    }
  }
  std::vector<Constraint> constraints;
  for (const Node element : elements) {
    if (element.kind() == "ColumnDef") {
      apply_clauses(draft, table, element, constraints);
    } else {
      constraints.push_back(
          {.node = element,
           .deferrable = static_cast<bool>(element["deferrable"]) || element["initdeferred"],
           .deferred = static_cast<bool>(element["initdeferred"])});
    }
  }
  add_constraints(draft, table, std::move(constraints), at_creation);
}

std::string partition_key(const Draft& draft, Node specification) {
  std::vector<std::string> columns;
  for (const Node element : specification["partParams"].items()) {
    draft.require_known(element.has_only({"name"}), "this partition key");
    columns.push_back(draft.name(element["name"].text()));
  }
  return specification ? fmt::format("{} ({})", to_upper(specification["strategy"].text()),
                                     join(columns, ", "))
                       : "";
}

void alter_column(Draft& draft, const Object& table, Node command, bool is_alone) {
  const std::string kind = command["subtype"].text();
  draft.require_known(has({"AT_SetNotNull", "AT_DropNotNull", "AT_AddIdentity"}, kind) ||
                          (kind == "AT_ColumnDefault" && is_alone),
                      "this form of ALTER TABLE");
  Object& column = draft.column(table, command["name"].text());
  if (kind == "AT_AddIdentity") {
    add_identity(draft, column, command["def"]);
  } else if (kind != "AT_ColumnDefault") {
    column.spec.set("not_null", kind == "AT_SetNotNull" ? "true" : "");
  } else if (command["def"]) {
    set_default(draft, column, command["def"], default_words(draft.syntax(), Node(), Node()));
  } else {
    draft.erase(make_id(kDefault, column.name));
  }
}

}  // namespace

void create_table(Draft& draft, Node statement) {
  draft.require_known(statement.has_only({"relation", "tableElts", "partspec", "options",
                                          "oncommit", "if_not_exists"}),
                      "a partition, or a table with INHERITS, OF, USING or TABLESPACE");
  const std::string name = draft.name(statement["relation"]);
  if (statement["if_not_exists"] && draft.is_relation_taken(name)) {
    return;
  }
  const Object& table = draft.add(
      {.kind = std::string(kTable),
       .name = name,
       .spec = {{"unlogged", statement["relation"]["relpersistence"].text() == "u" ? "true" : ""},
                {"partition_key", partition_key(draft, statement["partspec"])},
                {"options", storage_parameters(draft, statement["options"])}}});
  add_elements(draft, table, statement["tableElts"].items(), true);
}

void alter_table(Draft& draft, Node statement) {
  Object& table = draft.relation(draft.name(statement["relation"]));
  const std::vector<Node> commands = statement["cmds"].items();
  for (const Node command : commands) {
    const std::string kind = command["subtype"].text();
    // The server runs the commands of one statement in passes, not from left to right.
    draft.require_known(
        !command["missing_ok"] && (commands.size() == 1 || kind == commands[0]["subtype"].text()),
        "this form of ALTER TABLE");
    if (kind == "AT_ChangeOwner") {
      change_owner(draft, table, command["newowner"]);
      continue;
    }
    draft.require_known(table.kind == kTable, "altering " + table.id());
    if (kind == "AT_AddColumn" || kind == "AT_AddConstraint") {
      add_elements(draft, table, {command["def"]}, false);
    } else if (kind == "AT_EnableRowSecurity" || kind == "AT_ForceRowSecurity") {
      table.spec.set(kind == "AT_EnableRowSecurity" ? Attribute("row_security")
                                                    : Attribute("force_row_security"),
                     "true");
    } else {
      alter_column(draft, table, command, commands.size() == 1);
    }
  }
}

void set_default(Draft& draft, const Object& column, Node expression, const std::string& words) {
  draft.erase(make_id(kDefault, column.name));
  const Type type = type_of(column);
  Object preset{.kind = std::string(kDefault), .name = column.name, .parent = column.id()};
  // The server stores a NULL only where it has a conversion around it.
  const Node bare = expression.kind() == "TypeCast" ? expression["arg"] : expression;
  if (!bare["isnull"]) {
    preset.spec.set(kDefinition, express(draft, draft.state().at(column.parent), expression, type,
                                         words, preset));
    preset.needs.push_back(preset.spec.has(kUnproven) ? type.need : "");
  } else {
    const bool is_own =
        expression["isnull"] || draft.type(expression["typeName"]).name == unsized(type.name);
    draft.require_known(is_own && kind_of(type.need) != kExtension,
                        "this default of " + column.name);
    if (unsized(type.name) == type.name) {
      return;
    }
    preset.spec.set(kDefinition, "NULL::" + unsized(type.name));
  }
  draft.add(std::move(preset));
}

void change_owner(Draft& draft, Object& object, Node role) {
  draft.require_known(static_cast<bool>(role["rolename"]), "this owner");
  const std::string owner = draft.name(role["rolename"].text());
  object.spec.set(kOwner, owner);
  // The sequences of a table's columns go with it.
  for (const auto& [id, other] : draft.state().objects) {
    if (other.kind == kIdentity && draft.state().at(other.parent).parent == object.id()) {
      draft.get(kIdentity, other.name).spec.set(kOwner, owner);
    } else if (other.kind == kSequenceLink &&
               draft.state().at(other.needs.at(0)).parent == object.id()) {
      draft.get(kSequence, other.name).spec.set(kOwner, owner);
    }
  }
}

}  // namespace lockstep::schema::postgres::offline
