#include <gmock/gmock.h>

#include <filesystem>

#include "base/text.h"
#include "schema/model/snapshot_file.h"
#include "schema/postgres_support.h"
#include "support/paths.h"

namespace lockstep::test {
namespace {

using testing::StartsWith;

// A use of each rule that predicts the server.
constexpr const char* kPredictable = R"sql(
  CREATE SCHEMA "Shop";
  CREATE TYPE "Shop".mood AS ENUM ('calm', 'it''s');
  CREATE SEQUENCE down AS smallint INCREMENT -2 MINVALUE -90 START -3 CYCLE;
  CREATE TABLE "user" (
    id serial PRIMARY KEY UNIQUE, "order" bigint GENERATED ALWAYS AS IDENTITY (START 5 CACHE 2),
    s int2 DEFAULT nextval('down'), i int DEFAULT -1, b int8 DEFAULT '0', n numeric(8) DEFAULT 1.50,
    r real DEFAULT 2, d float DEFAULT '3', v varchar(9) DEFAULT 'a', w varchar(3) DEFAULT NULL, c char(2) DEFAULT 'b',
    t text COLLATE "C" DEFAULT NULL, ok bool DEFAULT 'yes', day date DEFAULT '2024-02-29', "time" timetz(3),
    at timestamptz DEFAULT now(), seen timestamp DEFAULT timezone('utc', now()), u uuid DEFAULT gen_random_uuid(),
    j jsonb DEFAULT '{}'::jsonb, tags varchar(4)[] DEFAULT '{}', m "Shop".mood DEFAULT 'calm',
    twice numeric GENERATED ALWAYS AS (n * 2) STORED,
    CHECK (i > 0 AND b <> 3000000000 OR NOT ok), CHECK (n BETWEEN -1.5 AND 9), CHECK (s NOT BETWEEN 1 AND b),
    CHECK (r > 0), CHECK (r * d / i <= n), CHECK (i + 1.5 > s % s), CHECK (abs(i) - s < 0),
    CHECK (v IN ('a', 'b')), CHECK (v NOT IN ('c')), CHECK (t NOT IN ('a', 'b')), CHECK (c IN ('a', 'b')),
    CHECK (s IN (1, 2)), CHECK (b IN (1, -2)), CHECK (n IN (1, 2.5)), CHECK (d IN (1, 2)), CHECK (m IN ('calm', 'it''s')),
    CHECK (v || 'x' LIKE t), CHECK (v !~* 'a'), CHECK (length(v) > char_length(lower(t))), CHECK (c = 'a'),
    CHECK (day < at AND seen >= CURRENT_DATE), CHECK (u IS NOT NULL), CHECK (ok IS NOT TRUE), CHECK (ok = false),
    CHECK (coalesce(v, '') <> upper(t)), CHECK ((j -> 'a' ->> 0)::int = i::bigint),
    UNIQUE NULLS NOT DISTINCT (v, c) INCLUDE (i) WITH (fillfactor = 80) DEFERRABLE, UNIQUE (u)
  ) WITH (autovacuum_enabled = off, autovacuum_vacuum_scale_factor = 0.1);
  CREATE UNLOGGED TABLE "Shop".a_table_with_a_name_so_long_that_those_of_its_keys_are_cut (
    a_column_whose_name_is_rather_long_too bigserial UNIQUE,
    owner int REFERENCES "user" ON DELETE CASCADE ON UPDATE SET NULL INITIALLY DEFERRED, u uuid,
    FOREIGN KEY (u) REFERENCES "user" (u) MATCH FULL
  );
  CREATE TABLE visit (day date NOT NULL, guest int) PARTITION BY RANGE (day);
  ALTER TABLE "user" ADD CONSTRAINT late CHECK (i < 9) NOT VALID;
  ALTER TABLE visit ALTER guest SET DEFAULT 0;
  CREATE INDEX ON "user" (v DESC NULLS LAST, i NULLS FIRST, lower(v) text_pattern_ops, (i + 1), (i + 2)) INCLUDE (b);
  CREATE UNIQUE INDEX live ON "user" ((j ->> 'k')) WITH (fillfactor = 70, deduplicate_items = off) WHERE m <> 'calm' AND ok;
  CREATE INDEX ON "user" USING gin (j jsonb_path_ops);
  CREATE VIEW brief AS SELECT id, v AS name, i + 1 AS next, 'x' AS tag FROM "user" WHERE v = 'a';
  CREATE VIEW joined AS SELECT x.*, visit.day FROM brief x LEFT JOIN visit ON guest = x.id;
  COMMENT ON COLUMN "user".v IS 'Short';
  COMMENT ON CONSTRAINT late ON "user" IS 'Later';
)sql";

class Offline : public testing::Test {
 protected:
  // With no program to be found, PostgreSQL's least of all.
  std::string plan(const std::string& from, const std::string& sql) const {
    return plan_of(from, put(folder, "new.sql", sql), {"--offline"},
                   {.environment = {"PATH=", "LOCKSTEP_POSTGRES_BIN=/none"}});
  }

