// A repair touches no row but those of its keys.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "support/repair.h"
#include "support/summary.h"

namespace lockstep::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kByKey = "  t: {SIDES, key: k}";
constexpr const char* kOnlyFirst = "CREATE TABLE t (k int, v int); INSERT INTO t VALUES (1, 1);";

std::string child_of(const std::string& parent) {
  return fmt::format(
      "CREATE TABLE child (p int, FOREIGN KEY (p) REFERENCES {} ON DELETE CASCADE ON UPDATE SET "
      "NULL); INSERT INTO child VALUES (2);",
      parent);
}

class RepairReach : public testing::TestWithParam<Way> {
 protected:
  static std::string repair(const Database& source, const Database& target,
                            const std::string& mappings = kByKey) {
    return run_and_repair(Workplace(source, target, mappings), target, GetParam());
  }

  // The source lacks the keys 2 and 3, and `child` refers to 2.
  static void expect_only_the_free_row_deleted(const Database& target) {
    EXPECT_THAT(repair(Database("sqlite", kOnlyFirst), target),
                HasSubstr("rows of 'child' refer to them"));
    EXPECT_EQ(target.execute("SELECT k FROM t ORDER BY k"), "1\n2");
    EXPECT_EQ(target.execute("SELECT count(p) FROM child"), "1");
  }
};

TEST_P(RepairReach, NoDeleteCascadesThroughAView) {
  for (const char* server : {"postgres", "mariadb", "mysql84", "sqlite"}) {
    const Database target(server,
                          "CREATE TABLE base (id int PRIMARY KEY, v int); INSERT INTO base VALUES "
                          "(1, 1), (2, 2); CREATE VIEW inside AS SELECT * FROM base;"
                          "CREATE VIEW t AS SELECT id AS k, v FROM inside;" +
                              child_of("base (id)"));
    EXPECT_THAT(repair(Database("sqlite", kOnlyFirst), target), HasSubstr("the target is a view"))
        << server;
    EXPECT_EQ(target.execute("SELECT count(*) FROM child JOIN base ON id = p"), "1") << server;
  }
}

TEST_P(RepairReach, AViewIsRepairedWhereNothingRefersToItsTable) {
  const Database source("sqlite", std::string(kOnlyFirst) + "INSERT INTO t VALUES (3, 3)");
  const Database target("postgres",
                        "CREATE TABLE base (k int PRIMARY KEY, v int); INSERT INTO base VALUES (1, "
                        "0), (2, 2); CREATE VIEW t AS SELECT * FROM base");
  repair(source, target);
  EXPECT_EQ(target.execute("SELECT * FROM base ORDER BY k"), "1|1\n3|3");
}

TEST_P(RepairReach, NoDeleteCascadesFromAPartition) {
  expect_only_the_free_row_deleted(Database(
      "postgres",
      "CREATE TABLE t (k int PRIMARY KEY, v int) PARTITION BY RANGE (k);"
      "CREATE TABLE half PARTITION OF t FOR VALUES FROM (0) TO (50) PARTITION BY RANGE (k);"
      "CREATE TABLE leaf PARTITION OF half FOR VALUES FROM (0) TO (9);"
      "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3);" +
          child_of("leaf (k)")));
}

TEST_P(RepairReach, NoDeleteCascadesFromTheTableThatAPartitionBelongsTo) {
  expect_only_the_free_row_deleted(
      Database("postgres",
               "CREATE TABLE whole (k int PRIMARY KEY, v int) PARTITION BY RANGE (k);"
               "CREATE TABLE t PARTITION OF whole DEFAULT;"
               "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3);" +
                   child_of("whole (k)")));
}

TEST_P(RepairReach, NoDeleteCascadesFromAnInheritingTable) {
  const std::string tables =
      "CREATE TABLE t (k int, v int); CREATE TABLE heir (own int UNIQUE, UNIQUE (k)) INHERITS (t);"
      "INSERT INTO heir VALUES (1, 1, 1), (2, 2, 2), (3, 3, 3);";
  expect_only_the_free_row_deleted(Database("postgres", tables + child_of("heir (k)")));

  const Database target("postgres", tables + child_of("heir (own)"));
  EXPECT_THAT(repair(Database("sqlite", kOnlyFirst), target),
              HasSubstr("only an inheriting table"));
  EXPECT_EQ(target.execute("SELECT count(*) FROM child"), "1");
}

