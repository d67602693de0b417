#include "schema/diff/comparison.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "schema/diff/renames.h"
#include "schema/diff/steps.h"
#include "schema/diff/unmodelled.h"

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

}  // namespace

std::string_view to_string(UnmodelledFinding::Status status) {
  constexpr std::array kNames{"same", "different", "only_in_from", "only_in_to"};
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
  options_.filter.withheld = half_read_relations(engine_, from, to);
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
    narrow(engine_, renamed, to, options_.filter);
  } else {
    Snapshot renamed = from;
    engine_.rename(renamed, to, renames_);
    scope_ = narrow(engine_, renamed, to, options_.filter);
    for (const std::string& id : scope_.ignored) {
      from.objects.erase(id);
    }
  }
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
  const Changes changes(engine_, renames.empty() ? from : renamed, to, options_.plan);
  append(plan.operations, emit(changes));
  std::ranges::stable_partition(plan.operations, &Operation::precedes_renames);
  engine_.finish(plan.operations, options_.plan);
  plan.notices = rename_hints(changes);
  plan.script = engine_.script(plan.operations, options_.plan);
  return plan;
}

Plan Comparison::plan(Direction direction) const {
  const bool up = direction == Direction::up;
  Plan plan =
      up ? plan_between(from_, to_, renames_) : plan_between(to_, from_, reversed(renames_));
  if (!up) {
    plan.notices.clear();  // The hints would be the wrong way round for --rename.
  }
  append(plan.notices, scope_.notices);
  plan.unmanaged = scope_.unmanaged;
  compare_unmodelled(engine_, up ? from_ : to_, up ? to_ : from_, options_.filter, plan);
  return plan;
}

void Comparison::verify(Scratch& scratch) const {
  scratch.reset();
  Snapshot empty = scratch.read();
  // Owners are set whether or not they are compared: privileges depend on them.
  const PlanOptions faithful{.owners = true};
  const std::string setup = engine_.script(emit(Changes(engine_, empty, from_, faithful)), {});
  require_arrival(scratch, "the copy of the first state", {.script = setup}, from_);
  require_arrival(scratch, "the plan", plan(Direction::up), to_);
  require_arrival(scratch, "the reverse plan", plan(Direction::down), from_);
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
