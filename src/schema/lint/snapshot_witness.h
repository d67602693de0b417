#pragma once

#include <map>
#include <optional>
#include <set>
#include "schema/engine.h"
#include "schema/lint/sweeps.h"
#include "schema/lint/witness.h"
#include "sql/lexer.h"

namespace lockstep::schema::lint {

// For engines whose catalogs know objects only by name. It reads the schema after each statement,
// and follows tables through renames and copies by the statement's text.
class SnapshotWitness : public Witness {
 public:
  SnapshotWitness(const Engine& engine, Scratch& scratch, const LexicalRules& rules)
      : engine_(engine), scratch_(scratch), rules_(rules) {}

  void start_migration() override;
  Findings run(const SqlFile& statement) override;
  bool has(const std::string& name) override;

 protected:
  // Runs the statement, and returns its locks and rewrites. `table` is the name of the old table
  // that it alters or indexes, or empty.
  virtual Findings execute(const SqlFile& statement, Span tokens, const std::string& table) = 0;

  bool is_old(const std::string& table) const { return find_old(table) != nullptr; }

 private:
  struct OldTable {
    std::string name;  // When the migration began.
    across::TableOutline outline;
    std::string copy;                         // The table that its rows were copied to.
    std::vector<std::string> copied_columns;  // None if the INSERT did not list them.
  };

  const OldTable* find_old(const std::string& name) const;
  std::vector<Sweep> sweeps_of(const SqlFile& statement, Span tokens) const;
  void note_copy(Span tokens);
  void follow_renames(Span tokens, Findings& findings);
  void judge_clauses(Span tokens, const OldTable& table, Findings& findings) const;
  void judge_changes(const Snapshot& before, Span tokens, Findings& findings);
  void judge_drop(const OldTable& table, Findings& findings) const;
  void judge_table(const std::string& name, const Snapshot& before, bool renames_columns,
                   Findings& findings);

  const Engine& engine_;
  Scratch& scratch_;
  const LexicalRules& rules_;
  std::optional<Snapshot> state_;
  std::map<std::string, OldTable> old_tables_;  // By their present names.
  std::set<std::string> old_ids_;
};

}  // namespace lockstep::schema::lint
