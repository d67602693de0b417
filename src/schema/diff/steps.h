#pragma once

#include <fmt/format.h>

#include <deque>
#include <map>
#include <set>
#include <string>

#include "schema/diff/changes.h"

namespace lockstep::schema {

// Steps are ordered by events: a step runs after every other step that signals an event it waits
// for. Handlers may make up events of their own beside these.
std::string ready(std::string_view id);     // The object is as the new state has it.
std::string released(std::string_view id);  // Nothing of the old state uses the object any more.
std::string freed(std::string_view name);   // The id or claim is no longer taken.

// An operation and its place. One without SQL only orders others, unless it shares their statement.
struct Step {
  Operation operation;

  // Steps run in the order of phase, rank and emission, each pulling ahead those it waits for.
  int phase = 0;
  std::string rank;
  std::set<std::string> signals;
  std::set<std::string> waits;
  bool shares_statement = false;

  template <typename... Args>
  Step& sql(fmt::format_string<Args...> text, Args&&... args) {
    operation.sql.push_back(fmt::format(text, std::forward<Args>(args)...));
    return *this;
  }
  Step& shows(std::string from, std::string to);
  Step& risks(const std::set<Hazard>& hazards);
  Step& takes_away();
  Step& outside_transaction();
  Step& signal(std::string event);
  Step& wait_for(std::string event);
};

// Collects what handlers emit, and links each step by the role that it plays for its object.
class Steps {
 public:
  explicit Steps(const Changes& changes) : changes_(changes) {}

  const Changes& changes() const { return changes_; }

  // These two cover the object's folded children too.
  Step& create(const Object& to, std::string type, int phase);
  Step& drop(const Object& from, std::string type, int phase);

  // Changes the object in place, after any earlier such step for it. If it is reshaped, that is
  // also after its old dependents are dropped.
  Step& alter(const Object& from, const Object& to, std::string type, int phase);

  // Runs once the object is ready. Nothing waits for it.
  Step& follow(const Object& to, std::string type, int phase);

  // Linked to nothing.
  Step& add(const Object& object, std::string type, int phase);

  // Puts `step` after those that were queued for the same object before it.
  Step& queue(const Object& object, Step& step);

  const std::deque<Step>& all() const { return steps_; }

  std::set<std::string> parents_to_alter;  // For the sake of their parts.

 private:
  Links::Objects covered_by(const Object& object, Side side) const;

  const Changes& changes_;
  std::deque<Step> steps_;
  std::map<std::string, int> queued_;
};

// The operations of `steps`, in order. Throws DEPENDENCY_CYCLE.
std::vector<Operation> order(const std::deque<Step>& steps);

// The ordered operations that carry out `changes`.
std::vector<Operation> emit(const Changes& changes);

}  // namespace lockstep::schema
