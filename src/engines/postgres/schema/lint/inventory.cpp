#include "engines/postgres/schema/lint/inventory.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>
#include "base/text.h"
#include "engines/postgres/schema/names.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

using lockstep::postgres::Result;

constexpr const char* kRelationKinds =
    "relkind IN ('r', 'p', 'v', 'm', 'S') AND relpersistence <> 't'";

constexpr const char* kRelationQueries = R"(
  SELECT oid, format('%s.%I', relnamespace::regnamespace, relname), relkind, relfilenode, reltablespace,
    relispartition OR (relkind = 'S' AND EXISTS (
      SELECT FROM pg_catalog.pg_depend WHERE classid = 1259 AND objid = c.oid AND deptype IN ('a', 'i')))
  FROM pg_catalog.pg_class c WHERE oid = ANY ({0});
  SELECT attrelid, attnum, quote_ident(attname), format_type(atttypid, atttypmod), attnotnull,
    atthasdef OR attidentity <> '', attgenerated <> ''
  FROM pg_catalog.pg_attribute WHERE attrelid = ANY ({0}) AND attnum > 0 AND NOT attisdropped;
  SELECT conrelid, replace(pg_get_constraintdef(oid), ' NOT VALID', ''), quote_ident(conname), contype,
    array_to_string(conkey, ' ')
  FROM pg_catalog.pg_constraint WHERE conrelid = ANY ({0}) AND contype IN ('c', 'f', 'p', 'u', 'x')
  UNION ALL SELECT indrelid, substring(pg_get_indexdef(indexrelid) FROM ' USING .*'),
    indexrelid::regclass::text, 'i', indkey::text
  FROM pg_catalog.pg_index WHERE indrelid = ANY ({0}) AND indisunique
    AND NOT EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE conrelid = indrelid AND conindid = indexrelid);
  SELECT indrelid, indexrelid, pg_relation_filenode(indexrelid) FROM pg_catalog.pg_index
  WHERE indrelid = ANY ({0}))";

constexpr const char* kNames = R"(
  SELECT key, kind, name FROM (
    SELECT 1255, oid, oid::text, 'routine',
      format('%s.%I(%s)', pronamespace::regnamespace, proname, oidvectortypes(proargtypes))
    FROM pg_catalog.pg_proc WHERE oid >= 16384 AND prorettype NOT IN (2279, 3838)
    UNION ALL SELECT 1247, oid, oid::text, 'type', format('%s.%I', typnamespace::regnamespace, typname)
    FROM pg_catalog.pg_type WHERE oid >= 16384 AND typtype IN ('e', 'd')
    UNION ALL SELECT 1247, t.oid, e.oid::text, 'label',
      format('%s.%I.%L', typnamespace::regnamespace, typname, enumlabel)
    FROM pg_catalog.pg_enum e JOIN pg_catalog.pg_type t ON t.oid = enumtypid
    UNION ALL SELECT 1247, t.oid, concat(t.oid, '.', attnum), 'attribute',
      format('%s.%I.%I', typnamespace::regnamespace, typname, attname)
    FROM pg_catalog.pg_type t JOIN pg_catalog.pg_attribute ON attrelid = typrelid AND NOT attisdropped
    WHERE t.oid >= 16384 AND attnum > 0
      AND typrelid IN (SELECT oid FROM pg_catalog.pg_class WHERE relkind = 'c')
    UNION ALL SELECT 2615, oid, oid::text, 'schema', quote_ident(nspname)
    FROM pg_catalog.pg_namespace WHERE oid >= 16384 AND nspname !~ '^pg_'
  ) AS named (catalog, oid, key, kind, name)
  WHERE NOT EXISTS (SELECT FROM pg_catalog.pg_depend
                    WHERE classid = catalog AND objid = named.oid AND deptype IN ('e', 'i')))";

// The counts of scans also hold those of earlier transactions, until the server reports them.
constexpr const char* kActivity = R"(
  SELECT relation, mode FROM pg_catalog.pg_locks WHERE pid = pg_backend_pid() AND relation >= 16384;
  SELECT oid, pg_stat_get_xact_numscans(oid), (SELECT indrelid FROM pg_catalog.pg_index WHERE indexrelid = c.oid)
  FROM pg_catalog.pg_class c WHERE oid >= 16384 AND pg_stat_get_xact_numscans(oid) > 0;
  SELECT pg_stat_get_xact_tuples_inserted(1259))";

void add_parts(std::span<const Result> results, Relations& relations) {
  const Result& columns = results[0];
  for (int row = 0; row < columns.rows(); ++row) {
    relations[columns.text(row, 0)].columns[columns.text(row, 1)] = {
        columns.text(row, 2), columns.text(row, 3), columns.boolean(row, 4),
        columns.boolean(row, 5), columns.boolean(row, 6)};
  }
  const Result& rules = results[1];
  for (int row = 0; row < rules.rows(); ++row) {
    relations[rules.text(row, 0)].rules[rules.text(row, 1)] = {
        rules.text(row, 2), rules.view(row, 3).front(), split(rules.view(row, 4), ' ')};
  }
  const Result& indexes = results[2];
  for (int row = 0; row < indexes.rows(); ++row) {
    relations[indexes.text(row, 0)].index_files[indexes.text(row, 1)] = indexes.text(row, 2);
  }
}

