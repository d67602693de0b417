#include "rows/repair/planning.h"

#include <algorithm>

#include "rows/recheck/rechecked_row.h"
#include "rows/recheck/row_finder.h"
#include "rows/repair/rehearsal.h"
#include "rows/repair/row_reading.h"
#include "rows/row_comparer.h"
#include "value/packing.h"

namespace lockstep::inline rows {
namespace {

class Planner {
 public:
  Planner(Snapshots& snapshots, TableRepair& repair)
      : snapshots_(snapshots), repair_(repair), comparer_(repair.plan) {}

  void add(const RecheckedRow& rechecked) {
    const auto kind = rechecked.kind();
    if (rechecked.agrees(comparer_)) {
      ++repair_.converged;
      return;
    }
    RowRepair row{.key = rechecked.earlier.key};
    if (rechecked.earlier.unsettled) {
      row.withheld = "they were still changing during the run";
    } else if (kind == DifferenceKind::duplicate_key) {
      row.withheld = "a side has several rows under their key";
    } else if (kind != rechecked.earlier.kind) {
      row.withheld = "they differ in another way than they did in the run";
    } else if (kind == DifferenceKind::changed) {
      plan_update(row);
    } else {
      plan_presence(rechecked.earlier, row);
    }
    if (row.is_pending()) {
      row.rows = {pack(rechecked.rows[source_side]), pack(rechecked.rows[target_side])};
    }
    repair_.rows.push_back(std::move(row));
  }

  // Before a row is inserted or deleted for being absent from a side, that side is searched whole:
  // it may hold the row outside its filter, or under a spelling that no lookup tried.
  void confirm_absence(Side side) {
    const bool may_hide_rows = !snapshots_.tables()[side].relation.filter.empty() ||
                               repair_.plan.key_identity == KeyIdentity::trim_whitespace;
    if (absent_[side].empty() || !may_hide_rows) {
      return;
    }
    snapshots_.lift_filter(side);
    const std::vector<bool> present = find_presence(snapshots_, side, absent_[side]);
    for (size_t i = 0; i < present.size(); ++i) {
      if (RowRepair& row = repair_.rows[places_of_absent_[side][i]]; present[i]) {
        row = {.key = row.key,
               .withheld = fmt::format(
                   "the {} has them outside its filter, or under another spelling of their key",
                   to_string(side))};
      }
    }
  }

 private:
  void plan_update(RowRepair& row) const {
    for (const RowComparer::Change& change : comparer_.changes()) {
      if (!repair_.column(change.column).generated &&
          repair_.column(change.column).expression.empty()) {
        row.columns.push_back(change.column);
      }
    }
    if (row.columns.empty()) {
      row.withheld =
          "they differ only in columns that the target computes, or that have an expression";
    }
  }

  void plan_presence(const Difference& earlier, RowRepair& row) {
    const Side lacking = earlier.kind == only_in(source_side) ? target_side : source_side;
    row.write = lacking == target_side ? Write::insert : Write::remove;
    for (size_t i = 0; row.write == Write::insert && i < repair_.plan.columns.size(); ++i) {
      if (!repair_.column(i).generated) {
        row.columns.push_back(i);
      }
    }
    absent_[lacking].push_back(earlier);
    places_of_absent_[lacking].push_back(repair_.rows.size());
  }

  Snapshots& snapshots_;
  TableRepair& repair_;
  RowComparer comparer_;
  Both<std::vector<Difference>> absent_;
  Both<std::vector<size_t>> places_of_absent_;
};

// Why the engine would refuse the statement, and with it the whole repair.
std::string refusal_of(const TableRepair& repair, const RowRepair& row) {
  for (const size_t i : row.columns) {
    const std::string& name = repair.column(i).name;
    if (!repair.column(i).expression.empty()) {
      return fmt::format("the target's '{}' has an expression, so nothing tells what to insert",
                         name);
    }
    if (row.write == Write::update && std::ranges::count(repair.target.insert_only, name) > 0) {
      return fmt::format("they differ in '{}', an identity that takes no UPDATE", name);
    }
  }
  const bool takes_defaults = row.write == Write::insert && !repair.target.has_before_triggers &&
                              repair.plan.columns.size() < repair.table().columns.size();
  for (const Column& column : repair.table().columns) {
    if (takes_defaults && !column.nullable && !column.has_default && !column.generated &&
        !repair.places_of({column.name})) {
      return fmt::format("'{}' is not compared, and has no default for an insert", column.name);
    }
  }
  return "";
}

// Why no statement for this row could be proved to leave other rows alone.
std::string obstacle_to(const TableRepair& repair, const RowRepair& row) {
  if (const auto found = repair.target.obstacles.find(row.write);
      found != repair.target.obstacles.end()) {
    return found->second;
  }
  for (const Reference& reference : repair.target.references) {
    if (!reference.obstacle.empty() && repair.endangers(row, reference)) {
      return reference.obstacle;
    }
  }
  return refusal_of(repair, row);
}

void find_referrers(Connection& target, TableRepair& repair) {
  const Reader read = [&](const Select& select, const RowHandler& handler) {
    target.read(select, handler);
  };
  for (size_t index = 0; index < repair.target.references.size(); ++index) {
    const Reference& reference = repair.target.references[index];
    std::vector<RowRepair*> rows;
    for (RowRepair& row : repair.rows) {
      if (row.is_pending() && repair.endangers(row, reference)) {
        rows.push_back(&row);
      }
    }
    read_target_rows(repair, rows, "NOT (" + reference.is_unreferenced + ')', read,
                     [&](size_t place, Row) { rows[place]->referrers.push_back(index); });
  }
}

}  // namespace

TableRepair plan_repair(Snapshots& snapshots, const CompareOptions& options,
                        const DifferenceSource& open, bool allow_delete) {
  if (!snapshots.tables()[target_side].relation.query.empty()) {
    throw make_error("REPAIR_UNSUPPORTED", "the target is a query, which cannot be written to");
  }
  if (snapshots.source(target_side).sql() == nullptr) {
    throw repair_unsupported_error();
  }
  Connection& target = snapshots.sql(target_side);
  TableRepair repair{.tables = std::make_unique<const Both<Table>>(snapshots.tables())};
  repair.plan = make_plan(*repair.tables, options);
  repair.target = target.repair_target(repair.table());
  repair.dialect = &target.dialect();

  Planner planner(snapshots, repair);
  look_again(snapshots, open, [&](const RecheckedRow& rechecked) { planner.add(rechecked); });
  for (const Side side : kSides) {
    planner.confirm_absence(side);
  }
  if (!allow_delete) {
    repair.kept =
        std::erase_if(repair.rows, [](const RowRepair& row) { return row.write == Write::remove; });
  }
  for (RowRepair& row : repair.rows) {
    if (row.is_pending()) {
      row.withheld = obstacle_to(repair, row);
    }
  }
  rehearse(repair);
  repair.target.rehearse = nullptr;
  find_referrers(target, repair);
  return repair;
}

}  // namespace lockstep::inline rows
