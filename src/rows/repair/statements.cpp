#include "rows/repair/statements.h"

#include "base/text.h"
#include "sql/keyed_lookup.h"
#include "value/packing.h"

namespace lockstep::inline rows {
namespace {

// Those that are not empty, with spaces between them.
std::string words(std::vector<std::string> parts) {
  std::erase(parts, "");
  return join(parts, " ");
}

class Statement {
 public:
  Statement(const TableRepair& repair, const RowRepair& row, Row values)
      : repair_(repair),
        dialect_(*repair.dialect),
        row_(row),
        values_(values),
        old_values_(unpack(row.rows[target_side])),
        table_(dialect_.table_name(repair.table().relation.name)) {}

  std::string insert() const {
    std::vector<std::string> names;
    std::vector<std::string> literals;
    for (const size_t i : row_.columns) {
      names.push_back(name(i));
      literals.push_back(new_value(i));
    }
    return words({"INSERT", repair_.target.conflict_option, "INTO", table_,
                  '(' + join(names, ", ") + ')', repair_.target.insert_option,
                  "VALUES (" + join(literals, ", ") + ')'});
  }

  std::string update() const {
    std::vector<std::string> assignments;
    std::vector<std::string> to_hold_still = repair_.target.self_updating;
    for (const size_t i : row_.columns) {
      assignments.push_back(name(i) + " = " + new_value(i));
      std::erase(to_hold_still, repair_.column(i).name);
    }
    for (const std::string& column : to_hold_still) {
      assignments.push_back(fmt::format("{0} = {0}", dialect_.quote_name(column)));
    }
    return words({"UPDATE", repair_.target.conflict_option, table_, "SET", join(assignments, ", "),
                  where(row_.columns)});
  }

  std::string remove() const {
    std::vector<size_t> compared;
    for (size_t i = repair_.plan.key_size; i < old_values_.size(); ++i) {
      compared.push_back(i);
    }
    return words({"DELETE FROM", table_, where(compared)});
  }

 private:
  std::string name(size_t index) const { return dialect_.quote_name(repair_.column(index).name); }

  std::string new_value(size_t index) const {
    return values_[index].is_null() ? "NULL"
                                    : dialect_.literal(repair_.column(index), values_[index]);
  }

  std::string guard(size_t index) const {
    return old_values_[index].is_null() || !repair_.column(index).expression.empty()
               ? ""
               : repair_.target.guard(repair_.column(index), old_values_[index]);
  }

  std::string equals_old_value(size_t index) const {
    return exact_condition(dialect_, {&repair_.column(index)}, {&old_values_[index], 1});
  }

  // The key may be unique only among the rows that the filter selects.
  std::string where(const std::vector<size_t>& unchanged_since) const {
    std::vector<std::string> conditions;
    for (size_t i = 0; i < repair_.plan.key_size; ++i) {
      conditions.insert(conditions.end(), {equals_old_value(i), guard(i)});
    }
    if (const std::string& filter = repair_.table().relation.filter; !filter.empty()) {
      conditions.push_back(parenthesized(filter));
    }
    for (const size_t i : unchanged_since) {
      const std::string special = guard(i);
      conditions.push_back(special.empty() ? equals_old_value(i) : special);
    }
    for (const Reference& reference : repair_.target.references) {
      if (repair_.endangers(row_, reference)) {
        conditions.push_back(reference.is_unreferenced);
      }
    }
    std::erase(conditions, "");
    return "WHERE " + join_operands(std::move(conditions), " AND ");
  }

  const TableRepair& repair_;
  const Dialect& dialect_;
  const RowRepair& row_;
  Row values_;
  std::vector<Value> old_values_;
  std::string table_;
};

}  // namespace

std::string statement_for(const TableRepair& repair, const RowRepair& row, Row values) {
  const Statement statement(repair, row, values);
  if (row.write == Write::insert) {
    return statement.insert();
  }
  return row.write == Write::update ? statement.update() : statement.remove();
}

}  // namespace lockstep::inline rows
