#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "source/table.h"
#include "value/value.h"

namespace lockstep::inline sql {

enum class Write { remove, update, insert };

// A foreign key that refers to the table's rows, or stands for those that may and cannot be seen.
struct Reference {
  TableName child;
  std::vector<std::string> child_columns;
  std::vector<std::string> parent_columns;

  // A condition on a row of the table: that no child refers to it, by the engine's own rule.
  std::string is_unreferenced;
  std::string obstacle;  // Why there is no such condition.

  bool may_act_on_update = true;  // False where it is known only to refuse one.
};

// Where the application's inserts get a column's value from. An explicit value does not move it.
struct Sequence {
  std::string column;
  std::string name;
  std::optional<int64_t> next;  // The first value that it may yet give. Unset if that is not told.
  bool ascends = true;
  std::string remedy;  // SQL that moves it past the column's values.
};

// For each value, what reading the column would give once the value is written to it, packed.
// Nothing where the engine would refuse the value, or make up another.
using StoredValues = std::vector<std::optional<std::string>>;

// What it takes, beyond the dialect, to write correct rows into one table.
struct RepairTarget {
  // Begins a transaction, with the settings that literals and guards depend on.
  std::vector<std::string> opening;
  // Lets all that would otherwise wait for the commit happen, so that it can be read back.
  std::vector<std::string> closing;

  std::string conflict_option;  // Stands after INSERT and UPDATE.
  std::string insert_option;    // Stands before VALUES.

  // A condition that a column holds exactly this value, which is not NULL. Empty where the
  // dialect's exact condition serves; some types have no `=`, and some a loose one.
  std::function<std::string(const Column&, const Value&)> guard;

  // Writes nothing. Valid only within the snapshot in which the target was described.
  std::function<StoredValues(const Column&, std::span<const Value>)> rehearse;

  // The same statement without control characters, for a name that has some. Null if the engine
  // cannot spell that.
  std::function<std::string(const std::string&)> escape_statement;

  // Why a kind of statement could touch other rows, or cannot be run at all.
  std::map<Write, std::string> obstacles;
  std::vector<Reference> references;
  std::vector<Sequence> sequences;
  std::vector<std::string> self_updating;  // Columns that any UPDATE changes unless it sets them.
  std::vector<std::string> insert_only;    // Columns that no UPDATE may set.
  // Columns that choose a row's partition. A row that moves is deleted from the old one.
  std::vector<std::string> partition_key;
  bool has_before_triggers = false;  // Which can set any column of a row that is written.
  bool is_replica = false;
};

inline constexpr std::string_view kChildAlias = "lockstep_child";

// For Reference::is_unreferenced. `matches` compare kChildAlias, a row of `children`, with the row.
std::string no_child_exists(std::string_view children, const std::vector<std::string>& matches);

}  // namespace lockstep::inline sql
