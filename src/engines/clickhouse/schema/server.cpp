#include "engines/clickhouse/schema/server.h"

#include <algorithm>

#include "base/text.h"
#include "engines/clickhouse/schema/differences.h"
#include "engines/clickhouse/schema/syntax/catalog.h"

namespace lockstep::schema::clickhouse {
namespace {

// The inner tables of materialized views, and those of a refresh or a replacement under way.
bool is_internal(std::string_view name) {
  return name.starts_with(".inner") || name.starts_with(".tmp") ||
         name.starts_with("_tmp_replace_") || is_history_table(name);
}

Unmodelled unreadable(const std::string& name, const std::string& engine,
                      const std::string& definition, const std::string& database) {
  const std::string local =
      replace_all(replace_all(definition, '`' + database + "`.", ""), ' ' + database + '.', " ");
  return {.kind = engine.ends_with("View") ? to_lower(engine.substr(0, engine.size() - 4)) +
                                                 (engine == "View" ? "view" : "_view")
                                           : std::string(kTable),
          .name = shown_name(name),
          .definition = local};
}

void read_relations(Client& client, Catalog& catalog) {
  for (const Client::TextRow& row :
       client.query("SELECT name, engine, create_table_query FROM system.tables "
                    "WHERE database = currentDatabase()")) {
    const std::string& name = row.at(0);
    if (is_internal(name)) {
      continue;
    }
    if (row.at(2).empty()) {
      throw make_error("SERVER_ERROR",
                       "the server gave no definition for {}; it may have been dropped just now",
                       shown_name(name));
    }
    try {
      Cursor in({.name = name, .text = row[2]});
      in.own_databases = {client.database()};
      catalog.apply(in);
    } catch (const Error&) {
      catalog.unmodelled.push_back(unreadable(name, row[1], row[2], client.database()));
    }
  }
}

void read_policies(Client& client, Catalog& catalog) {
  std::vector<Client::TextRow> rows;
  try {
    rows = client.query(
        "SELECT short_name, table, is_restrictive, select_filter FROM system.row_policies "
        "WHERE database = currentDatabase()");
  } catch (const Error& error) {
    // Seeing them takes a privilege that a reader rarely has.
    if (error.code() != "ACCESS_DENIED") {
      throw;
    }
  }
  for (const Client::TextRow& row : rows) {
    const std::string filter = row.at(3).empty() ? "" : read_whole(row[3], read_expression).text;
    catalog.unmodelled.push_back(
        row_policy(row[0], row[1].empty() ? "*" : shown_name(row[1]), row[2] == "1", filter));
  }
}

std::string read_default_settings(Client& client) {
  std::string lines = "\n";
  for (const Client::TextRow& row :
       client.query("SELECT name, value FROM system.merge_tree_settings")) {
    lines += row.at(0) + '=' + row.at(1) + '\n';
  }
  return lines;
}

}  // namespace

Snapshot read_database(Client& client) {
  Catalog catalog;
  // The server has split every Nested column that was to be split.
  Cursor session({.text = "SET flatten_nested = 0"});
  catalog.apply(session);
  read_relations(client, catalog);
  read_policies(client, catalog);
  Snapshot snapshot = catalog.take();
  snapshot.surroundings.set(kDatabase, client.database());
  snapshot.surroundings.set(kDefaultSettings, read_default_settings(client));
  return snapshot;
}

}  // namespace lockstep::schema::clickhouse