// A node of a plan that reads a number of rows which does not grow with the table.
bool is_bounded(Client& client, const nlohmann::json& node) {
  if (node.value("Node Type", "") == "Limit") {
    return true;
  }
  if (node.contains("Index Name")) {
    const std::string text = node.value("Index Cond", "");
    const Tokens condition = tokenize(text);
    const Result key =
        client.query(R"(SELECT FROM pg_catalog.pg_index JOIN pg_catalog.pg_class c
      ON c.oid = indexrelid WHERE relname = $1 AND indisunique AND indnkeyatts <= $2)",
                     {node.at("Index Name").get<std::string>(),
                      std::to_string(std::ranges::count(condition, "=", &Token::text))});
    return key.rows() > 0;
  }
  return std::ranges::all_of(node.value("Plans", nlohmann::json::array()),
                             [&](const nlohmann::json& each) { return is_bounded(client, each); });
}

}  // namespace

bool only_looks_up_keys(Client& client, std::string_view sql) {
  client.execute("SAVEPOINT lockstep_plan");
  const std::vector<Result> plan = client.try_execute(fmt::format("EXPLAIN (FORMAT JSON) {}", sql));
  client.execute("ROLLBACK TO lockstep_plan; RELEASE lockstep_plan");
  if (plan.back().failed()) {
    return false;
  }
  // A utility statement has a string in place of its plan.
  const nlohmann::json explained = nlohmann::json::parse(plan.back().view(0, 0));
  return std::ranges::all_of(explained, [&](const nlohmann::json& each) {
    return each.contains("Plan") && is_bounded(client, each.at("Plan"));
  });
}

std::vector<std::string> bodies_called_by(Client& client, std::string_view sql) {
  const Result result = client.query(R"(
    WITH RECURSIVE called (body) AS (
      SELECT $1::text COLLATE "C"
      UNION SELECT coalesce(pg_get_function_sqlbody(oid), prosrc) COLLATE "C"
      FROM called, pg_catalog.pg_proc WHERE oid >= 16384 AND prorettype <> 2279
        AND strpos(regexp_replace(lower(body), '["\s]', '', 'g'), lower(proname) || '(') > 0)
    SELECT body FROM called WHERE body <> $1)",
                                     {std::string(sql)});
  std::vector<std::string> bodies;
  bodies.reserve(static_cast<size_t>(result.rows()));
  for (int row = 0; row < result.rows(); ++row) {
    bodies.push_back(result.text(row, 0));
  }
  return bodies;
}

Oids all_relations(Client& client) {
  const Result result = client.query(
      fmt::format("SELECT oid FROM pg_catalog.pg_class WHERE oid >= 16384 AND {}", kRelationKinds));
  Oids oids;
  for (int row = 0; row < result.rows(); ++row) {
    oids.insert(result.text(row, 0));
  }
  return oids;
}

Relations read_relations(Client& client, const Oids& oids) {
  Relations relations;
  if (oids.empty()) {
    return relations;
  }
  const std::vector<Result> results = client.execute(
      fmt::format(kRelationQueries, "'{" + join({oids.begin(), oids.end()}, ",") + "}'::oid[]"));
  const Result& found = results.at(0);
  for (int row = 0; row < found.rows(); ++row) {
    relations[found.text(row, 0)] = {.name = for_display(found.view(row, 1)),
                                     .kind = found.view(row, 2).front(),
                                     .is_part = found.boolean(row, 5),
                                     .file = found.text(row, 3),
                                     .tablespace = found.text(row, 4)};
  }
  add_parts(std::span(results).subspan(1), relations);
  return relations;
}

std::map<std::string, std::string> read_names(Client& client) {
  const Result result = client.query(kNames);
  std::map<std::string, std::string> names;
  for (int row = 0; row < result.rows(); ++row) {
    names[result.text(row, 0)] = result.text(row, 1) + ' ' + for_display(result.view(row, 2));
  }
  return names;
}

Activity read_activity(Client& client) {
  const std::vector<Result> results = client.execute(kActivity);
  Activity activity{.relations_made = results.at(2).integer(0, 0)};
  for (int row = 0; row < results[0].rows(); ++row) {
    activity.locks[results[0].text(row, 0)].insert(results[0].text(row, 1));
  }
  const Result& scans = results[1];
  for (int row = 0; row < scans.rows(); ++row) {
    (scans.is_null(row, 2) ? activity.scans[scans.text(row, 0)]
                           : activity.index_scans[scans.text(row, 2)]) += scans.integer(row, 1);
  }
  return activity;
}

}  // namespace lockstep::schema::postgres
