#pragma once

#include "source/table.h"
#include "value/form.h"
#include "value/key.h"

namespace lockstep::inline source {

// What one side reads, and how its rows become keys and hashes. It is plain data that refers to
// neither side, so that it can be handed to whatever reads the table.
struct SidePlan {
  struct Field {
    size_t column;  // Its place in the table.
    Form form;
    Slack proof_slack;  // What the row hash overlooks in a key column.
  };

  std::vector<Field> fields;  // The key's come first.
  size_t key_size = 0;

  Select select(const Table& table) const {
    Select all{.table = &table};
    for (const Field& field : fields) {
      all.columns.push_back(&table.columns.at(field.column));
    }
    return all;
  }
};

}  // namespace lockstep::inline source
