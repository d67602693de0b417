#pragma once

#include <span>
#include <string>
#include <vector>

#include "sql/connection.h"

namespace lockstep::inline sql {

// Whether an index lets the engine find rows by this key without reading the table.
bool has_index_on(const Table& table, const std::vector<const Column*>& key);

// A condition for the rows that hold exactly `values` in `columns`. NULL matches NULL.
std::string exact_condition(const Dialect& dialect, const std::vector<const Column*>& columns,
                            Row values);

// The statements of RowSource::look_up, each for a batch of the keys.
void for_each_lookup(const Dialect& dialect, const Select& select,
                     const std::vector<const Column*>& key, std::span<const std::string> raw_keys,
                     const std::function<void(const Select&)>& visit);

}  // namespace lockstep::inline sql
