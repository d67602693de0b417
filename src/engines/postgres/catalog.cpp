#include "engines/postgres/catalog.h"

#include <algorithm>

#include "base/text.h"
#include "engines/postgres/dialect.h"

namespace lockstep::postgres {
namespace {

constexpr const char* kList = R"(
SELECT n.nspname, c.relname, c.relkind IN ('v', 'm') OR c.relispartition, greatest(c.reltuples, 0)::bigint
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND c.relpersistence <> 't'
  AND (n.nspname = $1 OR $1 = '' AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'))";

// From version 18 a NOT NULL constraint can be NOT VALID, and its column may then hold NULLs.
constexpr const char* kPrepare = R"(
PREPARE lockstep_table(regclass) AS
  SELECT relkind, relhassubclass, greatest(reltuples, 0)::bigint, EXISTS (
    SELECT FROM pg_catalog.pg_constraint WHERE conrelid = $1 AND contype = 'n' AND NOT convalidated)
  FROM pg_catalog.pg_class WHERE oid = $1;
PREPARE lockstep_columns(regclass) AS
  SELECT attnum, attname, atttypid, atttypmod, attnotnull,
    attcollation NOT IN (0, 100) AND (
      SELECT NOT collisdeterministic FROM pg_catalog.pg_collation WHERE oid = attcollation),
    atthasdef OR attidentity <> '', attgenerated <> ''
  FROM pg_catalog.pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped
  ORDER BY attnum;
PREPARE lockstep_indexes(regclass) AS
  SELECT indkey, indnkeyatts, indisprimary, indisunique, indimmediate FROM pg_catalog.pg_index
  WHERE indrelid = $1 AND indisvalid AND indpred IS NULL;
PREPARE lockstep_sequence(regclass, name) AS
  SELECT s.seqrelid::regclass FROM pg_catalog.pg_sequence s
  WHERE s.seqincrement > 0 AND pg_catalog.has_sequence_privilege(s.seqrelid, 'SELECT')
    AND s.seqrelid = coalesce(pg_catalog.pg_get_serial_sequence($1::text, $2)::regclass::oid, (
      SELECT d.refobjid FROM pg_catalog.pg_attribute a
      JOIN pg_catalog.pg_attrdef ad ON (ad.adrelid, ad.adnum) = (a.attrelid, a.attnum)
      JOIN pg_catalog.pg_depend d ON d.classid = 'pg_catalog.pg_attrdef'::regclass AND d.objid = ad.oid
      WHERE a.attrelid = $1 AND a.attname = $2 AND d.refobjid <> $1
        AND d.refclassid = 'pg_catalog.pg_class'::regclass LIMIT 1)))";

// The server refuses a constant with a character that its encoding lacks.
bool has_limited_encoding(const Client& client) {
  return client.server_encoding() != "UTF8" && client.server_encoding() != "SQL_ASCII";
}

// Two codes for one character make two stored keys read as one.
bool has_twin_codes(const Client& client) { return client.server_encoding().starts_with("EUC_"); }

// indkey lists column numbers: those of the key, then those only included. An expression is 0.
Index read_index(const Result& indexes, int row, const Result& columns) {
  std::vector<std::string> numbers = split(indexes.view(row, 0), ' ');
  numbers.resize(static_cast<size_t>(indexes.integer(row, 1)));
  Index index;
  for (const std::string& number : numbers) {
    int column = 0;
    while (column < columns.rows() && columns.view(column, 0) != number) {
      ++column;
    }
    if (column == columns.rows()) {
      return index;
    }
    index.columns.push_back(columns.text(column, 1));
  }
  index.primary = indexes.boolean(row, 2);
  index.unique = indexes.boolean(row, 3);
  // A replica that applies changes skips the check of a deferrable constraint.
  index.enforced = index.unique && indexes.boolean(row, 4);
  return index;
}

}  // namespace

CatalogReader::CatalogReader(Client& client) : client_(client), types_(client) {
  client_.execute(kPrepare);
}

Catalog CatalogReader::list(const std::string& schema) {
  Catalog catalog{.default_schema = schema};
  if (schema.empty()) {
    catalog.default_schema = client_.query("SELECT pg_catalog.current_schema()").text(0, 0);
  }
  const Result tables = client_.query(kList, {schema});
  for (int row = 0; row < tables.rows(); ++row) {
    catalog.tables.push_back({.name = {tables.text(row, 0), tables.text(row, 1)},
                              .derived = tables.boolean(row, 2),
                              .estimated_rows = static_cast<uint64_t>(tables.integer(row, 3))});
  }
  return catalog;
}

std::string CatalogReader::describing_statements(const TableName& name) {
  return fmt::format(
      "EXECUTE lockstep_table({0}); EXECUTE lockstep_columns({0}); EXECUTE lockstep_indexes({0})",
      quote_text(dialect().table_name(name)));
}

Table CatalogReader::describe(const Relation& relation, const std::vector<Result>& results) {
  const Result& facts = results.end()[-3];
  const Result& columns = results.end()[-2];
  const Result& indexes = results.end()[-1];
  if (facts.rows() != 1) {
    throw runtime_error("DATA_CHANGED", "the table was replaced during the run; run again");
  }
  Table table{.relation = relation,
              .has_snapshot = facts.view(0, 0) != "f",
              .estimated_rows = static_cast<uint64_t>(facts.integer(0, 2))};
  for (int row = 0; row < columns.rows(); ++row) {
    Column column = types_.column_of(static_cast<uint32_t>(columns.integer(row, 2)),
                                     static_cast<int>(columns.integer(row, 3)));
    column.name = columns.text(row, 1);
    column.nullable = !columns.boolean(row, 4) || facts.boolean(0, 3);
    column.loose_equality =
        column.type.kind == Kind::text && (column.loose_equality || columns.boolean(row, 5));
    column.limited_text |= has_limited_encoding(client_);
    column.has_default = columns.boolean(row, 6);
    column.generated = columns.boolean(row, 7);
    table.columns.push_back(std::move(column));
  }
  // A parent's index does not cover the rows of the tables that inherit from it.
  const bool has_children = facts.view(0, 0) == "r" && facts.boolean(0, 1);
  for (int row = 0; row < indexes.rows(); ++row) {
    Index& index = table.indexes.emplace_back(read_index(indexes, row, columns));
    index.enforced = index.enforced && !has_children && !has_twin_codes(client_);
  }
  return table;
}

Table CatalogReader::describe_query(const Relation& relation) {
  const Result result =
      client_.query("SELECT * FROM " + dialect().from_item(relation) + " LIMIT 0");
  Table table{.relation = relation};
  for (int i = 0; i < result.columns(); ++i) {
    Column column = types_.column_of(result.column_type(i), result.column_modifier(i));
    column.name = result.column_name(i);
    column.loose_equality = column.type.kind == Kind::text;  // Its collation is not told.
    column.limited_text |= has_limited_encoding(client_);
    table.columns.push_back(std::move(column));
  }
  return table;
}

std::vector<Notice> CatalogReader::lagging_sequences(const Table& table) {
  const std::string name = dialect().table_name(table.relation.name);
  std::vector<Notice> notices;
  for (const Column& column : table.columns) {
    const bool is_key = std::ranges::any_of(table.indexes, [&](const Index& index) {
      return index.unique && index.columns.front() == column.name;
    });
    if (!is_key || !column.has_default || column.type.kind != Kind::integer) {
      continue;
    }
    const std::vector<Result> found = client_.execute(fmt::format(
        "EXECUTE lockstep_sequence({}, {})", quote_text(name), quote_text(column.name)));
    if (found[0].rows() == 0) {
      continue;
    }
    const Result lag = client_.query(fmt::format(
        "SELECT last_value::numeric + is_called::int, m FROM {}, (SELECT max({}) m FROM {}) t "
        "WHERE last_value < m OR last_value = m AND NOT is_called",
        found[0].view(0, 0), quote_name(column.name), name));
    if (lag.rows() > 0) {
      notices.push_back(
          {"SEQUENCE_BEHIND",
           fmt::format(
               "the target's sequence {} is at {} but '{}' already reaches {}, so an insert "
               "would collide; run SELECT setval({}, {})",
               found[0].view(0, 0), lag.view(0, 0), column.name, lag.view(0, 1),
               quote_text(found[0].view(0, 0)), lag.view(0, 1))});
    }
  }
  return notices;
}

}  // namespace lockstep::postgres
