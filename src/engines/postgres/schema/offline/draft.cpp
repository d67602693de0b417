#include "engines/postgres/schema/offline/draft.h"

#include <algorithm>

#include "engines/postgres/schema/engine.h"
#include "engines/postgres/schema/type_names.h"

namespace lockstep::schema::postgres::offline {
namespace {

constexpr size_t kLongestName = 63;

// How the server prints its own types; a modifier goes where the braces are.
std::optional<std::string> built_in_type(const std::string& name) {
  static const std::map<std::string, std::string> spelled{
      {"int2", "smallint"},
      {"int4", "integer"},
      {"int8", "bigint"},
      {"float4", "real"},
      {"float8", "double precision"},
      {"bool", "boolean"},
      {"numeric", "numeric{}"},
      {"varchar", "character varying{}"},
      {"bpchar", "character{}"},
      {"bit", "bit{}"},
      {"varbit", "bit varying{}"},
      {"timestamp", "timestamp{} without time zone"},
      {"timestamptz", "timestamp{} with time zone"},
      {"time", "time{} without time zone"},
      {"timetz", "time{} with time zone"}};
  static const std::vector<std::string> plain = split(
      "box bytea cidr circle date daterange inet int4range int8range interval json jsonb line lseg "
      "macaddr "
      "macaddr8 money name numrange oid path point polygon regclass text tsquery tsrange tstzrange "
      "tsvector uuid xml",
      ' ');
  if (const auto found = spelled.find(name); found != spelled.end()) {
    return found->second;
  }
  return has(plain, name) ? std::optional(name) : std::nullopt;
}

std::string clipped(const std::string& text, size_t size) {
  while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U) {
    --size;
  }
  return text.substr(0, size);
}

// The longer of the two parts gives way.
std::string fitted_name(const std::string& table, const std::string& columns,
                        const std::string& label) {
  const size_t room = kLongestName - label.size() - (columns.empty() ? 1 : 2);
  size_t first = table.size();
  size_t second = columns.size();
  while (first + second > room) {
    --(first > second ? first : second);
  }
  return clipped(table, first) + (columns.empty() ? "" : '_' + clipped(columns, second)) + '_' +
         label;
}

}  // namespace

Draft::Draft(const Snapshot& peer, bool from_models)
    : peer_(peer),
      state_{.engine = "postgres", .settings = peer.settings, .from_models = from_models} {
  state_.settings.set("version", or_else(peer.settings["version"], "15"));
  state_.settings.set(kOwner, or_else(peer.settings[kOwner], "postgres"));
  state_.settings.set("loaded_by", state_.settings[kOwner]);
  state_.settings.erase(kScope);
  const bool is_open = version_of(state_) < 15;
  state_.add({.kind = std::string(kSchema),
              .name = std::string(kPublic),
              .spec = {{"comment", "standard public schema"},
                       {"owner", is_open ? state_.settings[kOwner] : "pg_database_owner"},
                       {"privileges", is_open ? "ALL TO OWNER; ALL TO PUBLIC"
                                              : "ALL TO OWNER; USAGE TO PUBLIC"}}});
}

Snapshot Draft::take() {
  for (auto& [id, object] : state_.objects) {
    std::erase(object.needs, "");
    std::ranges::sort(object.needs);
    object.needs.erase(std::ranges::unique(object.needs).begin(), object.needs.end());
  }
  return std::move(state_);
}

void Draft::require_known(bool is_known, std::string_view what) const {
  if (!is_known) {
    throw make_error(
        "OFFLINE_UNPROVEN",
        "{}: only a server can tell what {} comes to; leave out --offline to use scratch",
        syntax_->statement().place(), what);
  }
}

void Draft::fail(std::string_view cause) const {
  throw make_error("SQL_ERROR", "{}: {}", syntax_->statement().place(), cause);
}

Object& Draft::add(Object object) {
  const std::string id = object.id();
  const std::vector<std::string> claims = engine().handler(object).claims(object);
  if (state_.find(id) != nullptr || !std::ranges::all_of(claims, [&](const std::string& claim) {
        return claims_.insert(claim).second;
      })) {
    fail(id + " conflicts with what exists already");
  }
  if (object.kind == kConstraint) {
    constraint_names_.insert(name_in(schema_of(name_of(object.parent)), last_part(object.name)));
  }
  if (!object.parent.empty()) {
    parts_[object.parent].push_back(id);
  } else if (object.kind != kSchema && object.kind != kExtension) {
    object.needs.push_back(get(kSchema, schema_of(object.name)).id());
  }
  if ((object.parent.empty() && object.kind != kExtension) || object.kind == kIdentity) {
    object.spec.set(kOwner, state_.settings[kOwner]);
  }
  return state_.add(std::move(object));
}

Object* Draft::find(std::string_view kind, const std::string& name) {
  const auto found = state_.objects.find(make_id(kind, name));
  return found == state_.objects.end() ? nullptr : &found->second;
}

