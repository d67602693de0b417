#include "engines/sqlite/reading.h"

#include "engines/sqlite/dialect.h"

namespace lockstep::sqlite {

void read_rows(const Client& client, const Select& select, const RowHandler& handler) {
  Statement statement = client.prepare(dialect().render(select));
  std::vector<Value> row(select.columns.size());
  while (statement.step()) {
    for (size_t i = 0; i < row.size(); ++i) {
      // Built in place: copying a value that was just written stalls the processor.
      new (&row[i]) Value(statement.value(static_cast<int>(i)));
    }
    handler(row);
  }
}

}  // namespace lockstep::sqlite
