#include "rows/repair/rehearsal.h"

#include <algorithm>

#include "rows/native_value.h"
#include "rows/repair/statements.h"
#include "rows/row_comparer.h"
#include "source/stray_bytes.h"
#include "value/key.h"
#include "value/packing.h"

namespace lockstep::inline rows {
namespace {

constexpr size_t kMostRowsAtOnce = 500;
constexpr size_t kMostBytesAtOnce = size_t{4} << 20;

// One row on trial. Each cell is one packed value, and empty for a column that is not written.
struct Trial {
  RowRepair* row;
  std::vector<Value> source;
  std::vector<std::string> written;
  std::vector<std::string> stored;
};

// `base`, with each cell that is not empty in place of its value.
std::vector<Value> overlay(std::vector<Value> base, const std::vector<std::string>& cells) {
  base.resize(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    base[i] = cells[i].empty() ? base[i] : unpack(cells[i])[0];
  }
  return base;
}

class Rehearsal {
 public:
  explicit Rehearsal(TableRepair& repair) : repair_(repair), comparer_(repair.plan) {
    for (size_t i = 0; i < repair.plan.columns.size(); ++i) {
      converters_.emplace_back(repair.plan.columns[i], i < repair.plan.key_size);
    }
  }

  void add(RowRepair& row) {
    Trial& trial = trials_.emplace_back(Trial{&row, unpack(row.rows[source_side])});
    trial.written.resize(converters_.size());
    trial.stored.resize(converters_.size());
    for (const size_t i : row.columns) {
      convert(trial, i);
    }
    bytes_ += row.rows[source_side].size();
    if (trials_.size() == kMostRowsAtOnce || bytes_ > kMostBytesAtOnce) {
      flush();
    }
  }

  void flush() {
    for (size_t i = 0; i < converters_.size(); ++i) {
      try_column(i);
    }
    for (const Trial& trial : trials_) {
      if (trial.row->is_pending()) {
        judge(trial);
      }
    }
    trials_.clear();
    bytes_ = 0;
  }

 private:
  // Stray bytes mean nothing outside their own character set, and not every engine's text can hold
  // NUL or what is not UTF-8.
  void convert(Trial& trial, size_t index) {
    const Column& column = repair_.column(index);
    const Value& source = trial.source[index];
    const Value value = converters_[index](source);
    const Column any_text{.type = {.kind = Kind::text}};
    if ((has_stray_bytes(*repair_.plan.columns[index].columns[source_side], source) &&
         !stray_hex(column, source)) ||
        (value.tag == Tag::text && !repair_.dialect->accepts(any_text, value))) {
      trial.row->withheld = "the source has bytes that the target's text cannot hold";
    } else if (value.is_null() && !column.nullable) {
      trial.row->withheld = fmt::format("the source has NULL, which '{}' cannot hold", column.name);
    } else if (converters_[index].moves_skipped_time(source)) {
      trial.row->withheld = fmt::format(
          "the source has a time that its clock skipped, which '{}' cannot hold", column.name);
    }
    trial.written[index] = pack({&value, 1});
  }

  void try_column(size_t index) {
    std::vector<Trial*> asked;
    std::vector<Value> values;
    for (Trial& trial : trials_) {
      if (trial.row->is_pending() && !trial.written[index].empty()) {
        asked.push_back(&trial);
        values.push_back(unpack(trial.written[index])[0]);
      }
    }
    if (asked.empty()) {
      return;
    }
    StoredValues stored = repair_.target.rehearse(repair_.column(index), values);
    for (size_t i = 0; i < asked.size(); ++i) {
      if (stored.at(i)) {
        asked[i]->stored[index] = std::move(*stored[i]);
      } else {
        withhold(*asked[i], index);
      }
    }
  }

  void judge(const Trial& trial) {
    RowRepair& row = *trial.row;
    std::vector<Value> target = overlay(unpack(row.rows[target_side]), trial.stored);
    if (const std::optional<size_t> column = first_wrong_column(trial, target)) {
      withhold(trial, *column);
      return;
    }
    // A generated column of the key is expected to come out as the source has it.
    for (size_t i = 0; row.write == Write::insert && i < repair_.plan.key_size; ++i) {
      target[i] = trial.stored[i].empty() ? converters_[i](trial.source[i]) : target[i];
    }
    row.target_key = pack(std::span(target).first(repair_.plan.key_size));
    row.sql = statement_for(repair_, row, overlay({}, trial.written));
  }

  std::optional<size_t> first_wrong_column(const Trial& trial, Row target) {
    for (size_t i = 0; i < repair_.plan.key_size; ++i) {
      if (!trial.stored[i].empty() && !is_same_key_part(i, {trial.source[i], target[i]})) {
        return i;
      }
    }
    if (trial.row->write != Write::remove) {
      comparer_.compare({trial.source, target});
      for (const RowComparer::Change& change : comparer_.changes()) {
        if (!trial.stored[change.column].empty()) {
          return change.column;
        }
      }
    }
    return std::nullopt;
  }

  bool is_same_key_part(size_t index, const Both<Value>& values) const {
    Both<Bytes> parts;
    for (const Side side : kSides) {
      append_key_part(Canonicalizer(repair_.plan.columns[index].forms[side])(values[side]),
                      parts[side]);
    }
    return parts[source_side].view() == parts[target_side].view();
  }

  void withhold(const Trial& trial, size_t index) const {
    const Column& column = repair_.column(index);
    trial.row->withheld = fmt::format("the source has a value that '{}' ({}) cannot hold",
                                      column.name, column.type.name);
  }

  TableRepair& repair_;
  RowComparer comparer_;
  std::vector<TargetValue> converters_;
  std::vector<Trial> trials_;
  size_t bytes_ = 0;
};

}  // namespace

void rehearse(TableRepair& repair) {
  Rehearsal rehearsal(repair);
  for (RowRepair& row : repair.rows) {
    if (row.is_pending()) {
      rehearsal.add(row);
    }
  }
  rehearsal.flush();
}

}  // namespace lockstep::inline rows
