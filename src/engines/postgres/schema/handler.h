#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/text.h"
#include "engines/postgres/schema/names.h"
#include "engines/postgres/schema/privileges.h"
#include "schema/diff/steps.h"

namespace lockstep::schema::postgres {

// The order of a plan, as far as dependencies leave it open.
enum Phase {
  kAddLabels,  // A new enum label must be committed before anything uses it.
  kOnlineAhead,
  kSaveRows,
  kDetach,
  kDropDependents,
  kSchemas,
  kExtensions,
  kTypes,
  kRoutines,
  kTables,
  kColumns,  // After new tables, which the function of a default may read.
  kDropTables,
  kAttach,
  kRestoreRows,
  kIndexes,
  kForeignKeys,
  kViews,
  kTriggers,
  kDropTypes,
  kRefresh,
  kSetDefaultPrivileges,  // Last in the transaction, so that they affect nothing in the plan.
  kOnlineBuilds,
  kOnlineKeys,
  kOnlineCleanup,
};

inline constexpr std::string_view kComment = "comment";
inline constexpr std::string_view kDefinition = "definition";
inline constexpr std::string_view kOptions = "options";
inline constexpr std::string_view kPrivileges = "privileges";

// Marks an object that --offline has left in the author's words.
inline constexpr std::string_view kUnproven = "unproven";

bool has(const std::vector<std::string>& names, std::string_view name);

// What tells one kind from another, short of behaviour.
struct Traits {
  std::string_view kind;
  std::string_view keyword;  // As in DROP and COMMENT ON.
  Phase phase = kTables;
  Phase drop_phase = kDropDependents;
  Securable securable = Securable::none;
  bool declarable = true;  // By models.
  bool is_property = false;

  Attributes expressions;  // Compared by canonical_sql.
  Attributes uncompared;   // There only to write SQL.
  Attributes alterable;    // If only these differ, `modify` is enough.
  Attributes unmanaged;    // By models, beside privileges.
};

// What PostgreSQL's kinds share. Comments, owners and privileges are all handled here.
class Handler : public schema::Handler {
 public:
  explicit Handler(Traits traits) : traits_(std::move(traits)) {}

  const Traits& traits() const { return traits_; }

  // The query for all objects of the kind; catalog.h has its contract.
  virtual std::string extract(int version) const = 0;

  // Finishes an object that the query gave, where SQL is a poor tool for that.
  virtual void tidy(Object& /*object*/, int /*version*/) const {}

  // The object as DROP, ALTER and COMMENT ON name it: "TRIGGER audit ON public.users".
  virtual std::string reference(const Object& object) const;

  // The object as GRANT names it.
  virtual Privileges::Target grant_target(const Object& object) const;

  Spec canonicalize(const Object& object, const Snapshot& state) const override;
  ChangeAction diff(const Object& from, const Object& to, const Changes& changes) const final;
  ChangeAction react(const Object& from, const Object& cause,
                     const Changes& changes) const override;
  bool is_folded(const Object& object, Side side, const Changes& changes) const override;
  void complete(const Object& to, Steps& steps) const final;
  void alter(const Object& from, const Object& to, Steps& steps) const final;
  void drop(const Object& from, Steps& steps) const override;
  std::string keeper(const Object& object, const Snapshot& state) const override;
  Undeclared undeclared(const Object& object, const Snapshot& state,
                        const Snapshot& models) const override;
  Attributes unmanaged_attributes() const override;
  bool is_property() const override { return traits_.is_property; }

 protected:
  // The action of an object that differs in `changed`: attributes that are not simply alterable.
  virtual ChangeAction decide(const Object& /*from*/, const Object& /*to*/,
                              const Attributes& /*changed*/, const Changes& /*changes*/) const {
    return ChangeAction::rebuilt;
  }

  // Emits the changes in place.
  virtual void modify(const Object& /*from*/, const Object& /*to*/, Steps& /*steps*/) const {}

  // Emits what a new object needs beyond the statement that created it.
  virtual void furnish(const Object& /*to*/, Steps& /*steps*/) const {}

  // Steps of the kind's usual type and phase.
  Step& create_step(const Object& to, Steps& steps) const;
  Step& drop_step(const Object& from, Steps& steps) const;

 private:
  Traits traits_;
};

// Each file in handlers/ adds its kinds, parents before their parts.
using Handlers = std::vector<std::unique_ptr<Handler>>;
void add_schema_handlers(Handlers& all);
void add_type_handlers(Handlers& all);
void add_routine_handlers(Handlers& all);
void add_table_handler(Handlers& all);
void add_column_handler(Handlers& all);
void add_link_handlers(Handlers& all);
void add_default_handlers(Handlers& all);
void add_sequence_handlers(Handlers& all);
void add_view_handlers(Handlers& all);
void add_constraint_handlers(Handlers& all);
void add_index_handler(Handlers& all);
void add_trigger_handlers(Handlers& all);
void add_operator_handlers(Handlers& all);
void add_text_search_handlers(Handlers& all);
void add_publication_handlers(Handlers& all);

const Handlers& handlers();

// The major version of the server that a state was read from.
int version_of(const Snapshot& state);

// Relations share one namespace with types, indexes and sequences, as far as plans care.
std::string relation_claim(std::string_view name);

// Whether a part of a table, view or domain uses another relation that comes (Side::to) or goes
// (Side::from). Folding such a part into its parent's statement could close a cycle.
bool is_entangled(const Object& part, Side side, const Changes& changes);

// Hazards apply only where there can be rows: `hazards`, or none if the plan creates the table.
std::set<Hazard> on_rows(std::string_view table_id, const Changes& changes,
                         std::set<Hazard> hazards);

// Throws OFFLINE_UNPROVEN if the object is in the author's words.
void require_proven(const Object& object);

// `text`, or `absent` if it is empty.
std::string or_else(const std::string& text, std::string_view absent);

}  // namespace lockstep::schema::postgres
