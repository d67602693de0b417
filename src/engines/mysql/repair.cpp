#include "engines/mysql/repair.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "engines/mysql/dialect.h"
#include "engines/mysql/references.h"
#include "engines/mysql/rehearsal.h"

namespace lockstep::mysql {
namespace {

// MySQL's JSON type is never equal to a string.
std::string guard(const Column& column, const Value& value) {
  return column.type.kind == Kind::json
             ? dialect().exact_match(column, {dialect().literal(column, value)})
             : "";
}

bool is_replica(Client& client) {
  if (client.query("SELECT @@global.read_only + 0").at(0).at(0) != "0") {
    return true;
  }
  try {
    return !client.query("SHOW REPLICA STATUS").empty();
  } catch (const Error& error) {
    if (error.error_class() == ErrorClass::runtime) {
      throw;
    }
    return false;  // It takes a privilege that a reader seldom has.
  }
}

bool has_before_triggers(Client& client, const TableName& table) {
  return !client
              .query(
                  fmt::format("SELECT 1 FROM information_schema.TRIGGERS WHERE ACTION_TIMING = "
                              "'BEFORE' AND EVENT_OBJECT_SCHEMA = {} AND EVENT_OBJECT_TABLE = {}",
                              quote_text(table.schema), quote_text(table.name)))
              .empty();
}

// The mode is the one that the rows were read under, made strict: the server's own may store '' as
// NULL. Under repeatable read a guard locks what it reads, so no child can slip in behind it.
std::vector<std::string> opening(Client& client) {
  const std::string reading_mode = client.query("SELECT @@session.sql_mode").at(0).at(0);
  return {"SET NAMES utf8mb4",
          "SET time_zone = '+00:00'",
          "SET sql_mode = " + quote_text(reading_mode + ",STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO"),
          "SET sql_auto_is_null = 0, foreign_key_checks = 1, unique_checks = 1",
          "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
          "START TRANSACTION"};
}

std::string escape_statement(const std::string& sql) {
  return "SET @lockstep = " + quote_text(sql) +
         "; PREPARE lockstep FROM @lockstep; EXECUTE lockstep; DEALLOCATE PREPARE lockstep";
}

// Only InnoDB has foreign keys. Other engines than these keep their rows somewhere else.
void describe_reach(Client& client, const Table& table, const std::string& engine,
                    RepairTarget& target) {
  constexpr std::array kSelfContained{"MyISAM", "Aria", "MEMORY", "ROCKSDB"};
  if (engine == "InnoDB") {
    target.references = references_to(client, table);
  } else if (std::ranges::count(kSelfContained, engine) == 0) {
    target.obstacles[Write::remove] = target.obstacles[Write::update] = fmt::format(
        "the target is a {}, so the foreign keys that refer to its rows cannot be seen (map the "
        "table behind it)",
        engine.empty() ? "view" : engine + " table");
  }
}

// MariaDB's, named by a default such as nextval(`shop`.`ids`). The values in its cache may be still
// to come. AUTO_INCREMENT needs no care, since it moves past an explicit value.
std::optional<Sequence> sequence_of(Client& client, const Table& table, const std::string& column,
                                    std::string_view default_value) {
  constexpr std::string_view kCall = "nextval(";
  if (!client.is_mariadb() || !default_value.starts_with(kCall) || !default_value.ends_with("`)")) {
    return std::nullopt;
  }
  Sequence sequence{.column = column,
                    .name = std::string(trim_end(default_value.substr(kCall.size()), ')'))};
  const std::string state =
      "SELECT GREATEST(start_value, next_not_cached_value - CAST(cache_size AS SIGNED) * "
      "increment) FROM " +
      sequence.name + " WHERE increment > 0";
  if (!client.is_denied(state)) {
    const std::vector<Client::TextRow> rows = client.query(state);
    sequence.next = rows.empty() ? std::nullopt : parse_integer(rows[0][0]);
  }
  sequence.remedy =
      fmt::format("SELECT SETVAL({}, N), with N from SELECT MAX({}) FROM {}", sequence.name,
                  quote_name(column), dialect().table_name(table.relation.name));
  return sequence;
}

}  // namespace

RepairTarget describe_repair(Client& client, const Table& table) {
  const std::string only_table =
      fmt::format(" WHERE TABLE_SCHEMA = {} AND TABLE_NAME = {}",
                  quote_text(table.relation.name.schema), quote_text(table.relation.name.name));
  RepairTarget target{.opening = opening(client),
                      .guard = guard,
                      .rehearse = Rehearsal(client, table.relation.name),
                      .escape_statement = escape_statement,
                      .has_before_triggers = has_before_triggers(client, table.relation.name),
                      .is_replica = is_replica(client)};
  describe_reach(
      client, table,
      client.query("SELECT ENGINE FROM information_schema.TABLES" + only_table).at(0).at(0),
      target);
  for (const Client::TextRow& row :
       client.query("SELECT COLUMN_NAME, EXTRA, COLUMN_DEFAULT FROM information_schema.COLUMNS" +
                    only_table + " ORDER BY ORDINAL_POSITION")) {
    if (contains(to_lower(row[1]), "on update")) {
      target.self_updating.push_back(row[0]);
    }
    if (std::optional<Sequence> sequence = sequence_of(client, table, row[0], row[2])) {
      target.sequences.push_back(std::move(*sequence));
    }
  }
  return target;
}

}  // namespace lockstep::mysql
