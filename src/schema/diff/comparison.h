#pragma once

#include <string>
#include <vector>

#include "schema/diff/scope.h"
#include "schema/engine.h"

namespace lockstep::schema {

struct CompareOptions {
  PlanOptions plan;
  Filter filter;
  std::vector<std::string> renames;  // As the user typed them.
};

struct UnmodelledFinding {
  enum class Status { same, different, only_in_from, only_in_to, rejected };

  std::string kind;
  std::string object;
  Status status;
  std::string reason;  // Why the server rejects what models declare.
};

std::string_view to_string(UnmodelledFinding::Status status);

// What it takes to get from one state to the other.
struct Plan {
  std::string engine;
  std::string target_engine;  // Only across engines, where operations are findings without SQL.
  std::vector<Operation> operations;
  std::string script;
  std::vector<UnmodelledFinding> unmodelled;
  std::vector<Unmanaged> unmanaged;
  std::vector<Unmanaged> undropped;  // What --no-drops leaves in place.
  std::vector<Notice> notices;
  bool verified = false;

  Verdict verdict() const;
};

// Makes scratch hold the state, as far as it is modelled.
void build(const Engine& engine, const Snapshot& state, Scratch& scratch);

enum class Direction { up, down };

// Two states of one engine, ready to be planned either way. It changes the snapshots, which must
// outlive it, so that they agree on all that is not compared.
class Comparison {
 public:
  Comparison(Snapshot& from, Snapshot& to, CompareOptions options);

  const Engine& engine() const { return engine_; }

  Plan plan(Direction direction) const;

  // Builds the first state on scratch, runs the plan and then its reverse, and throws VERIFY_FAILED
  // unless each arrives. A difference in what is not modelled counts too.
  void verify(Scratch& scratch) const;

 private:
  Plan full_plan(Direction direction) const;
  Plan plan_between(const Snapshot& from, const Snapshot& to,
                    const std::vector<Rename>& renames) const;
  void require_arrival(Scratch& scratch, const std::string& name, const Plan& plan,
                       const Snapshot& wanted) const;

  const Engine& engine_;
  Snapshot& from_;
  Snapshot& to_;
  CompareOptions options_;
  std::vector<Rename> renames_;
  Scope scope_;
};

}  // namespace lockstep::schema