TEST_P(RepairReach, AChildIsFoundByTheForeignKeysOwnEquality) {
  const std::vector<std::array<std::string, 4>> cases{
      {"sqlite", "", "text COLLATE NOCASE", "text"},
      {"postgres", "CREATE EXTENSION citext;", "citext", "citext COLLATE \"C\""},
      {"postgres", "CREATE SCHEMA far; CREATE EXTENSION citext SCHEMA far;", "far.citext",
       "far.citext"},
      {"postgres",
       "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = "
       "false);",
       "text COLLATE blind", "text COLLATE \"C\""},
      {"mariadb", "", "varchar(3)", "varchar(3)"}};
  const Database source("sqlite", "CREATE TABLE t (k text)");
  for (const auto& [server, preparation, parent, child] : cases) {
    const Database target(
        server,
        fmt::format("{} CREATE TABLE t (k {} PRIMARY KEY); CREATE TABLE child (p {}, FOREIGN "
                    "KEY (p) REFERENCES t (k) ON DELETE CASCADE); INSERT INTO t VALUES "
                    "('a'), ('b'); INSERT INTO child VALUES ('A')",
                    preparation, parent, child));
    repair(source, target);
    EXPECT_EQ(target.execute("SELECT k FROM t; SELECT p FROM child"), "a\nA") << parent;
  }
}

TEST_P(RepairReach, ASqliteChildIsFoundByItsParentsAffinity) {
  const Database target("sqlite",
                        "CREATE TABLE t (k text PRIMARY KEY); CREATE TABLE child (p REFERENCES T);"
                        "INSERT INTO t VALUES ('1'), ('2'); INSERT INTO child VALUES (1)");
  repair(Database("sqlite", "CREATE TABLE t (k text)"), target);
  EXPECT_EQ(target.execute("SELECT k FROM t; PRAGMA foreign_key_check"), "1");
}

TEST_P(RepairReach, NoUpdateTakesAValueFromItsChildren) {
  const Database source("sqlite",
                        std::string(kOnlyFirst) + "INSERT INTO t VALUES (2, 20), (3, 30)");
  for (const char* server : {"postgres", "mariadb", "mysql84", "sqlite"}) {
    const Database target(server,
                          "CREATE TABLE t (k int PRIMARY KEY, v int UNIQUE); INSERT INTO t VALUES "
                          "(1, 1), (2, 2), (3, 3);" +
                              child_of("t (v)"));
    EXPECT_THAT(repair(source, target), HasSubstr("rows of 'child' refer to them")) << server;
    EXPECT_EQ(target.execute("SELECT v FROM t ORDER BY k; SELECT p FROM child"), "1\n2\n30\n2")
        << server;
  }
}

TEST_P(RepairReach, NorThroughAGeneratedColumn) {
  const Database target(
      "postgres",
      "CREATE TABLE t (k int PRIMARY KEY, v int, g int GENERATED ALWAYS AS (v + 2) "
      "STORED UNIQUE); INSERT INTO t VALUES (1, 0);" +
          child_of("t (g)"));
  repair(Database("sqlite", kOnlyFirst), target);
  EXPECT_EQ(target.execute("SELECT p FROM child"), "2");
}

TEST_P(RepairReach, ARuleIsNotTrusted) {
  const Database target("postgres",
                        "CREATE TABLE t (k int, v int); INSERT INTO t VALUES (1, 1), (2, 2);"
                        "CREATE TABLE other AS SELECT 1 AS n;"
                        "CREATE RULE r AS ON DELETE TO t DO ALSO DELETE FROM other");
  EXPECT_THAT(repair(Database("sqlite", kOnlyFirst), target), HasSubstr("a rule on the target"));
  EXPECT_EQ(target.execute("SELECT n FROM other"), "1");
}

TEST_P(RepairReach, ALooseEqualityDoesNotReachATwinKey) {
  const std::string table = "CREATE TABLE t (k numeric, v int); INSERT INTO t VALUES (1.5, 1)";
  const Database target("postgres", table + ", (2.5, 1), (2.50, 1)");
  const Database source("postgres", table + ", (2.5, 1), (2.50, 2)");
  repair(source, target);
  EXPECT_EQ(target.execute("SELECT * FROM t ORDER BY k, v"), "1.5|1\n2.5|1\n2.50|2");
}

