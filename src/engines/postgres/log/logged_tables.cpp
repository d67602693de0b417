#include "engines/postgres/log/logged_tables.h"

#include <algorithm>

#include "base/json_writer.h"
#include "base/text.h"
#include "engines/postgres/dialect.h"
#include "engines/postgres/log/decoded_change.h"

namespace lockstep::postgres {
namespace {

// A row for each table and for each below it. The log has an update's old key only if the key is
// part of the replica identity. A catalog row's xmin changes whenever the row does.
constexpr const char* kMembers = R"(
WITH RECURSIVE member (place, oid, key, link) AS (
  SELECT ordinality - 1, pg_catalog.to_regclass(value ->> 'name')::oid, value -> 'key', ''
  FROM pg_catalog.jsonb_array_elements($1) WITH ORDINALITY
  UNION SELECT place, inhrelid, key, i.xmin::text
  FROM member JOIN pg_catalog.pg_inherits i ON inhparent = member.oid)
SELECT place, format('%I.%I', nspname, relname),
  encode(convert_to(format('%I.%I', nspname, relname), current_setting('server_encoding')), 'hex'),
  CASE WHEN relkind NOT IN ('r', 'p') THEN 'is not a table'
    WHEN relpersistence <> 'p' THEN 'is unlogged' END,
  relkind = 'p' OR relreplident = 'f' OR EXISTS (
    SELECT FROM pg_catalog.pg_index WHERE indrelid = c.oid AND indimmediate
      AND CASE relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END
      AND key <@ (SELECT jsonb_agg(attname) FROM pg_catalog.pg_attribute
                  WHERE attrelid = c.oid AND attnum = ANY (indkey[0:indnkeyatts - 1]))),
  concat_ws(' ', c.oid, c.xmin, relfilenode, n.xmin, link, (
    WITH RECURSIVE used (type) AS (
      SELECT c.reltype UNION SELECT inside FROM used JOIN pg_catalog.pg_type t ON t.oid = type,
        LATERAL (VALUES (typelem), (typbasetype)
          UNION ALL SELECT rngsubtype FROM pg_catalog.pg_range WHERE rngtypid = type
          UNION ALL SELECT atttypid FROM pg_catalog.pg_attribute WHERE attrelid = typrelid) i (inside)
      WHERE inside >= 16384)
    SELECT string_agg(version::text, ' ' ORDER BY type, part) FROM used, LATERAL (
      SELECT oid::bigint, xmin FROM pg_catalog.pg_enum WHERE enumtypid = type
      UNION ALL SELECT attnum, a.xmin FROM pg_catalog.pg_attribute a
      WHERE attrelid = (SELECT typrelid FROM pg_catalog.pg_type WHERE oid = type)) v (part, version)))
FROM member JOIN pg_catalog.pg_class c USING (oid)
  JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
ORDER BY place, c.oid)";

std::string names_and_keys(const std::vector<LoggedTable>& tables) {
  JsonWriter json;
  json.begin_array();
  for (const LoggedTable& table : tables) {
    std::vector<std::string> key;
    std::ranges::transform(table.key, std::back_inserter(key), &Column::name);
    json.begin_object().member("name", dialect().table_name(table.name)).member("key", key);
    json.end_object();
  }
  return json.end_array().take();
}

void lower_to(LogCoverage::Kind kind, std::string reason, LogCoverage& coverage) {
  if (kind > coverage.kind) {
    coverage = {kind, std::move(reason)};
  }
}

}  // namespace

LoggedTables read_logged_tables(Client& client, const std::vector<LoggedTable>& tables) {
  using Kind = LogCoverage::Kind;
  LoggedTables logged{.coverage = std::vector<LogCoverage>(tables.size()),
                      .versions = std::vector<std::string>(tables.size())};
  const Result members = client.query(kMembers, {names_and_keys(tables)});
  for (int row = 0; row < members.rows(); ++row) {
    const auto place = static_cast<size_t>(members.integer(row, 0));
    const std::string name = members.text(row, 1);
    logged.by_logged_name.emplace(from_hex(members.view(row, 2)).value_or(name), place);
    logged.versions.at(place) += members.text(row, 5) + '\n';
    if (!members.is_null(row, 3)) {
      lower_to(Kind::none, name + ' ' + members.text(row, 3), logged.coverage[place]);
    } else if (!members.boolean(row, 4) && !tables[place].key.empty()) {
      lower_to(Kind::table,
               fmt::format("the log lacks the old key of a row; run ALTER TABLE {} REPLICA "
                           "IDENTITY FULL",
                           name),
               logged.coverage[place]);
    }
  }
  for (size_t place = 0; place < tables.size(); ++place) {
    const std::vector<Column>& key = tables[place].key;
    if (logged.versions[place].empty()) {
      lower_to(Kind::none, "the table is gone", logged.coverage[place]);
    } else if (const auto odd = std::ranges::find_if_not(key, is_decodable_key); odd != key.end()) {
      lower_to(Kind::table,
               fmt::format("a key of type {} is not read from the log", odd->type.name),
               logged.coverage[place]);
    }
  }
  return logged;
}

}  // namespace lockstep::postgres
