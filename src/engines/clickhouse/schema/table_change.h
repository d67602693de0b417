#pragma once

#include "engines/clickhouse/schema/differences.h"

namespace lockstep::schema::clickhouse {

// One table in both states.
struct TableChange {
  TableChange(Relation from_table, Relation to_table, const Sides& sides);

  bool differs(Attribute attribute) const { return before[attribute] != after[attribute]; }
  bool changes(const std::string& column, Attribute attribute) const;

  // The parts of one kind that only that state has.
  std::vector<const Part*> added(std::string_view kind) const;
  std::vector<const Part*> dropped(std::string_view kind) const;

  // The new columns that the sort key gains, if ALTER can append them to it.
  Names appended_key_columns() const;

  // What ALTER cannot do, for people. Empty if it can do all.
  std::string obstacle() const;

  Relation from;
  Relation to;
  Spec before;  // Canonical.
  Spec after;
  std::map<std::string, Attributes>
      columns;  // The attributes that change, of each column that does.
  SettingChanges settings;
};

// Whether its TTL does more than move or recompress rows.
bool deletes_rows(const Spec& canonical_table);

// Whether a surviving column that is not stored reads differently in the new table: this one, or
// an ALIAS that uses it.
bool loses_readings(const Part& from, const Part& to, const TableChange& change);

// Whether rows that the old table kept apart may be merged or expire in the new one.
bool loses_rows(const TableChange& change);

// The operations of one table, in their order. The server checks the whole definition after each
// ALTER, so the parts of a table cannot be planned one by one.
struct TablePlan {
  std::vector<Operation> early;  // What dependent views may need.
  std::vector<Operation> late;   // What they must have let go of.
};

// table_plan.cpp. With `online`, indexes and projections are built without waiting.
TablePlan plan_table(const TableChange& change, bool online);

// rebuild.cpp. `sources` maps a column of the new table to its other name in the old one.
Operation rebuild(const TableChange& change, const std::string& why,
                  const std::map<std::string, std::string>& sources = {});
std::string rebuild_name(const std::string& table);

}  // namespace lockstep::schema::clickhouse
