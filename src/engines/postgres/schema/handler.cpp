#include "engines/postgres/schema/handler.h"

#include <algorithm>

#include "engines/postgres/schema/annotations.h"
#include "engines/postgres/schema/expression.h"
#include "engines/postgres/schema/type_names.h"

namespace lockstep::schema::postgres {
namespace {

std::string root_of(const std::string& id, const Snapshot& state) {
  const Object* object = state.find(id);
  return object == nullptr || object->parent.empty() ? id : root_of(object->parent, state);
}

}  // namespace

bool has(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::string Handler::reference(const Object& object) const {
  if (object.parent.empty()) {
    return fmt::format("{} {}", traits_.keyword, qualified(object.name));
  }
  return fmt::format("{} {} ON {}", traits_.keyword, last_part(object.name), holder_of(object));
}

Privileges::Target Handler::grant_target(const Object& object) const {
  if (traits_.securable == Securable::column) {
    return {.object = "TABLE " + holder_of(object), .column = last_part(object.name)};
  }
  if (traits_.securable == Securable::table) {
    return {.object = "TABLE " + qualified(object.name)};
  }
  return {.object = reference(object)};
}

Spec Handler::canonicalize(const Object& object, const Snapshot& /*state*/) const {
  Spec spec = object.spec;
  spec.erase(kUnproven);
  for (const std::string& name : traits_.uncompared) {
    spec.erase(name);
  }
  for (const std::string& name : traits_.expressions) {
    spec.set(name, canonical_sql(spec[name]));
  }
  spec.set(kOptions, canonical_options(spec[kOptions]));
  spec.set(kType, canonical_type(spec[kType]));
  return spec;
}

ChangeAction Handler::diff(const Object& from, const Object& to, const Changes& changes) const {
  Attributes changed = changes.differences(from, to);
  if (changed.contains(kDefinition) || changed.contains("generated")) {
    require_proven(from);
    require_proven(to);
  }
  changed.erase({kComment, kOwner, kPrivileges});
  changed.erase(traits_.alterable);
  return changed.empty() ? ChangeAction::altered : decide(from, to, changed, changes);
}

ChangeAction Handler::react(const Object& from, const Object& cause, const Changes& changes) const {
  const std::string id = cause.id();
  const bool is_unaffected = !changes.vanishes(id) && (id == from.parent || cause.kind == kTable);
  return is_unaffected ? ChangeAction::kept : ChangeAction::rebuilt;
}

bool Handler::is_folded(const Object& object, Side side, const Changes& changes) const {
  return side == Side::from && !is_entangled(object, side, changes);
}

void Handler::complete(const Object& to, Steps& steps) const {
  furnish(to, steps);
  annotate(*this, nullptr, to, steps);
}

void Handler::alter(const Object& from, const Object& to, Steps& steps) const {
  modify(from, to, steps);
  annotate(*this, &from, to, steps);
}

void Handler::drop(const Object& from, Steps& steps) const {
  drop_step(from, steps).sql("DROP {}", reference(from));
}

Step& Handler::create_step(const Object& to, Steps& steps) const {
  return steps.create(to, "create_" + to.kind, traits_.phase);
}

Step& Handler::drop_step(const Object& from, Steps& steps) const {
  return steps.drop(from, "drop_" + from.kind, traits_.drop_phase);
}

// Never the schema public: a glob that happens to fit its name would take everything with it.
std::string Handler::keeper(const Object& object, const Snapshot& /*state*/) const {
  if (!object.parent.empty() || object.kind == kSchema) {
    return object.parent;
  }
  const std::string schema = schema_of(object.name);
  return schema == kPublic ? "" : make_id(kSchema, schema);
}

Undeclared Handler::undeclared(const Object& /*object*/, const Snapshot& /*state*/,
                               const Snapshot& /*models*/) const {
  return traits_.declarable ? Undeclared::difference : Undeclared::unmanaged;
}

Attributes Handler::unmanaged_attributes() const {
  Attributes names = traits_.unmanaged;
  names.insert(kPrivileges);
  if (traits_.kind != kTable && traits_.kind != kColumn) {
    names.insert(kComment);
  }
  return names;
}

const Handlers& handlers() {
  static const Handlers all = [] {
    Handlers list;
    for (const auto add :
         {add_schema_handlers, add_type_handlers, add_routine_handlers, add_table_handler,
          add_column_handler, add_link_handlers, add_default_handlers, add_sequence_handlers,
          add_view_handlers, add_constraint_handlers, add_index_handler, add_trigger_handlers,
          add_operator_handlers, add_text_search_handlers, add_publication_handlers}) {
      add(list);
    }
    return list;
  }();
  return all;
}

int version_of(const Snapshot& state) {
  return static_cast<int>(parse_integer(state.settings["version"]).value_or(0));
}

std::string relation_claim(std::string_view name) { return make_id("relation", qualified(name)); }

bool is_entangled(const Object& part, Side side, const Changes& changes) {
  const Snapshot& state = changes.state(side);
  const std::string home = root_of(part.parent, state);
  const auto moves = [&](const std::string& id) {
    return side == Side::to ? changes.appears(id) : changes.vanishes(id);
  };
  const auto leads_on = [&](const std::string& id) {
    return moves(id) && kind_of(id) != kSchema && kind_of(id) != kExtension && kind_of(id) != kEnum;
  };
  return std::ranges::any_of(part.needs, [&](const std::string& need) {
    const Object* needed = state.find(need);
    if (needed == nullptr || !moves(need)) {
      return false;
    }
    const std::string root = root_of(need, state);
    return is_routine(needed->kind) ? std::ranges::any_of(needed->needs, leads_on)
                                    : root != home && is_relation(kind_of(root));
  });
}

std::set<Hazard> on_rows(std::string_view table_id, const Changes& changes,
                         std::set<Hazard> hazards) {
  return changes.action(table_id) == ChangeAction::created ? std::set<Hazard>()
                                                           : std::move(hazards);
}

void require_proven(const Object& object) {
  if (object.spec.has(kUnproven)) {
    throw make_error(
        "OFFLINE_UNPROVEN",
        "only a server can tell whether {} has changed; leave out --offline to use scratch",
        object.id());
  }
}

std::string or_else(const std::string& text, std::string_view absent) {
  return text.empty() ? std::string(absent) : text;
}

}  // namespace lockstep::schema::postgres
