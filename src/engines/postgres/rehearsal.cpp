#include "engines/postgres/rehearsal.h"

#include "base/text.h"
#include "engines/postgres/dialect.h"
#include "engines/postgres/reading.h"
#include "value/packing.h"

namespace lockstep::postgres {
namespace {

// The input functions of some extensions, such as hstore's, report bad syntax as an internal error.
bool refuses_a_value(const Error& error) {
  return error.code() == "SQL_ERROR" || contains(error.what(), "(SQLSTATE XX000)");
}

// Nothing if the server refuses any of the values.
std::optional<StoredValues> cast_all(Client& client, Column column, const std::string& type,
                                     std::span<const Value> values) {
  std::vector<std::string> rows;
  for (const Value& value : values) {
    rows.push_back(fmt::format("(CAST({} AS {}))",
                               value.is_null() ? "NULL" : dialect().literal(column, value), type));
  }
  const Table list{.relation = {.query = "VALUES " + join(rows, ", ")}};
  column.name = "column1";
  StoredValues stored;
  try {
    read_rows(client, {.table = &list, .columns = {&column}},
              [&](Row row) { stored.emplace_back(pack(row)); });
  } catch (const Error& error) {
    if (!refuses_a_value(error) || !client.is_open()) {
      throw;
    }
    client.execute("ROLLBACK TO rehearsal");
    return std::nullopt;
  }
  return stored;
}

// One bad value fails a whole statement, so a batch that fails is halved.
void cast_each(Client& client, const Column& column, const std::string& type,
               std::span<const Value> values, StoredValues& out) {
  if (std::optional<StoredValues> stored = cast_all(client, column, type, values)) {
    std::ranges::move(*stored, std::back_inserter(out));
  } else if (values.size() == 1) {
    out.emplace_back();
  } else {
    cast_each(client, column, type, values.first(values.size() / 2), out);
    cast_each(client, column, type, values.subspan(values.size() / 2), out);
  }
}

}  // namespace

StoredValues cast_values(Client& client, const Column& column, const std::string& declared_type,
                         std::span<const Value> values) {
  StoredValues stored;
  client.execute("SAVEPOINT rehearsal");
  cast_each(client, column, declared_type, values, stored);
  client.execute("RELEASE rehearsal");
  return stored;
}

}  // namespace lockstep::postgres
