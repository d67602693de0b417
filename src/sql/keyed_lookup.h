#pragma once

#include <span>
#include <string>
#include <vector>

#include "sql/connection.h"

namespace lockstep {

// Whether an index lets the engine find rows by this key without reading the table.
bool has_index_on(const Table& table, const std::vector<const Column*>& key);

// A condition for the rows that hold exactly `values` in `columns`. NULL matches NULL.
std::string exact_condition(const Dialect& dialect, const std::vector<const Column*>& columns,
                            Row values);

// Reads the rows of `select` that have one of `raw_keys`, in batches. Each raw key is the packed
// values of the `key` columns as this table holds them; none may be given twice. SQL only narrows
// the rows: the caller files each under the key that it really has. `select` must read the key.
void look_up(Connection& connection, const Select& select, const std::vector<const Column*>& key,
             std::span<const std::string> raw_keys, const RowHandler& handler);

// The statements of such a lookup.
void for_each_lookup(const Dialect& dialect, const Select& select,
                     const std::vector<const Column*>& key, std::span<const std::string> raw_keys,
                     const std::function<void(const Select&)>& visit);

}  // namespace lockstep
