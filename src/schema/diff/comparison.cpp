#include "schema/diff/comparison.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "schema/diff/default_schema.h"
#include "schema/diff/drops.h"
#include "schema/diff/renames.h"
#include "schema/diff/steps.h"
#include "schema/diff/unmodelled.h"
#include "schema/states/rejections.h"

namespace lockstep::schema {
namespace {

using Status = UnmodelledFinding::Status;

std::vector<Rename> reversed(std::vector<Rename> renames) {
  for (Rename& rename : renames) {
    std::swap(rename.from, rename.to);
  }
  return renames;
}

std::vector<Notice> doubts(const Snapshot& from, const Snapshot& to) {
  std::vector<Notice> notices;
  for (const Snapshot* state : {&from, &to}) {
    for (const auto& [id, object] : state->objects) {
      if (object.spec.has(kDoubt)) {
        notices.push_back({"NOT_READ_EXACTLY", id + ": " + object.spec[kDoubt]});
      }
    }
  }
  std::ranges::sort(notices, {}, &Notice::message);
  notices.erase(std::ranges::unique(notices).begin(), notices.end());
  return notices;
}

template <typename T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// The tool that wrote one state's files has its own table in the other.
void withhold_history(const Snapshot& files, const Snapshot& other, Filter& filter) {
  if (!files.settings.has(kHistory)) {
    return;
  }
  for (const auto& [id, object] : other.objects) {
    if (object.kind == kTable && files.find(id) == nullptr &&
        ('.' + object.name).ends_with('.' + files.settings[kHistory])) {
      filter.withheld.insert(id);
    }
  }
}

// A constraint that the models leave unnamed has the name that the database gave it.
void adopt_names(const Engine& engine, const Snapshot& database, Snapshot& models) {
  const auto is_unmet = [&](const auto& entry) {
    return entry.second.spec.has(kUnnamed) && database.find(entry.first) == nullptr &&
           database.find(entry.second.parent) != nullptr;
  };
  if (!models.from_models || database.from_models ||
      std::ranges::none_of(models.objects, is_unmet)) {
    return;
  }
  std::vector<Rename> renames = renamed_parts(Changes(engine, models, database, {}));
  std::erase_if(renames, [&](const Rename& each) {
    return !models.at(make_id(each.kind, each.from)).spec.has(kUnnamed);
  });
  if (!renames.empty()) {
    engine.rename(models, database, renames);
  }
}

std::string script_to_build(const Engine& engine, const Snapshot& state, Scratch& scratch) {
  scratch.reset();
  const Snapshot empty = scratch.read();
  // Owners are set whether or not they are compared: privileges depend on them.
  return engine.script(emit(Changes(engine, empty, state, {.owners = true})), {});
}

}  // namespace

void build(const Engine& engine, const Snapshot& state, Scratch& scratch) {
  scratch.run({{.name = "the copy of the base", .text = script_to_build(engine, state, scratch)}});
}

std::string_view to_string(UnmodelledFinding::Status status) {
  constexpr std::array kNames{"same", "different", "only_in_from", "only_in_to", "rejected"};
  return kNames.at(static_cast<size_t>(status));
}

Verdict Plan::verdict() const {
  const bool same = std::ranges::all_of(
      unmodelled, [](const UnmodelledFinding& each) { return each.status == Status::same; });
  return same && operations.empty() ? Verdict::match : Verdict::mismatch;
}

Comparison::Comparison(Snapshot& from, Snapshot& to, CompareOptions options)
    : engine_(engine_named(from.engine)), from_(from), to_(to), options_(std::move(options)) {
  if (from.engine != to.engine) {
    throw make_error("ENGINE_MISMATCH", "one state is of {} and the other of {}", from.engine,
                     to.engine);
  }
  engine_.reconcile(from, to);
  match_older_snapshot(from, to);
  adopt_names(engine_, from, to);
  adopt_names(engine_, to, from);
  Filter& filter = options_.filter;
  filter.default_schema = default_schema_of(from, to);
  filter.withheld = half_read_relations(engine_, from, to);
  for (const auto& [one, other] : {std::pair(&from, &to), std::pair(&to, &from)}) {
    filter.withheld.merge(twins_of_rejected(*one, *other));
    withhold_history(*one, *other, filter);
  }
  const std::vector<Unmanaged> other_schemas = withhold_other_schemas(engine_, from, to, filter);
  std::vector<Notice> notices;
  renames_ = resolve_renames(engine_, options_.renames, from, to, notices);
  if (renames_.empty()) {
    scope_ = narrow(engine_, from, to, options_.filter);
  } else if (from.from_models && !to.from_models) {
    // What one state takes over from the other must arrive under the names of the taker.
    Snapshot renamed = to;
    engine_.rename(renamed, from, reversed(renames_));
    scope_ = narrow(engine_, from, renamed, {});
    renamed = from;
    engine_.rename(renamed, to, renames_);
    scope_.undropped = narrow(engine_, renamed, to, options_.filter).undropped;
  } else {
    Snapshot renamed = from;
    engine_.rename(renamed, to, renames_);
    scope_ = narrow(engine_, renamed, to, options_.filter);
    for (const std::string& id : scope_.ignored) {
      from.objects.erase(id);
    }
  }
  std::ranges::copy_if(
      other_schemas, std::back_inserter(scope_.unmanaged),
      [&](const Unmanaged& each) { return std::ranges::count(scope_.unmanaged, each) == 0; });
  append(scope_.notices, notices);
  append(scope_.notices, doubts(from, to));
  // Both directions run on the server that holds the first state.
  to.settings = from.settings;
}

Plan Comparison::plan_between(const Snapshot& from, const Snapshot& to,
                              const std::vector<Rename>& renames) const {
  Plan plan{.engine = from.engine};
  Snapshot renamed;
  if (!renames.empty()) {
    renamed = from;
    plan.operations = engine_.rename(renamed, to, renames);
  }
  std::optional<Changes> changes(std::in_place, engine_, renames.empty() ? from : renamed, to,
                                 options_.plan);
  if (const std::vector<Rename> parts = renamed_parts(*changes); !parts.empty()) {
    if (renames.empty()) {
      renamed = from;
    }
    append(plan.operations, engine_.rename(renamed, to, parts));
    changes.emplace(engine_, renamed, to, options_.plan);
  }
  append(plan.operations, emit(*changes));
  std::ranges::stable_partition(plan.operations, &Operation::precedes_renames);
  check_needs(*changes, plan.operations);
  engine_.finish(plan.operations, *changes);
  plan.notices = rename_hints(*changes);
  plan.script = engine_.script(plan.operations, options_.plan);
  return plan;
}

Plan Comparison::plan(Direction direction) const {
  Plan plan = full_plan(direction);
  if (!options_.filter.default_schema.empty()) {
    shorten_names(engine_, options_.filter.default_schema, direction == Direction::up ? from_ : to_,
                  plan.operations);
  }
  if (options_.filter.no_drops && direction == Direction::up) {
    refuse_needed_drops(plan.operations);
  }
  return plan;
}

Plan Comparison::full_plan(Direction direction) const {
  const bool up = direction == Direction::up;
  Plan plan =
      up ? plan_between(from_, to_, renames_) : plan_between(to_, from_, reversed(renames_));
  if (!up) {
    plan.notices.clear();  // The hints would be the wrong way round for --rename.
  }
  append(plan.notices, scope_.notices);
  plan.unmanaged = scope_.unmanaged;
  plan.undropped = scope_.undropped;
  compare_unmodelled(engine_, up ? from_ : to_, up ? to_ : from_, options_.filter, plan);
  return plan;
}

void Comparison::verify(Scratch& scratch) const {
  const std::string setup = script_to_build(engine_, from_, scratch);
  require_arrival(scratch, "the copy of the first state", {.script = setup}, from_);
  require_arrival(scratch, "the plan", full_plan(Direction::up), to_);
  require_arrival(scratch, "the reverse plan", full_plan(Direction::down), from_);
}

void Comparison::require_arrival(Scratch& scratch, const std::string& name, const Plan& plan,
                                 const Snapshot& wanted) const {
  try {
    scratch.run({{.name = name, .text = plan.script}});
  } catch (const Error& error) {
    if (error.error_class() == ErrorClass::runtime) {
      throw;
    }
    throw make_error("VERIFY_FAILED", "on scratch, {}", error.what());
  }
  Snapshot reached = scratch.read();
  Snapshot names = wanted;
  engine_.reconcile(names, reached);
  // Rebuilt around a change, such an object may print differently; it only has to be there.
  for (const std::string& id : scope_.carried) {
    if (reached.find(id) != nullptr && wanted.find(id) != nullptr) {
      reached.add(wanted.at(id));
    }
  }
  std::vector<std::string> left;
  for (const Operation& operation : emit(Changes(engine_, reached, wanted, options_.plan))) {
    left.push_back(operation.type + ' ' + operation.object);
  }
  if (!left.empty()) {
    throw make_error("VERIFY_FAILED", "on scratch, {} ran but left this to do: {}", name,
                     join(left, ", "));
  }
  if (left = unmodelled_left(engine_, plan, reached, wanted); !left.empty()) {
    throw make_error("VERIFY_FAILED",
                     "{} does not arrive, since no SQL is planned for {}; make that change by "
                     "hand, or leave it out with --exclude",
                     name, join(left, ", "));
  }
}

}  // namespace lockstep::schema
