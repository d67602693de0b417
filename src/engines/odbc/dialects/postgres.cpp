#include "base/text.h"
#include "engines/odbc/dialects/dialects.h"
#include "engines/postgres/client.h"
#include "engines/postgres/scratch.h"

namespace lockstep::odbc {
namespace {

// The driver's own forms of times lose digits, infinity and the years BC.
std::vector<TypeRule> postgres_types() {
  constexpr std::string_view kShortText = "{}::varchar(48)";
  constexpr std::string_view kOwnText =
      "CASE pg_catalog.num_nulls({}) WHEN 0 THEN pg_catalog.concat({}) END";
  return {
      {"BOOL", Kind::boolean, "{}::int", "'{}'"},
      {"INT2,INT4,INT8,SERIAL,BIGSERIAL", Kind::integer},
      {"NUMERIC", Kind::decimal, "{}", "{}", unbounded_bare},
      {"MONEY", Kind::decimal, "{}::numeric", "({})::money"},
      {"FLOAT4", Kind::float32, "{}::float8"},
      {"FLOAT8", Kind::float64},
      {"VARCHAR,TEXT,NAME,CITEXT,ENUM", Kind::text, "{}", "{}", unbounded_bare},
      {"BPCHAR,CHAR", Kind::text, "{}", "{}", padded | unbounded_bare},
      {"BYTEA", Kind::binary, "{}", "pg_catalog.decode('{}', 'hex')", unbounded},
      {"UUID", Kind::uuid, kShortText},
      {"JSONB", Kind::json, "{}::text", "{}", unbounded},
      {"JSON", Kind::json, "{}::text", "{}", unbounded | incomparable},
      {"ARRAY", Kind::array, "{}::text", "{}", unbounded},
      {"BIT,VARBIT", Kind::bits, "{}::text", "{}", unbounded},
      {"DATE", Kind::date, kShortText},
      {"TIME", Kind::time, kShortText},
      {"TIMETZ", Kind::time, kShortText, "{}", incomparable},
      {"TIMESTAMP", Kind::timestamp, kShortText},
      {"TIMESTAMPTZ", Kind::instant, "({} AT TIME ZONE 'UTC')::varchar(48)"},
      {"*", Kind::other, kOwnText, "{}", unbounded},
  };
}

PinRule postgres_setting(const std::string& name, const std::string& value) {
  return {name, value, fmt::format("SET LOCAL {} = '{}'", name, value), "SHOW " + name};
}

constexpr CatalogSql kPostgresCatalog{
    .current_schema = "SELECT pg_catalog.current_schema()",
    .tables =
        "SELECT n.nspname, c.relname, (c.relkind IN ('v', 'm'))::int + 2 * c.relispartition::int, "
        "c.reltuples::bigint FROM pg_catalog.pg_class c "
        "JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace "
        "WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname !~ '^(pg_|information_schema)'",
    .columns =
        "SELECT a.attname, CASE WHEN b.typcategory = 'A' THEN 'array<' || (SELECT CASE "
        "e.typcategory WHEN 'E' THEN 'enum' ELSE e.typname END FROM pg_catalog.pg_type e WHERE "
        "e.oid = b.typelem) || '>' WHEN b.typcategory = 'E' THEN 'enum' WHEN b.typname = 'char' "
        "THEN 'text' "
        "ELSE b.typname END, information_schema._pg_char_max_length(b.oid, a.atttypmod), "
        "information_schema._pg_numeric_scale(b.oid, a.atttypmod), (NOT a.attnotnull)::int "
        "FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_type t ON t.oid = a.atttypid "
        "JOIN pg_catalog.pg_type b ON b.oid = COALESCE(NULLIF(t.typbasetype, 0), t.oid) "
        "WHERE a.attrelid = pg_catalog.format('%I.%I', {schema}, {table})::regclass "
        "AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum",
    .keys =
        "SELECT i.indexrelid, a.attname, i.indisprimary::int FROM pg_catalog.pg_index i "
        "CROSS JOIN pg_catalog.unnest(i.indkey) WITH ORDINALITY k (attnum, place) "
        "LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum "
        "WHERE i.indrelid = pg_catalog.format('%I.%I', {schema}, {table})::regclass "
        "AND i.indisunique AND i.indpred IS NULL AND k.place <= i.indnkeyatts ORDER BY 1, k.place",
    .identity =
        "SELECT extract(epoch FROM pg_catalog.pg_postmaster_start_time()), "
        "pg_catalog.current_database()",
    .spans_schemas = true,
};

constexpr HashSql kPostgresHash{
    .md5 = "('x' || substr(md5(convert_to({}, 'UTF8')), 18))::bit(60)::bigint",
    .text = R"((({})::text COLLATE "C"))",
    .number_text = "({})::text",
    .hex = "encode({}, 'hex')",
    .length = "length({})",
    .trimmed = R"(btrim({}, E' \t\n\x0b\f\r'))",
    .groups_by_position = true,
};

class Postgres : public OdbcDialect {
 public:
  Postgres()
      : OdbcDialect({
            .engine = "odbc-postgres",
            .name = "postgres",
            .products = {"PostgreSQL"},
            .types = postgres_types(),
            .pins = {postgres_setting("TimeZone", "UTC"), postgres_setting("DateStyle", "ISO, YMD"),
                     postgres_setting("extra_float_digits", "3"),
                     postgres_setting("row_security", "off"),
                     postgres_setting("standard_conforming_strings", "on"),
                     postgres_setting("bytea_output", "hex"),
                     postgres_setting("idle_in_transaction_session_timeout", "0")},
            .pins_are_local = true,
            .catalog = kPostgresCatalog,
            .has_masks = false,
            .lexis = {.has_backslash_escapes = true, .unsupported = {"$"}},
            .begin_snapshot = {"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"},
            .exact = R"(pg_catalog.concat({}) COLLATE "C")",
            .hash = kPostgresHash,
        }) {}

