#include "rows/table_repair.h"

#include <algorithm>

#include "base/text.h"
#include "engines/keyed_lookup.h"
#include "engines/stray_bytes.h"
#include "rows/native_value.h"
#include "rows/row_comparer.h"
#include "rows/row_finder.h"
#include "rows/sighting.h"

namespace lockstep {
namespace {

class StatementWriter {
 public:
  StatementWriter(Snapshots& snapshots, TableRepair& repair)
      : plan_(snapshots.plan()),
        dialect_(snapshots.connection(target_side).dialect()),
        table_(dialect_.table_name(repair.table)),
        comparer_(plan_),
        repair_(repair) {
    for (size_t i = 0; i < plan_.columns.size(); ++i) {
      converters_.emplace_back(plan_.columns[i], i < plan_.key_size);
    }
  }

  void add(const Sighting& sighting) {
    const auto kind = sighting.kind();
    const bool agrees = kind == DifferenceKind::changed
                            ? comparer_.compare(sighting.rows) != RowComparer::Outcome::changed
                            : !kind && sighting.is_conclusive;
    if (agrees) {
      ++repair_.converged;
    } else if (kind != sighting.earlier.kind || sighting.earlier.unsettled) {
      ++repair_.unsure;
    } else if (!can_write(sighting.rows[source_side])) {
      ++repair_.unwritable;
    } else if (kind == DifferenceKind::changed) {
      add_update(sighting.rows);
    } else if (kind == DifferenceKind::missing_in_target) {
      keys_[target_side].push_back(sighting.earlier);
      add_insert(sighting.rows[source_side]);
    } else {
      add_delete(sighting.earlier, sighting.rows[target_side]);
    }
  }

  // Of the inserts for the target, and of the deletes for the source: the keys that it lacks.
  const std::vector<Difference>& keys_absent_from(Side side) const { return keys_[side]; }

 private:
  const Column& column(size_t index) {
    repair_.writes_sensitive |= plan_.columns[index].sensitive;
    return *plan_.columns[index].columns[target_side];
  }

  // Stray bytes mean nothing outside their own character set, and not every engine's text can hold
  // NUL or what is not UTF-8.
  bool can_write(Row source) {
    const Column any_text{.type = {.kind = Kind::text}};
    for (size_t i = 0; i < source.size(); ++i) {
      const Both<const Column*>& columns = plan_.columns[i].columns;
      if (has_stray_bytes(*columns[source_side], source[i]) &&
          !stray_hex(*columns[target_side], source[i])) {
        return false;
      }
      if (source[i].tag == Tag::text && !dialect_.accepts(any_text, converters_[i](source[i]))) {
        return false;
      }
    }
    return true;
  }

  std::string new_value(size_t index, Row source) {
    const Value value = converters_[index](source[index]);
    return value.is_null() ? "NULL" : dialect_.literal(column(index), value);
  }

  std::string still_holds(size_t index, Row target) {
    const std::string special =
        target[index].is_null() ? "" : repair_.target.guard(column(index), target[index]);
    return special.empty() ? exact_condition(dialect_, {&column(index)}, target.subspan(index, 1))
                           : special;
  }

  // The key may be unique only among the rows that the filter selects.
  std::vector<std::string> only_row(Row target) const {
    std::vector<std::string> conditions{exact_condition(dialect_, plan_.key(target_side), target)};
    if (const std::string& filter = plan_.tables[target_side]->relation.filter; !filter.empty()) {
      conditions.push_back(parenthesized(filter));
    }
    return conditions;
  }

  void add_update(const Both<Row>& rows) {
    std::vector<std::string> assignments;
    std::vector<std::string> conditions = only_row(rows[target_side]);
    std::vector<std::string> to_hold_still = repair_.target.self_updating;
    for (const RowComparer::Change& change : comparer_.changes()) {
      if (const Column& changed = column(change.column); !changed.generated) {
        assignments.push_back(dialect_.quote_name(changed.name) + " = " +
                              new_value(change.column, rows[source_side]));
        conditions.push_back(still_holds(change.column, rows[target_side]));
        std::erase(to_hold_still, changed.name);
      }
    }
    if (assignments.empty()) {
      ++repair_.unsure;
      return;
    }
    for (const std::string& name : to_hold_still) {
      assignments.push_back(fmt::format("{0} = {0}", dialect_.quote_name(name)));
    }
    repair_.updates.push_back(fmt::format("UPDATE {} SET {} WHERE {}", table_,
                                          join(assignments, ", "), join(conditions, " AND ")));
  }

  void add_insert(Row source) {
    std::vector<std::string> names;
    std::vector<std::string> values;
    for (size_t i = 0; i < source.size(); ++i) {
      if (!column(i).generated) {
        names.push_back(dialect_.quote_name(column(i).name));
        values.push_back(new_value(i, source));
      }
    }
    const std::string& option = repair_.target.insert_option;
    repair_.inserts.push_back(fmt::format("INSERT INTO {} ({}) {}{}VALUES ({})", table_,
                                          join(names, ", "), option, option.empty() ? "" : " ",
                                          join(values, ", ")));
  }

