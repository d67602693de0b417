#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>
#include "base/cancellation.h"
#include "engines/files/arrow_module.h"
#include "source/row_source.h"

namespace lockstep::files {

// One read of a file. It fills the wanted values of `row`, and leaves the others as they are.
struct FileScan {
  struct Wanted {
    const Column* column;  // The table's.
    size_t place;          // Among the file's columns.
    size_t slot;           // In the row.
  };

  std::vector<Wanted> wanted;  // In the order of their slots.
  std::vector<Value> row;
  RowHandler handler;
  uint64_t rows_left = 0;  // The read ends when it has counted down to zero.
  bool may_be_all_null = false;
  bool hides_values = false;

  // If set, a row need only be passed on if this holds of its first `key_size` values.
  std::function<bool(Row)> is_sought;
  size_t key_size = 0;
  uint64_t rows_per_sought = 0;  // About how rare such a row is.

  std::stop_token stop;

  void pass_on() {
    throw_if_cancelled(stop);
    --rows_left;
    handler(row);
  }
};

// What one file holds. It keeps nothing open, since a table may have thousands.
class TableFile {
 public:
  virtual ~TableFile() = default;

  virtual void read(FileScan& scan) const = 0;

  std::vector<Column> columns;
  uint64_t estimated_rows = 0;
  std::vector<Notice> notices;
};

}  // namespace lockstep::files