TEST_P(RepairReach, RowsThatReferToEachOtherAreWrittenInOrder) {
  const std::string table =
      "CREATE TABLE t (k int PRIMARY KEY, boss int, FOREIGN KEY (boss) REFERENCES t (k));";
  const Database source("sqlite", table + "INSERT INTO t VALUES (1, 2), (2, 3), (3, NULL), (4, 1)");
  for (const char* server : {"postgres", "mariadb", "sqlite"}) {
    const Database target(server,
                          table + "INSERT INTO t VALUES (9, NULL), (8, 9), (7, 8), (6, 7), (4, 6)");
    repair(source, target);
    EXPECT_EQ(target.execute("SELECT k * 10 + coalesce(boss, 0) FROM t ORDER BY k"),
              "12\n23\n30\n41")
        << server;
  }
}

TEST_P(RepairReach, ChildrenOfARowThatIsLeftOutAreLeftOutToo) {
  const Database source(
      "sqlite",
      "CREATE TABLE t (k int, v text); INSERT INTO t VALUES (1, 'a'), (2, 'long');"
      "CREATE TABLE c (k int, p int); INSERT INTO c VALUES (1, 1), (2, 2)");
  const Database target("postgres",
                        "CREATE TABLE t (k int PRIMARY KEY, v varchar(1));"
                        "CREATE TABLE c (k int PRIMARY KEY, p int REFERENCES t)");
  EXPECT_THAT(repair(source, target, "  c: {SIDES, key: k}\n  t: {SIDES, key: k}"),
              HasSubstr("c: left out as they would refer to rows of 't' that are left out: 1 row"));
  EXPECT_EQ(target.execute("SELECT * FROM c"), "1|1");
}

TEST_P(RepairReach, NoRowLeavesThePartitionThatAChildRefersTo) {
  const Database source("sqlite",
                        "CREATE TABLE t (k int, v int); INSERT INTO t VALUES (2, 7), (3, 7)");
  for (const char* key : {"v", "(v + 0)"}) {
    const Database target("postgres", fmt::format(R"(
        CREATE TABLE t (k int, v int) PARTITION BY LIST ({});
        CREATE TABLE one PARTITION OF t (PRIMARY KEY (k)) FOR VALUES IN (1);
        CREATE TABLE rest PARTITION OF t DEFAULT; INSERT INTO t VALUES (2, 1), (3, 1); {})",
                                                  key, child_of("one")));
    EXPECT_THAT(repair(source, target), HasSubstr("rows of 'child' refer to them"));
    EXPECT_EQ(target.execute("SELECT k, v, p FROM t, child ORDER BY k"), "2|1|2\n3|7|2");
  }
}

TEST_P(RepairReach, NorDoesATriggerTakeAValueFromItsChildren) {
  const Database source("sqlite",
                        "CREATE TABLE t (k int, v int); INSERT INTO t VALUES (2, 7), (3, 8)");
  const std::string table =
      "CREATE TABLE t (k int, v int, u int UNIQUE); INSERT INTO t VALUES (2, 2, 2), (3, 3, 3);" +
      child_of("t (u)");
  for (const auto& [server, trigger] :
       {std::pair{"postgres",
                  "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN new.u = new.v; "
                  "RETURN new; END';"
                  "CREATE TRIGGER copy BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION f()"},
        std::pair{"mariadb",
                  "CREATE TRIGGER copy BEFORE UPDATE ON t FOR EACH ROW SET new.u = new.v"}}) {
    const Database target(server, table + trigger);
    repair(source, target, "  t: {SIDES, key: k, fields: {u: {exclude: true}}}");
    EXPECT_EQ(target.execute("SELECT concat(v, u, p) FROM t, child ORDER BY k"), "222\n882")
        << server;
  }
}

TEST_P(RepairReach, TablesThatReferToEachOtherAreWrittenRowByRow) {
  const std::string tables =
      "CREATE TABLE staff (k int PRIMARY KEY, store int); CREATE TABLE store (k int PRIMARY KEY, "
      "boss int REFERENCES staff);"
      "ALTER TABLE staff ADD FOREIGN KEY (store) REFERENCES store; INSERT INTO store VALUES (1, "
      "NULL);";
  const Database source("postgres", tables +
                                        "INSERT INTO staff VALUES (3, 1); INSERT INTO store VALUES "
                                        "(3, 3); INSERT INTO staff VALUES (4, 3)");
  const Database target("postgres", tables);
  repair(source, target, "  staff: {SIDES}\n  store: {SIDES}");
  EXPECT_EQ(summary_of({"diff", source.url(), target.url()}), "match");
}

