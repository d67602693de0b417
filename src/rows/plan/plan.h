#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rows/options.h"
#include "source/side_plan.h"
#include "value/tolerance.h"

namespace lockstep::inline rows {

struct PlannedColumn {
  Both<const Column*> columns{};
  Both<Form> forms;           // Of identity for a key column, and of value for any other.
  Both<Slack> proof_slack{};  // What the row hash overlooks in a key column.
  std::optional<Tolerance> tolerance;
  bool sensitive = false;

  const std::string& name() const { return columns[source_side]->name; }

  // Reports show values as they were read, but for geometry, which nobody can read in hex.
  Both<Value> shown(const Both<Value>& raw, const Both<Value>& canonical) const {
    return forms[source_side].family == Family::geometry ? canonical : raw;
  }
};

// What is compared and how, decided before any row is read. It points into the two tables.
struct Plan {
  Both<const Table*> tables{};
  std::vector<PlannedColumn> columns;  // The key's come first. Rows are read in this order.
  size_t key_size = 0;                 // Zero compares the rows as multisets.
  KeyIdentity key_identity = KeyIdentity::exact;

  // An index rules out two rows with one raw key.
  Both<bool> key_is_enforced{};

  // A source column has no partner, and so the tables cannot match.
  bool loses_columns = false;

  bool reports_duplicates = false;
  std::vector<Notice> notices;
  std::vector<std::string> unused_fields;

  SidePlan of(Side side) const;
  Select select(Side side) const { return of(side).select(*tables[side]); }
  std::vector<const Column*> key(Side side) const;
  std::vector<std::string> key_names() const;
};

Plan make_plan(const Both<Table>& tables, const CompareOptions& options);

// The same for tables as their sources described them: untyped columns first get their types.
Plan fit_and_plan(Both<Table>& tables, const CompareOptions& options, bool with_values);

}  // namespace lockstep::inline rows
