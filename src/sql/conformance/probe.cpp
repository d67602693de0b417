#include "sql/conformance/probe.h"

#include <algorithm>

#include "base/quantities.h"
#include "base/text.h"
#include "sql/keyed_lookup.h"
#include "sql/page_walk.h"
#include "value/key.h"
#include "value/packing.h"

namespace lockstep::conformance {
namespace {

constexpr size_t kBatches = 3;
constexpr size_t kLongestKeyShown = 60;

// Both algorithms drop their guards for a key that is exact, unique and never NULL. Calling this
// one so switches them off, and the code that runs is still the code of a comparison.
void describe_as_harmless(Table& table, const std::string& key) {
  for (Column& column : table.columns) {
    column.loose_equality = false;
    column.nullable = false;
  }
  table.indexes = {{.columns = {key}, .primary = true, .unique = true, .enforced = true}};
}

int64_t row_number(Row row) { return parse_integer(to_text(row.back())).value_or(-1); }

}  // namespace

Probe::Probe(Connection& connection, Table table, const std::vector<std::string>& key,
             Guards guards)
    : connection_(connection), table_(std::move(table)) {
  const auto column = [&](const std::string& name) {
    const Column* const found = table_.find(name);
    if (found == nullptr) {
      fail("the catalog does not list the column " + name);
    }
    return found;
  };
  if (guards == Guards::off) {
    describe_as_harmless(table_, key.front());
  }
  std::ranges::transform(key, std::back_inserter(key_), column);
  select_ = {.table = &table_, .columns = key_};
  select_.columns.push_back(column("n"));
  connection_.read(select_,
                   [&](Row row) { keys_[row_number(row)] = pack(row.first(key_.size())); });
}

RowHandler Probe::collect_into(std::vector<int64_t>& rows) {
  return [&rows](Row row) { rows.push_back(row_number(row)); };
}

std::vector<int64_t> Probe::natively_equal(const Value& value) {
  const Dialect& dialect = connection_.dialect();
  Select select = select_;
  select.conditions = {dialect.reference(first_column()) + " = " +
                       dialect.literal(first_column(), value)};
  std::vector<int64_t> rows;
  connection_.read(select, collect_into(rows));
  return rows;
}

void Probe::expect_lookup(const std::vector<std::string>& raw_keys,
                          const std::vector<int64_t>& rows) {
  std::vector<int64_t> found;
  connection_.look_up(select_, key_, raw_keys, collect_into(found));
  expect_rows("a lookup", found, rows);
}

void Probe::expect_lookups() {
  std::vector<std::string> distinct;
  for (const auto& [row, key] : keys_) {
    if (std::ranges::find(distinct, key) == distinct.end()) {
      distinct.push_back(key);
    }
  }
  // A key alone takes `=` where a batch takes IN.
  std::vector<std::vector<std::string>> batches(kBatches + 1);
  batches.back() = {distinct.at(0)};
  for (size_t i = 0; i < distinct.size(); ++i) {
    batches[i % kBatches].push_back(distinct[i]);
  }
  for (const std::vector<std::string>& batch : batches) {
    std::vector<int64_t> rows;
    for (const auto& [row, key] : keys_) {
      if (std::ranges::find(batch, key) != batch.end()) {
        rows.push_back(row);
      }
    }
    expect_lookup(batch, rows);
  }
}

void Probe::expect_walk(uint64_t page_size) {
  std::vector<int64_t> all;
  for (const auto& [row, key] : keys_) {
    all.push_back(row);
  }
  const std::string what = fmt::format("a walk in pages of {}", page_size);
  std::vector<int64_t> found;
  try {
    walk_pages(connection_, select_, key_.size(), page_size, collect_into(found));
  } catch (const Error& error) {
    // The walk's own count has caught it, but the rows tell more.
    if (!found.empty() &&
        (error.code() == "PAGE_WALK_UNSUPPORTED" || error.code() == "DATA_CHANGED")) {
      expect_rows(what, found, all);
    }
    throw;
  }
  expect_rows(what, found, all);
}

void Probe::expect_rows(std::string_view what, std::vector<int64_t> found,
                        std::vector<int64_t> expected) const {
  std::ranges::sort(found);
  std::ranges::sort(expected);
  std::vector<int64_t> lost;
  std::vector<int64_t> surplus;
  std::ranges::set_difference(expected, found, std::back_inserter(lost));
  std::ranges::set_difference(found, expected, std::back_inserter(surplus));
  if (lost.empty() && surplus.empty()) {
    return;
  }
  const std::vector<int64_t>& wrong = lost.empty() ? surplus : lost;
  std::vector<std::string> names;
  for (const Column* column : key_) {
    names.push_back(column->name);
  }
  const auto example = keys_.find(wrong.front());
  fail(fmt::format("{} {} {}{}, such as {:.{}}", what, lost.empty() ? "returned" : "lost",
                   count_of(wrong.size(), "row"), lost.empty() ? " too many" : "",
                   example == keys_.end() ? "one that no scan returns"
                                          : key_text(names, unpack(example->second)),
                   kLongestKeyShown));
}

}  // namespace lockstep::conformance