  std::string snapshot(const Database& database) const {
    return put(folder, "old.json",
               run_checked(lockstep_command({"schema", "snapshot", database.url()})));
  }

  TemporaryFolder folder;
};

TEST_F(Offline, PredictsEveryAttributeAndDependencyThatTheServerHas) {
  const Database database("postgres", kPredictable);
  const schema::Snapshot real = schema::read_snapshot(snapshot(database));
  const schema::Snapshot predicted = schema::parse_snapshot(run_checked(
      lockstep_command({"schema", "snapshot", put(folder, "s.sql", kPredictable), "--offline"})));
  EXPECT_EQ(predicted.objects.size(), real.objects.size());
  const auto print = [](const schema::Object& object) {
    schema::Snapshot alone;
    alone.add(object);
    return schema::format_snapshot(alone);
  };
  for (const auto& [id, object] : real.objects) {
    EXPECT_EQ(predicted.find(id) != nullptr ? print(predicted.at(id)) : "", print(object));
  }
  EXPECT_EQ(plan(database.url(), pg_dump(database, {"--schema-only"})), "");
  EXPECT_EQ(plan(snapshot(Database("postgres18", kPredictable)), kPredictable), "");
}

TEST_F(Offline, AgreesWithTheServerOnEveryCaseThatItDecides) {
  int decided = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(project_path("tests/cases/schemas"))) {
    const Database before("postgres18", read_file(entry.path() / "old.sql", 1 << 20));
    const std::string sql = read_file(entry.path() / "new.sql", 1 << 20);
    const std::string offline = plan(before.url(), sql);
    if (!offline.starts_with("OFFLINE_UNPROVEN") && entry.path().filename() != "version-18") {
      EXPECT_EQ(offline, plan_of(before.url(), Database("postgres18", sql).url())) << entry.path();
      ++decided;
    }
  }
  EXPECT_GE(decided, 4);
}

TEST_F(Offline, RefusesByNameOnlyWhatItHasToCompareAndCannot) {
  const std::string odd =
      "CREATE TABLE t (v text CONSTRAINT odd CHECK (trim(v) <> ''), n integer DEFAULT 2 ^ 3 NOT "
      "NULL);";
  const Database empty("postgres");
  EXPECT_EQ(plan(snapshot(empty), odd), "create_table t\n");
  empty.execute(
      schema_diff(empty.url(), folder.file("new.sql"), {"--offline", "--format=sql"}).out);
  EXPECT_EQ(plan_of(empty.url(), Database("postgres", odd).url()), "");
  EXPECT_EQ(plan(snapshot(empty), odd),
            "OFFLINE_UNPROVEN: only a server can tell whether constraint t.odd has changed; leave "
            "out --offline to use scratch");
  EXPECT_THAT(plan(empty.url(), "\nCREATE DOMAIN d AS text"),
              testing::HasSubstr("new.sql:2: only a server can tell what CREATE DOMAIN"));
  EXPECT_THAT(plan(empty.url(), "CREATE TABLE t (\na int,,)"),
              testing::HasSubstr("new.sql:2: syntax error"));
  EXPECT_THAT(plan(empty.url(), "CREATE INDEX ON absent (a)"), StartsWith("SQL_ERROR"));
  EXPECT_THAT(plan(empty.url(),
                   "CREATE VIEW v AS SELECT 1" + replace_all(std::string(30000, '+'), "+", "+1")),
              StartsWith("LIMIT_EXCEEDED"));
}

}  // namespace
}  // namespace lockstep::test
