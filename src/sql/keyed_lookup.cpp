#include "sql/keyed_lookup.h"

#include <algorithm>

#include "base/text.h"
#include "value/packing.h"

namespace lockstep::inline sql {
namespace {

// Within every engine's limit on the size of a statement.
constexpr size_t kMostKeyBytesPerStatement = 20'000;

std::string one_of(const Dialect& dialect, const Column& column,
                   const std::vector<std::string>& literals) {
  std::string condition = dialect.is_any_of(column, literals);
  return column.loose_equality ? condition + " AND " + dialect.exact_match(column, literals)
                               : condition;
}

std::string any_key(const Dialect& dialect, const std::vector<const Column*>& key,
                    std::span<const std::string> raw_keys) {
  std::vector<std::string> alternatives;
  std::vector<std::string> literals;
  std::vector<Value> values;
  for (const std::string& raw_key : raw_keys) {
    unpack(raw_key, values);
    if (key.size() == 1 && !values[0].is_null()) {
      literals.push_back(dialect.literal(*key[0], values[0]));
    } else {
      alternatives.push_back(exact_condition(dialect, key, values));
    }
  }
  if (!literals.empty()) {
    alternatives.push_back(one_of(dialect, *key[0], literals));
  }
  return '(' + join(alternatives, " OR ") + ')';
}

size_t batch_size(std::span<const std::string> raw_keys, size_t most_keys) {
  size_t count = 0;
  for (size_t bytes = 0;
       count < std::min(raw_keys.size(), most_keys) && bytes < kMostKeyBytesPerStatement;) {
    bytes += raw_keys[count++].size();
  }
  return count;
}

}  // namespace

bool has_index_on(const Table& table, const std::vector<const Column*>& key) {
  const auto in_key = [&](const std::string& name) {
    const auto column = std::ranges::find(key, name, &Column::name);
    return column != key.end() && (*column)->expression.empty();
  };
  return std::ranges::any_of(table.indexes, [&](const Index& index) {
    const auto leading = static_cast<size_t>(std::ranges::find_if_not(index.columns, in_key) -
                                             index.columns.begin());
    return leading > 0 &&
           (leading >= key.size() || (index.unique && leading == index.columns.size()));
  });
}

std::string exact_condition(const Dialect& dialect, const std::vector<const Column*>& columns,
                            Row values) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Column& column = *columns[i];
    parts.push_back(values[i].is_null()
                        ? dialect.is_null(column)
                        : one_of(dialect, column, {dialect.literal(column, values[i])}));
  }
  return join(parts, " AND ");
}

void for_each_lookup(const Dialect& dialect, const Select& select,
                     const std::vector<const Column*>& key, std::span<const std::string> raw_keys,
                     const std::function<void(const Select&)>& visit) {
  while (!raw_keys.empty()) {
    const size_t count = batch_size(raw_keys, dialect.most_keys(key.size()));
    Select batch = select;
    batch.conditions.push_back(any_key(dialect, key, raw_keys.first(count)));
    visit(batch);
    raw_keys = raw_keys.subspan(count);
  }
}

}  // namespace lockstep::inline sql
