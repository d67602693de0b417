#pragma once

#include <span>
#include <string>
#include <vector>

#include <optional>
#include "config/contract.h"
#include "config/migrations.h"
#include "schema/lint/finding.h"
#include "schema/migrate/migration.h"
#include "schema/states/state.h"

namespace lockstep::inline app {

// What the command line says; it overrules the file.
struct MigrateOptions {
  std::string contract = kContractFile;
  std::vector<std::string> databases;  // Empty for all.
  schema::StateOptions states;
};

// One database of the mapping file, with its migrations read. Variables are resolved on use, so
// that make and check need no access to the database itself.
class MigrationTarget {
 public:
  using Migrations = std::span<const schema::migrate::Migration>;

  // The contract and the entry must outlive it.
  MigrationTarget(const Contract& contract, const MigratedDatabase& entry,
                  schema::StateOptions states);

  const schema::migrate::Driver& driver() const { return driver_; }
  const std::vector<schema::migrate::Migration>& migrations() const { return migrations_; }
  const std::string& folder() const { return folder_; }
  std::string checkpoint() const;
  void require_migrations() const;
  // Throws if a default schema is asked for, and the migrations would change another.
  void require_portable() const;
  const SessionOptions& session() const { return states_.session; }
  int64_t lint_from() const { return entry_.lint_from; }
  Location location() const;

  // The STATE that the migrations should arrive at.
  std::string wanted_state() const;

  schema::StateOptions state_options() const;
  schema::CompareOptions compare_options(schema::CompareOptions given) const;

  // The server that scratch should be like: the last checkpoint's, so that a replay on another
  // machine reads the same. Without a checkpoint, the database's own search path counts, if
  // it can be reached.
  std::optional<schema::Snapshot> likeness() const;

  // Runs `base` on scratch, and then lints `linted`.
  schema::lint::Report lint(const std::vector<const schema::migrate::Migration*>& base,
                            const std::vector<const schema::migrate::Migration*>& linted) const;

  // Runs the migrations on scratch, in the likeness of `peer` if that is not null.
  schema::Snapshot replay(Migrations migrations, const schema::Snapshot* peer,
                          std::vector<Notice>& notices) const;

 private:
  std::string path_of(const std::string& written) const;
  const schema::Engine& find_engine() const;

  const Contract& contract_;
  const MigratedDatabase& entry_;
  schema::StateOptions states_;
  std::string folder_;
  const schema::Engine& engine_;
  const schema::migrate::Driver& driver_;
  std::vector<schema::migrate::Migration> migrations_;
};

// The entries that the options choose. Throws if the file has none, or lacks one.
std::vector<MigratedDatabase> choose_databases(const Contract& contract,
                                               const MigrateOptions& options);

}  // namespace lockstep::inline app
