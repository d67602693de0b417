#include "rows/row_counts.h"

#include "sql/connection.h"

namespace lockstep::inline rows {
namespace {

uint64_t rows_of(Snapshots& snapshots, Side side) {
  Select select = snapshots.plan().select(side);
  if (Connection* const connection = snapshots.source(side).sql()) {
    return count_rows(*connection, select);
  }
  uint64_t rows = 0;
  select.columns.resize(snapshots.tables()[side].is_untyped ? select.columns.size() : 1);
  snapshots.source(side).read(select, [&](Row) { ++rows; });
  return rows;
}

}  // namespace

void compare_counts(Snapshots& snapshots, TableResult& result) {
  snapshots.on_both([&](Side side) { result.totals[side].rows = rows_of(snapshots, side); });
  result.partial = true;
  result.notices.push_back(
      {kCountsOnly, "the rows were only counted, so equal counts may hide any difference"});
  result.verdict =
      result.totals[source_side] == result.totals[target_side] && !snapshots.plan().loses_columns
          ? Verdict::match
          : Verdict::mismatch;
}

}  // namespace lockstep::inline rows
