#include "rows/repair/applying.h"

#include <algorithm>
#include <unordered_set>

#include "base/quantities.h"
#include "rows/repair/foreign_keys.h"
#include "rows/repair/ordering.h"
#include "rows/repair/row_reading.h"
#include "rows/row_comparer.h"
#include "value/packing.h"

namespace lockstep::inline rows {
namespace {

// Starting again is rare, and costs the server less than a savepoint for each row would: past 64 of
// them, every other session of a PostgreSQL server slows down.
constexpr int kMostAttempts = 5;

using RowSet = std::unordered_set<const RowRepair*>;

// Returns the rows whose statements say that they changed nothing.
RowSet write_rows(Writer& writer, const std::vector<RowRepair*>& rows) {
  RowSet unchanged;
  for (const RowRepair* row : rows) {
    const uint64_t count = writer.execute(row->sql);
    if (count > 1) {
      throw make_error("DUPLICATE_KEYS", "a statement for one key met {}", count_of(count, "row"));
    }
    if (count == 0) {
      unchanged.insert(row);
    }
  }
  return unchanged;
}

// What the target holds under one key after the writes.
struct ReadBack {
  int copies = 0;
  bool is_as_before = false;
  std::optional<size_t> wrong_column;
};

std::vector<ReadBack> read_back(Writer& writer, const TableRepair& table,
                                const std::vector<RowRepair*>& rows) {
  std::vector<ReadBack> found(rows.size());
  RowComparer comparer(table.plan);
  read_target_rows(
      table, rows, "",
      [&](const Select& select, const RowHandler& handler) { writer.read(select, handler); },
      [&](size_t place, Row target) {
        const std::vector<Value> source = unpack(rows[place]->rows[source_side]);
        ++found[place].copies;
        found[place].is_as_before = pack(target) == rows[place]->rows[target_side];
        if (!source.empty() &&
            comparer.compare({source, target}) == RowComparer::Outcome::changed) {
          found[place].wrong_column = comparer.changes().front().column;
        }
      });
  return found;
}

// Empty if the row is now as the source has it.
std::string fault_of(const TableRepair& table, const RowRepair& row, const ReadBack& found,
                     bool changed_nothing) {
  const bool is_right = row.write == Write::remove ? found.copies == 0 && !changed_nothing
                                                   : found.copies == 1 && !found.wrong_column;
  if (is_right) {
    return "";
  }
  if (changed_nothing && found.is_as_before && !row.referrers.empty()) {
    return still_referred_to(table.target.references[row.referrers.front()].child);
  }
  if (changed_nothing) {
    return "their statements met no row: another session got there first, or a trigger stopped "
           "them";
  }
  if (found.copies == 1 && found.wrong_column) {
    return fmt::format(
        "'{}' read back as another value than the source's (if a trigger sets it, exclude it)",
        table.column(*found.wrong_column).name);
  }
  return "they did not read back under their own key and within the target's filter";
}

// Withholds the rows that are not right. Returns whether the transaction may still be committed:
// whether each of those is as it was before.
bool check_rows(Writer& writer, TableRepair& table, const RowSet& unchanged) {
  std::vector<RowRepair*> rows;
  for (RowRepair& row : table.rows) {
    if (row.is_pending()) {
      rows.push_back(&row);
    }
  }
  const std::vector<ReadBack> found = read_back(writer, table, rows);
  bool is_harmless = true;
  for (size_t i = 0; i < rows.size(); ++i) {
    const bool changed_nothing = unchanged.contains(rows[i]);
    rows[i]->withheld = fault_of(table, *rows[i], found[i], changed_nothing);
    is_harmless &= rows[i]->is_pending() || (changed_nothing && found[i].is_as_before);
  }
  return is_harmless;
}

}  // namespace

void apply_repairs(Writer& writer, std::span<TableRepair> tables) {
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    const std::vector<RowRepair*> rows = order_repairs(tables);
    if (rows.empty()) {
      return;
    }
    const RepairTarget& target = tables.front().target;
    writer.begin(target.opening);
    const RowSet unchanged = write_rows(writer, rows);
    for (const std::string& statement : target.closing) {
      writer.execute(statement);
    }
    bool is_harmless = true;
    for (TableRepair& table : tables) {
      is_harmless &= check_rows(writer, table, unchanged);
    }
    writer.execute(is_harmless ? "COMMIT" : "ROLLBACK");
    if (is_harmless) {
      return;
    }
    withhold_for_foreign_keys(tables);
  }
  throw make_error("REPAIR_UNSUPPORTED",
                   "in each of {} attempts, more rows read back otherwise than they were written; "
                   "stop other writers, and look at the target's triggers",
                   kMostAttempts);
}

}  // namespace lockstep::inline rows
