#include "engines/postgres/repair.h"

#include "base/text.h"
#include "engines/postgres/dialect.h"
#include "engines/postgres/references.h"
#include "engines/postgres/rehearsal.h"
#include "engines/postgres/sequences.h"
#include "value/packing.h"

namespace lockstep::postgres {
namespace {

// A write reaches the table, its partitions and inheriting tables, and whatever a view reads. Rules
// fire only for the table that a statement names, which behind a view may be any of them.
constexpr const char* kReach = R"(
WITH RECURSIVE reached(oid) AS (
  SELECT $1::regclass::oid
  UNION SELECT next.oid FROM reached, LATERAL (
    SELECT inhrelid FROM pg_catalog.pg_inherits WHERE inhparent = reached.oid
    UNION ALL SELECT d.refobjid FROM pg_catalog.pg_rewrite r
    JOIN pg_catalog.pg_class v ON v.oid = r.ev_class AND v.relkind = 'v'
    JOIN pg_catalog.pg_depend d ON d.classid = 'pg_catalog.pg_rewrite'::regclass AND d.objid = r.oid
    WHERE r.ev_class = reached.oid AND r.ev_type = '1'
      AND d.refclassid = 'pg_catalog.pg_class'::regclass) next(oid))
SELECT array_agg(c.oid), bool_or(c.relkind = 'v'), bool_or(c.relkind = 'f'),
  pg_catalog.pg_relation_is_updatable($1::regclass, true),
  (SELECT string_agg(ev_type::text, '') FROM pg_catalog.pg_rewrite
   WHERE ev_class IN (SELECT oid FROM reached) AND ev_enabled <> 'D'),
  pg_catalog.pg_is_in_recovery() OR pg_catalog.current_setting('default_transaction_read_only')::bool
    OR EXISTS (SELECT FROM pg_catalog.pg_subscription_rel WHERE srrelid IN (SELECT oid FROM reached)),
  EXISTS (SELECT FROM pg_catalog.pg_trigger
    WHERE tgrelid IN (SELECT oid FROM reached) AND tgtype & 3 = 3 AND tgenabled <> 'D')
FROM reached JOIN pg_catalog.pg_class c USING (oid))";

// For each column, whether it takes no UPDATE, and whether it may choose a partition. Any may where
// the key is an expression, or behind a view.
constexpr std::string_view kColumnRoles = R"(
SELECT a.attname, a.attidentity = 'a', EXISTS (
  SELECT FROM pg_catalog.pg_partitioned_table p WHERE partrelid = ANY ({})
    AND ($2 OR partexprs IS NOT NULL OR a.attname IN (
      SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = partrelid AND attnum = ANY (partattrs))))
FROM pg_catalog.pg_attribute a WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped)";

// Naming a type takes a privilege that writing to its column does not.
constexpr const char* kDeclaredTypes = R"(
SELECT attname, pg_catalog.format_type(atttypid, atttypmod) FROM pg_catalog.pg_attribute
JOIN pg_catalog.pg_type t ON t.oid = atttypid
WHERE attrelid = $1::regclass AND attnum > 0 AND pg_catalog.has_schema_privilege(t.typnamespace, 'USAGE'))";

// How pg_rewrite spells a command, and its bit in the answer of pg_relation_is_updatable.
struct Command {
  Write write;
  std::string_view name;
  std::string_view event;
  int bit;
};

constexpr std::array kCommands{Command{Write::update, "UPDATE", "2", 4},
                               Command{Write::insert, "INSERT", "3", 8},
                               Command{Write::remove, "DELETE", "4", 16}};

