#pragma once

#include <map>
#include <string>
#include <vector>

#include "sql/conformance/check.h"
#include "sql/connection.h"

namespace lockstep::conformance {

// Tries keyed lookup and the page walk on one key of a scratch table, and holds them to what a
// plain scan returns. Each `expect` fails the check on a row too few or too many.
class Probe {
 public:
  Probe(Connection& connection, Table table, const std::vector<std::string>& key, Guards guards);
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  ~Probe() = default;

  // The packed key of each row, by row number.
  const std::map<int64_t, std::string>& keys() const { return keys_; }
  const Column& first_column() const { return *key_.front(); }

  // The rows for which the engine's own `=` holds between the first key column and `value`.
  std::vector<int64_t> natively_equal(const Value& value);

  // Looks up `raw_keys` and expects exactly `rows`.
  void expect_lookup(const std::vector<std::string>& raw_keys, const std::vector<int64_t>& rows);

  // Looks up every key, in batches that part its nearest neighbours.
  void expect_lookups();

  void expect_walk(uint64_t page_size);

 private:
  static RowHandler collect_into(std::vector<int64_t>& rows);
  void expect_rows(std::string_view what, std::vector<int64_t> found,
                   std::vector<int64_t> expected) const;

  Connection& connection_;
  Table table_;
  std::vector<const Column*> key_;
  Select select_;
  std::map<int64_t, std::string> keys_;
};

}  // namespace lockstep::conformance