TEST_P(RepairReach, AStatementThatMustFailDoesNotUndoTheOthers) {
  const Database source(
      "sqlite",
      "CREATE TABLE t (k int, v int, n int); INSERT INTO t VALUES (1, 1, 5), (2, 2, 2), (3, 3, 3)");
  const Database target(
      "postgres",
      "CREATE TABLE t (k int, v int, n int GENERATED ALWAYS AS IDENTITY, own int NOT NULL);"
      "INSERT INTO t (k, v, own) VALUES (1, 1, 0), (2, 0, 0)");
  EXPECT_THAT(repair(source, target),
              AllOf(HasSubstr("takes no UPDATE"), HasSubstr("has no default")));
  EXPECT_EQ(target.execute("SELECT k, v, n FROM t ORDER BY k"), "1|1|1\n2|2|2");
}

INSTANTIATE_TEST_SUITE_P(Ways, RepairReach, testing::Values(Way::apply, Way::script),
                         [](const auto& each) {
                           return each.param == Way::apply ? "apply" : "script";
                         });

// Repairs `t` as a login of the database's name.
std::string repair_as_own_login(const Database& source, const Database& target) {
  const Workplace work(source, target, kByKey);
  write_file(work.file("lockstep.yaml"),
             replace_all(work.read("lockstep.yaml"), target.url(), target.url_as(target.name())));
  return run_and_repair(work, target, Way::apply);
}

TEST(RepairByALimitedLogin, WithholdsWhatHiddenForeignKeysCouldFollow) {
  const Database source("sqlite",
                        "CREATE TABLE t (k int, v int, u int); INSERT INTO t VALUES "
                        "(1, 1, 1), (4, 4, 40), (5, 5, 5)");
  for (const char* server : {"mariadb", "mysql84"}) {
    const Database target(server,
                          "CREATE TABLE t (k int PRIMARY KEY, v int, u int UNIQUE);"
                          "INSERT INTO t VALUES (1, 0, 1), (2, 2, 2), (3, 3, 3), (4, 4, 4)");
    const Database elsewhere(server, child_of(target.name() + ".t (k)"));
    const auto grant = [&](const std::string& privilege) {
      target.execute(fmt::format("GRANT {} TO {}", privilege, target.name()));
      return repair_as_own_login(source, target);
    };
    const std::string rows = "SELECT group_concat(k, v, u ORDER BY k) FROM t";
    target.execute("CREATE USER " + target.name());
    EXPECT_THAT(grant("ALL ON t"), HasSubstr("GRANT REFERENCES ON *.*")) << server;
    EXPECT_THAT(grant("ALL ON *"), HasSubstr("GRANT REFERENCES ON *.*")) << server;
    EXPECT_THAT(grant("CREATE ON *.*"), HasSubstr("GRANT REFERENCES ON *.*")) << server;
    EXPECT_EQ(target.execute(rows), "111,222,333,444,555");
    EXPECT_THAT(grant("REFERENCES ON *.*"), HasSubstr("cannot read")) << server;
    EXPECT_EQ(target.execute(rows), "111,222,333,4440,555");
    EXPECT_THAT(grant("SELECT ON " + elsewhere.name() + ".child"), HasSubstr("refer to them"));
    EXPECT_EQ(target.execute(rows), "111,222,4440,555");
    EXPECT_EQ(elsewhere.execute("SELECT p FROM child"), "2");
    target.execute("DROP USER " + target.name());
  }
}

