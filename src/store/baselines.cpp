#include "store/baselines.h"

namespace lockstep::inline store {

Baselines read_baselines(Store& store, const std::string& mapping) {
  Baselines baselines;
  for (const Record& record :
       store.query("SELECT result_id FROM lockstep_baselines WHERE mapping = $1 ORDER BY 1 DESC",
                   {mapping})) {
    baselines.ids.push_back(record.integer(0));
    if (std::optional<StoredResult> result = find_result(store, record.integer(0))) {
      baselines.results.push_back(std::move(*result));
    }
  }
  return baselines;
}

void replace_baselines(Store& store, const std::string& mapping,
                       const std::vector<int64_t>& superseded, int64_t result) {
  for (const int64_t id : superseded) {
    store.query("DELETE FROM lockstep_baselines WHERE mapping = $1 AND result_id = $2",
                {mapping, id});
  }
  store.query("INSERT INTO lockstep_baselines (mapping, result_id) VALUES ($1, $2)",
              {mapping, result});
}

}  // namespace lockstep::inline store