  // A delete must not cascade to rows that are right. MySQL reads the table that it deletes from
  // only through a copy.
  std::string unreferenced(const Reference& reference) const {
    std::vector<std::string> columns;
    std::vector<std::string> matches;
    for (const auto& [own, parent] : reference.columns) {
      columns.push_back(dialect_.quote_name(own));
      matches.push_back(fmt::format("lockstep_child.{} = {}.{}", columns.back(), table_,
                                    dialect_.quote_name(parent)));
    }
    const std::string child =
        reference.child == repair_.table
            ? fmt::format("(SELECT DISTINCT {} FROM {})", join(columns, ", "), table_)
            : dialect_.table_name(reference.child);
    return fmt::format("NOT EXISTS (SELECT 1 FROM {} lockstep_child WHERE {})", child,
                       join(matches, " AND "));
  }

  void add_delete(const Difference& earlier, Row target) {
    std::vector<std::string> conditions = only_row(target);
    for (size_t i = plan_.key_size; i < target.size(); ++i) {
      conditions.push_back(still_holds(i, target));
    }
    for (const auto& [name, reference] : repair_.target.references) {
      conditions.push_back(unreferenced(reference));
    }
    keys_[source_side].push_back(earlier);
    repair_.deletes.push_back(
        fmt::format("DELETE FROM {} WHERE {}", table_, join(conditions, " AND ")));
  }

  const Plan& plan_;
  const Dialect& dialect_;
  std::string table_;
  RowComparer comparer_;
  std::vector<TargetValue> converters_;
  Both<std::vector<Difference>> keys_;
  TableRepair& repair_;
};

// Before a row is inserted or deleted for being absent from `side`, that side is searched whole: it
// may hold the row outside its filter, or under a spelling that no lookup tried.
void keep_only_absent(Snapshots& snapshots, Side side, const std::vector<Difference>& keys,
                      TableRepair& repair) {
  const bool may_hide_rows = !snapshots.tables()[side].relation.filter.empty() ||
                             snapshots.plan().key_identity == KeyIdentity::trim_whitespace;
  if (keys.empty() || !may_hide_rows) {
    return;
  }
  snapshots.lift_filter(side);
  const std::vector<bool> present = find_presence(snapshots, side, keys);
  std::vector<std::string>& statements = side == target_side ? repair.inserts : repair.deletes;
  std::vector<std::string> kept;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (!present[i]) {
      kept.push_back(std::move(statements[i]));
    }
  }
  repair.unsure += statements.size() - kept.size();
  statements = std::move(kept);
}

bool refers_to(const TableRepair& child, const TableRepair& parent) {
  return child.table != parent.table &&
         std::ranges::any_of(parent.target.references,
                             [&](const auto& entry) { return entry.second.child == child.table; });
}

// Tables in a cycle keep their order.
void put_parents_first(std::vector<TableRepair>& repairs) {
  for (auto next = repairs.begin(); next != repairs.end(); ++next) {
    const auto free = std::find_if(next, repairs.end(), [&](const TableRepair& child) {
      return std::none_of(next, repairs.end(),
                          [&](const TableRepair& other) { return refers_to(child, other); });
    });
    if (free != repairs.end()) {
      std::rotate(next, free, free + 1);
    }
  }
}

}  // namespace

TableRepair plan_repair(Snapshots& snapshots, const DifferenceSource& open) {
  const Table& table = snapshots.tables()[target_side];
  if (!table.relation.query.empty()) {
    throw config_error("REPAIR_UNSUPPORTED", "the target is a query, which cannot be written to");
  }
  TableRepair repair{.table = table.relation.name,
                     .target = snapshots.connection(target_side).repair_target(table),
                     .is_transactional = table.has_snapshot};
  StatementWriter writer(snapshots, repair);
  look_again(snapshots, open, [&](const Sighting& sighting) { writer.add(sighting); });
  for (const Side side : kSides) {
    keep_only_absent(snapshots, side, writer.keys_absent_from(side), repair);
  }
  return repair;
}

// A delete goes first, since its row may block an insert under a loose unique index. In a table
// that another refers to it goes last, once the children have let go of the row.
std::vector<std::string> order_repairs(std::vector<TableRepair> repairs) {
  put_parents_first(repairs);
  std::vector<std::string> statements;
  std::vector<std::string> last;
  for (TableRepair& repair : repairs) {
    if (!repair.target.references.empty()) {
      last.insert(last.begin(), repair.deletes.rbegin(), repair.deletes.rend());
      repair.deletes.clear();
    }
    for (auto* group : {&repair.deletes, &repair.updates, &repair.inserts}) {
      std::ranges::move(*group, std::back_inserter(statements));
    }
  }
  std::ranges::move(last, std::back_inserter(statements));
  return statements;
}

}  // namespace lockstep