TEST(RepairByALimitedLogin, SeesEveryForeignKeyUnderAnyGlobalPrivilegeOnColumns) {
  const Database source("sqlite", "CREATE TABLE t (k int); INSERT INTO t VALUES (1)");
  for (const char* server : {"mariadb", "mysql84"}) {
    const Database target(server, "CREATE TABLE t (k int PRIMARY KEY); INSERT t VALUES (1), (2)");
    const Database elsewhere(server, child_of(target.name() + ".t (k)"));
    for (const char* privilege : {"SELECT", "INSERT", "UPDATE"}) {
      target.execute(fmt::format("CREATE USER {0}; GRANT ALL ON t TO {0}; GRANT {1} ON *.* TO {0}",
                                 target.name(), privilege));
      EXPECT_THAT(repair_as_own_login(source, target), HasSubstr("refer to them"));
      EXPECT_EQ(elsewhere.execute("SELECT p FROM child"), "2") << server << ' ' << privilege;
      target.execute("DROP USER " + target.name());
    }
  }
}

TEST(RepairByALimitedLogin, WithholdsWhatRowsHiddenByRowSecurityCouldFollow) {
  const Database target("postgres",
                        "CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 0), "
                        "(2, 2);" +
                            child_of("t") + "ALTER TABLE child ENABLE ROW LEVEL SECURITY");
  target.execute(fmt::format("CREATE ROLE {0} LOGIN; GRANT ALL ON t, child TO {0}", target.name()));
  EXPECT_THAT(repair_as_own_login(Database("sqlite", kOnlyFirst), target),
              HasSubstr("cannot read all of 'child'"));
  EXPECT_EQ(target.execute("SELECT v FROM t ORDER BY k; SELECT p FROM child"), "1\n2\n2");
  target.execute(fmt::format("DROP OWNED BY {0}; DROP ROLE {0}", target.name()));
}

TEST(RepairBesideWriters, AChildThatArrivesDuringTheDeleteSurvives) {
  const Database source("sqlite", kOnlyFirst);
  const Database target("postgres",
                        "CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1), "
                        "(2, 2); CREATE TABLE child (p int REFERENCES t ON DELETE CASCADE)");
  const Workplace work(source, target, kByKey);
  work.run({"run"});
  // It commits once the delete waits for it.
  Process writer(target.client(), {.input = R"(BEGIN; INSERT INTO child VALUES (2);
    DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted
      AND pg_backend_pid() = ANY (pg_blocking_pids(pid))) LOOP PERFORM pg_sleep(0.01); END LOOP; END $$;
    COMMIT)"});
  wait_until([&] {
    return target.execute(
               "SELECT count(*) FROM pg_stat_activity WHERE datname = "
               "current_database() AND query LIKE 'DO%'") == "1";
  });
  EXPECT_EQ(work.summary({"repair", "1", "--apply", "--allow-delete"}), "failed SERVER_ERROR");
  EXPECT_EQ(writer.wait().code, 0);
  EXPECT_EQ(target.execute("SELECT p FROM child"), "2");
}

TEST(RepairOfSqlite, NeverReplacesARowThatIsInTheWay) {
  for (const char* rows : {"(1, 1)", "(1, 1), (2, 2)"}) {
    const Database source("sqlite", std::string(kOnlyFirst) + "INSERT INTO t VALUES (2, 1)");
    const Database target("sqlite",
                          fmt::format("CREATE TABLE t (k int PRIMARY KEY, v int UNIQUE ON "
                                      "CONFLICT REPLACE); INSERT INTO t VALUES {}",
                                      rows));
    const Workplace work(source, target, kByKey);
    work.run({"run"});
    EXPECT_EQ(work.summary({"repair", "1", "--apply"}), "refused SQL_ERROR");
    EXPECT_NE(Process(target.client(), {.input = work.run({"repair", "1"}).out}).wait().code, 0);
    EXPECT_EQ(target.execute("SELECT k FROM t WHERE v = 1"), "1");
  }
}

TEST(RepairOfSqlite, LeavesTheConflictClausesOfTriggersAlone) {
  const Database source("sqlite", std::string(kOnlyFirst) + "INSERT INTO t VALUES (2, 2)");
  const Database target("sqlite",
                        "CREATE TABLE t (k int PRIMARY KEY, v int); CREATE TABLE latest (one "
                        "PRIMARY KEY, k); CREATE TRIGGER note AFTER INSERT ON t BEGIN REPLACE INTO "
                        "latest VALUES (1, new.k); END");
  EXPECT_THAT(run_and_repair(Workplace(source, target, kByKey), target, Way::apply),
              AllOf(HasSubstr("read back 2 rows"), Not(HasSubstr("NOT_REPAIRED"))));
}

}  // namespace
}  // namespace lockstep::test