  // A table that is rewritten after the snapshot began reads as empty, and LOCK takes no snapshot.
  // It is refused for some kinds of table; the driver then rolls back just that statement.
  void lock(Link& link, const Relation& relation) const override {
    try {
      if (relation.query.empty()) {
        link.execute("LOCK TABLE " + table_name(relation.name) + " IN ACCESS SHARE MODE");
      }
    } catch (const Error& error) {
      if (error.error_class() == ErrorClass::runtime) {
        throw;
      }
    }
  }

  void start(Link& link, Access access) override {
    // The driver has just set it for the session. A pooler hands out the connection that it got
    // back last, which is that one.
    link.execute("RESET extra_float_digits");
    OdbcDialect::start(link, access);
    if (link.query_value("SELECT pg_catalog.chr(10)") != "\n") {
      throw make_error(
          "DRIVER_INCOMPATIBLE",
          "the driver returns LF as CRLF; add LFConversion=0 to the connection string");
    }
  }

  // The catalog names an array after its elements, as in array<int4>.
  Column column_of(const Described& described) const override {
    Column column = OdbcDialect::column_of(described);
    if (const std::string& name = described.type; name.starts_with("array<")) {
      const size_t start = name.find('<') + 1;
      Described element = described;
      element.type = name.substr(start, name.size() - start - 1);
      column.type.element = std::make_shared<ColumnType>(OdbcDialect::column_of(element).type);
    }
    return column;
  }

  std::string text_literal(std::string_view text, bool /*is_national*/) const override {
    return postgres::quote_text(text);
  }

  ScratchSql scratch() const override { return postgres::scratch_tables(); }
};

}  // namespace

std::unique_ptr<OdbcDialect> postgres_dialect() { return std::make_unique<Postgres>(); }

}  // namespace lockstep::odbc