// The CASE gives the constant the column's type, so that one output function writes both. That also
// tells 1.5 from 1.50, and '1 day' from '24 hours'.
std::string guard(const Column& column, const Value& value) {
  const Kind kind = column.type.kind;
  const bool keeps_scale = kind == Kind::decimal && !column.type.scale;
  if (kind != Kind::json && kind != Kind::array && kind != Kind::other && kind != Kind::time &&
      !keeps_scale) {
    return "";
  }
  return fmt::format("concat({0}) = concat(CASE WHEN false THEN {0} ELSE {1} END)",
                     quote_name(column.name), dialect().literal(column, value));
}

std::string escape_statement(const std::string& sql) {
  const std::string block = "BEGIN EXECUTE " + quote_text(sql) + "; END";
  return "DO " + dialect().literal({.type = {.kind = Kind::text}}, Value::of_text(block));
}

std::map<Write, std::string> obstacles_in(const Result& reach) {
  std::map<Write, std::string> obstacles;
  for (const Command& command : kCommands) {
    if ((reach.integer(0, 3) & command.bit) == 0) {
      obstacles[command.write] = fmt::format("the target takes no {}", command.name);
    } else if (contains(reach.view(0, 4), command.event)) {
      obstacles[command.write] =
          fmt::format("a rule on the target turns each {} into other statements", command.name);
    } else if (reach.boolean(0, 2) && command.write != Write::insert) {
      obstacles[command.write] =
          "the target's rows are in a foreign table, whose foreign keys cannot be seen (repair "
          "that server itself)";
    }
  }
  return obstacles;
}

auto rehearsal_in(Client& client, const std::string& table) {
  const Result columns = client.query(kDeclaredTypes, {table});
  std::map<std::string, std::string> types;
  for (int row = 0; row < columns.rows(); ++row) {
    types[columns.text(row, 0)] = columns.text(row, 1);
  }
  return [&client, types](const Column& column, std::span<const Value> values) {
    if (const auto type = types.find(column.name); type != types.end()) {
      return cast_values(client, column, type->second, values);
    }
    StoredValues as_given;
    for (const Value& value : values) {
      as_given.emplace_back(pack({&value, 1}));
    }
    return as_given;
  };
}

std::vector<std::string> columns_with(const Result& roles, int role) {
  std::vector<std::string> names;
  for (int row = 0; row < roles.rows(); ++row) {
    if (roles.boolean(row, role)) {
      names.push_back(roles.text(row, 0));
    }
  }
  return names;
}

}  // namespace

// Under repeatable read, a cascade fails if it meets a child that its guard could not yet see.
RepairTarget describe_repair(Client& client, const Table& table) {
  const std::string name = dialect().table_name(table.relation.name);
  const Result reach = client.query(kReach, {name});
  const std::string holders = quote_text(reach.view(0, 0)) + "::oid[]";
  const Result roles = client.query(fmt::format(kColumnRoles, holders), {name, reach.text(0, 1)});
  return {.opening = {"BEGIN ISOLATION LEVEL REPEATABLE READ", "SET LOCAL client_encoding = 'UTF8'",
                      "SET LOCAL standard_conforming_strings = on", "SET LOCAL TimeZone = 'UTC'",
                      "SET LOCAL DateStyle = 'ISO, YMD'", "SET LOCAL IntervalStyle = 'postgres'",
                      "SET LOCAL extra_float_digits = 3", "SET LOCAL row_security = off",
                      "SET CONSTRAINTS ALL DEFERRED"},
          .closing = {"SET CONSTRAINTS ALL IMMEDIATE"},
          .insert_option = "OVERRIDING SYSTEM VALUE",
          .guard = guard,
          .rehearse = rehearsal_in(client, name),
          .escape_statement = escape_statement,
          .obstacles = obstacles_in(reach),
          .references = references_to(client, table, reach.boolean(0, 1), holders),
          .sequences = sequences_of(client, table, holders),
          .insert_only = columns_with(roles, 1),
          .partition_key = columns_with(roles, 2),
          .has_before_triggers = reach.boolean(0, 6),
          .is_replica = reach.boolean(0, 5)};
}

}  // namespace lockstep::postgres
