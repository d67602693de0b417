#include "rows/repair/row_reading.h"

#include <unordered_map>

#include "rows/row_encoder.h"
#include "sql/keyed_lookup.h"

namespace lockstep::inline rows {

void read_target_rows(const TableRepair& repair, std::span<RowRepair* const> rows,
                      const std::string& condition, const Reader& read,
                      const std::function<void(size_t, Row)>& visit) {
  std::unordered_map<std::string_view, size_t> places;
  std::vector<std::string> raw_keys;
  for (const RowRepair* row : rows) {
    places.emplace(row->key, raw_keys.size());
    raw_keys.push_back(row->target_key);
  }
  RowEncoder encoder(repair.plan.of(target_side));
  const auto file = [&](Row row) {
    encoder.encode(row);
    if (const auto place = places.find(encoder.key()); place != places.end()) {
      visit(place->second, row);
    }
  };
  Select select = repair.plan.select(target_side);
  select.conditions.assign(condition.empty() ? 0 : 1, condition);
  const std::vector<const Column*> key = repair.plan.key(target_side);
  // Without an index every lookup reads the table, so one scan is cheaper than several.
  if (!has_index_on(repair.table(), key) && rows.size() > repair.dialect->most_keys(key.size())) {
    read(select, file);
    return;
  }
  for_each_lookup(*repair.dialect, select, key, raw_keys,
                  [&](const Select& batch) { read(batch, file); });
}

}  // namespace lockstep::inline rows