Object& Draft::get(std::string_view kind, const std::string& name) {
  Object* object = find(kind, name);
  if (object == nullptr) {
    fail(make_id(kind, name) + " does not exist");
  }
  return *object;
}

Object& Draft::relation(const std::string& name) {
  for (const std::string_view kind : {kView, kMaterializedView, kSequence}) {
    if (Object* object = find(kind, name)) {
      return *object;
    }
  }
  return get(kTable, name);
}

std::string Draft::name(const std::string& identifier) const {
  // The parser does not know which words later versions quote.
  static const std::vector<std::string> later = split(
      "json json_array json_arrayagg json_exists json_object json_objectagg json_query "
      "json_scalar json_serialize json_table json_value merge_action system_user",
      ' ');
  require_known(version_of(state_) <= 15 || !has(later, identifier), "the name " + identifier);
  return quote_if_needed(identifier);
}

std::string Draft::name(Node range) const {
  require_known(!range["catalogname"] && range["relpersistence"].text() != "t",
                "a temporary or remote name");
  require_known(range["schemaname"] || !state_.settings.has(kSearchPathSetting),
                "a name without a schema, on the other state's search path,");
  return name_in(name(or_else(range["schemaname"].text(), kPublic)), name(range["relname"].text()));
}

std::string Draft::name(const std::vector<std::string>& identifiers) const {
  require_known(identifiers.size() == 1 || identifiers.size() == 2, "a name with a database in it");
  return name_in(identifiers.size() == 1 ? std::string(kPublic) : name(identifiers[0]),
                 name(identifiers.back()));
}

Object& Draft::column(const Object& table, const std::string& identifier) {
  return get(kColumn, table.name + '.' + name(identifier));
}

std::string Draft::modifier(Node node) const {
  std::vector<std::string> numbers;
  for (const Node item : node["typmods"].items()) {
    require_known(item["ival"] && (item["ival"]["ival"] || syntax_->number_at(item) == "0"),
                  "this type modifier");
    numbers.push_back(std::to_string(item["ival"]["ival"].number()));
  }
  if (numbers.size() == 1 && node["names"].names().back() == "numeric") {
    numbers.emplace_back("0");
  }
  return numbers.empty() ? "" : '(' + join(numbers, ",") + ')';
}

Type Draft::type(Node node) {
  const std::vector<std::string> names = node["names"].names();
  const std::string brackets = node["arrayBounds"] ? "[]" : "";
  const std::string size = modifier(node);
  const auto spelling =
      names.size() == 1 || names[0] == "pg_catalog" ? built_in_type(names.back()) : std::nullopt;
  if (!spelling) {
    Type found = foreign_type(name(names), size);
    return {found.name + brackets, found.need};
  }
  if (size.empty() && names.back() == "bpchar") {
    return {"bpchar" + brackets, ""};
  }
  const bool is_unsized = size.empty() && names.back() == "bit";
  const bool is_too_fine = contains(*spelling, "zone") && (size.size() > 3 || size > "(6)");
  require_known((size.empty() || contains(*spelling, "{}")) && !is_unsized && !is_too_fine,
                "this form of " + names.back());
  return {replace_all(*spelling, "{}", size) + brackets, ""};
}

const Object& Draft::extension(const std::string& name) {
  const Object* lent = state_.from_models ? peer_.find(make_id(kExtension, name)) : nullptr;
  if (lent != nullptr && find(kExtension, name) == nullptr && lent->spec["schema"] == kPublic) {
    state_.add(*lent).needs = {make_id(kSchema, kPublic)};
  }
  require_known(find(kExtension, name) != nullptr, "the extension " + name);
  return get(kExtension, name);
}

// An extension's type is known by a column of the other state that has it.
Type Draft::foreign_type(const std::string& name, const std::string& modifier) {
  if (const Object* own = find(kEnum, name)) {
    return {qualified(name), own->id()};
  }
  if (const Object* lent = state_.from_models ? peer_.find(make_id(kEnum, name)) : nullptr) {
    return {qualified(name), add(*lent).id()};
  }
  for (const auto& [id, column] : peer_.objects) {
    if (column.kind == kColumn && column.needs.size() == 1 &&
        kind_of(column.needs[0]) == kExtension &&
        parse_type(column.spec[kType]).base == qualified(name)) {
      return {qualified(name) + modifier, extension(std::string(name_of(column.needs[0]))).id()};
    }
  }
  require_known(false, "the type " + name);
  return {};
}

std::string Draft::choose_name(const Object& table, const std::vector<std::string>& columns,
                               std::string_view label, Namespace among) const {
  for (int pass = 0;; ++pass) {
    const std::string chosen =
        fitted_name(unquote(last_part(table.name)), clipped(join(columns, "_"), 2 * kLongestName),
                    std::string(label) + (pass > 0 ? std::to_string(pass) : ""));
    const std::string full = name_in(schema_of(table.name), name(chosen));
    if ((among == Namespace::constraints || !is_relation_taken(full)) &&
        (among == Namespace::relations || !constraint_names_.contains(full))) {
      return chosen;
    }
  }
}

}  // namespace lockstep::schema::postgres::offline
