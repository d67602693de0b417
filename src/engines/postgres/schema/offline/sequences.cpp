#include <limits>

#include "engines/postgres/schema/offline/draft.h"

namespace lockstep::schema::postgres::offline {
namespace {

int64_t top_of(const std::string& type) {
  if (type == "bigint") {
    return std::numeric_limits<int64_t>::max();
  }
  return type == "integer" ? std::numeric_limits<int32_t>::max()
                           : std::numeric_limits<int16_t>::max();
}

// Records what differs from the server's own choice, as the catalog reader does.
Spec sequence_options(const Draft& draft, Node options, const std::string& type) {
  std::map<std::string, int64_t> given;
  Spec spec;
  for (const Node option : options.items()) {
    const std::string name = option["defname"].text();
    if (name == "cycle") {
      spec.set(name, option["arg"]["boolval"] ? "true" : "");
    } else if (has({"increment", "minvalue", "maxvalue", "start", "cache"}, name) &&
               option["arg"]) {
      const auto number = parse_integer(draft.syntax().number_at(option));
      draft.require_known(number.has_value(), "this " + name);
      given[name] = *number;
    } else {
      draft.require_known(has({"as", "minvalue", "maxvalue", "owned_by", "sequence_name"}, name),
                          "the option " + name);
    }
  }
  const auto settle = [&](const std::string& name, int64_t usual) {
    const int64_t value = given.contains(name) ? given[name] : usual;
    spec.set(name, value == usual ? "" : std::to_string(value));
    return value;
  };
  const bool ascends = settle("increment", 1) > 0;
  const int64_t lowest = settle("minvalue", ascends ? 1 : -top_of(type) - 1);
  const int64_t highest = settle("maxvalue", ascends ? top_of(type) : -1);
  settle("start", ascends ? lowest : highest);
  settle("cache", 1);
  return spec;
}

Node option_named(Node options, std::string_view name) {
  for (const Node option : options.items()) {
    if (option["defname"].text() == name) {
      return option["arg"];
    }
  }
  return Node();
}

void link(Draft& draft, const Object& sequence, const Object& column) {
  draft.erase(make_id(kSequenceLink, sequence.name));
  draft.add({.kind = std::string(kSequenceLink),
             .name = sequence.name,
             .parent = sequence.id(),
             .spec = {{"column", holder_of(column) + '.' + last_part(column.name)}},
             .needs = {column.id()}});
}

void link_as_stated(Draft& draft, const Object& sequence, Node options) {
  std::vector<std::string> names = option_named(options, "owned_by").names();
  if (names.size() == 1) {
    draft.erase(make_id(kSequenceLink, sequence.name));  // OWNED BY NONE.
  } else if (!names.empty()) {
    const std::string column = names.back();
    names.pop_back();
    link(draft, sequence, draft.column(draft.get(kTable, draft.name(names)), column));
  }
}

std::string made_up_name(const Draft& draft, const Object& column) {
  const Object& table = draft.state().at(column.parent);
  return name_in(schema_of(table.name),
                 draft.name(draft.choose_name(table, {unquote(last_part(column.name))}, "seq",
                                              Draft::Namespace::relations)));
}

}  // namespace

void create_sequence(Draft& draft, Node statement) {
  const std::string name = draft.name(statement["sequence"]);
  if (statement["if_not_exists"] && draft.is_relation_taken(name)) {
    return;
  }
  const Node as = option_named(statement["options"], "as");
  const std::string type = as ? draft.type(as).name : "bigint";
  Spec spec = sequence_options(draft, statement["options"], type);
  spec.set("as", type == "bigint" ? "" : type);
  spec.set("unlogged", statement["sequence"]["relpersistence"].text() == "u" ? "true" : "");
  link_as_stated(draft, draft.add({.kind = std::string(kSequence), .name = name, .spec = spec}),
                 statement["options"]);
}

void alter_sequence(Draft& draft, Node statement) {
  const Node options = statement["options"];
  draft.require_known(options.items().size() == 1 && option_named(options, "owned_by"),
                      "this form of ALTER SEQUENCE");
  link_as_stated(draft, draft.get(kSequence, draft.name(statement["sequence"])), options);
}

void add_serial(Draft& draft, const Object& column) {
  const Object& table = draft.state().at(column.parent);
  const std::string& type = column.spec[kType];
  Object& sequence = draft.add(
      {.kind = std::string(kSequence),
       .name = made_up_name(draft, column),
       .spec = {{"as", type == "bigint" ? "" : type},
                {"unlogged", version_of(draft.state()) >= 15 ? table.spec["unlogged"] : ""}}});
  sequence.spec.set(kOwner, table.spec[kOwner]);
  link(draft, sequence, column);
  draft.add({.kind = std::string(kDefault),
             .name = column.name,
             .parent = column.id(),
             .spec = {{"definition",
                       "nextval(" + enclose(qualified(sequence.name), '\'') + "::regclass)"}},
             .needs = {sequence.id()}});
}

void add_identity(Draft& draft, const Object& column, Node constraint) {
  const Object& table = draft.state().at(column.parent);
  Spec spec = sequence_options(draft, constraint["options"], column.spec[kType]);
  const std::vector<std::string> stated =
      option_named(constraint["options"], "sequence_name").names();
  spec.set("sequence", stated.empty() ? qualified(made_up_name(draft, column))
                                      : schema_of(table.name) + '.' + draft.name(stated.back()));
  spec.set("generated", constraint["generated_when"].text() == "a" ? "ALWAYS" : "BY DEFAULT");
  draft
      .add({.kind = std::string(kIdentity),
            .name = column.name,
            .parent = column.id(),
            .spec = spec})
      .spec.set(kOwner, table.spec[kOwner]);
}

}  // namespace lockstep::schema::postgres::offline
