// What a comparison does not take on trust: unique indexes, session defaults, and the user's SQL.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "base/text.h"
#include "support/database.h"
#include "support/summary.h"
#include "value/hash.h"

namespace lockstep::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

const std::string kTable =
    "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1);";

struct Loophole {
  std::string name;
  std::string server;
  std::string sql;  // Leaves `t` with one row twice, under an index on `id` that is called unique.
};

class UniqueIndex : public testing::TestWithParam<Loophole> {};

// The sides are equal, so only distrust of the index can find the duplicates.
TEST_P(UniqueIndex, IsNotTrustedWhereItAdmitsDuplicates) {
  const Database source(GetParam().server, GetParam().sql);
  const Database target(GetParam().server, GetParam().sql);
  for (const char* strategy : {"--strategy=stream", "--strategy=pushdown"}) {
    EXPECT_EQ(summary_of({"diff", source.url(), target.url(), "--table=t", "--key=id", strategy}),
              "refused DUPLICATE_KEYS");
  }
}

const std::string kTwice = "INSERT INTO t VALUES (1), (1);";
const std::string kPartial =
    "CREATE TABLE t (id int NOT NULL); CREATE UNIQUE INDEX i ON t (id) WHERE id > 5;" + kTwice;
const std::string kNullable = "CREATE TABLE t (id int UNIQUE); INSERT INTO t VALUES (NULL), (NULL)";

INSTANTIATE_TEST_SUITE_P(
    Guards, UniqueIndex,
    testing::Values(
        Loophole{"PartialOnPostgres", "postgres", kPartial},
        Loophole{"PartialOnSqlite", "sqlite", kPartial},
        Loophole{"NullableOnPostgres", "postgres", kNullable},
        Loophole{"NullableOnMariadb", "mariadb", kNullable},
        Loophole{"NullablePrimaryKeyOnSqlite", "sqlite",
                 replace_all(kNullable, "UNIQUE", "PRIMARY KEY")},
        Loophole{"NotNullNotValid", "postgres18",
                 kNullable + "; ALTER TABLE t ADD CONSTRAINT n NOT NULL id NOT VALID"},
        Loophole{"Invalid", "postgres",
                 "CREATE TABLE t (id int NOT NULL);" + kTwice +
                     "\n\\set ON_ERROR_STOP off\nCREATE UNIQUE INDEX CONCURRENTLY i ON t (id);"},
        Loophole{"DeferrableOnAReplica", "postgres",
                 "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE); SET session_replication_role = "
                 "replica;" +
                     kTwice},
        Loophole{"OverAnExpressionToo", "postgres",
                 "CREATE TABLE t (id int NOT NULL); CREATE UNIQUE INDEX i ON t (id, nullif(id, "
                 "1));" +
                     kTwice},
        Loophole{"MergeTable", "mariadb",
                 "CREATE TABLE a (id int PRIMARY KEY) ENGINE = MyISAM SELECT 1 AS id;"
                 "CREATE TABLE b (id int PRIMARY KEY) ENGINE = MyISAM SELECT 1 AS id;"
                 "CREATE TABLE t (id int PRIMARY KEY) ENGINE = MERGE UNION = (a, b)"}),
    [](const auto& each) { return each.param.name; });

TEST(Guards, AnInvisibleColumnWithoutAGrantGetsANotice) {
  for (const std::string server : {"mariadb", "mysql84"}) {
    const Database source(server, kTable + "ALTER TABLE t ADD secret int INVISIBLE");
    const Database target("sqlite", kTable);
    source.execute(
        fmt::format("CREATE USER {0}@'%'; GRANT SELECT (id, v) ON t TO {0}@'%'", source.name()));
    EXPECT_THAT(summary_of({"diff", source.url_as(source.name()), target.url(), "--table=t"}),
                testing::AnyOf("match\nnotice COLUMNS_MAY_BE_HIDDEN", "refused ACCESS_DENIED"))
        << server;
    source.execute(fmt::format("DROP USER {}@'%'", source.name()));
  }
}

TEST(Guards, MysqlSessionsArePinnedWhateverTheirDefaults) {
  const TemporaryFolder home;
  write_file(home.file(".my.cnf"),
             "[client]\ninit-command=SET NAMES latin1, time_zone = '+09:00', sql_mode = "
             "'PAD_CHAR_TO_FULL_LENGTH', sql_select_limit = 1, max_sort_length = 64, "
             "net_write_timeout = 30, wait_timeout = 30\n"
             "init-command=SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED, READ WRITE\n");
  const Database target("sqlite", kTable);
  for (const auto& [server, prefix] : {std::pair("mariadb", "tx"), {"mysql84", "transaction"}}) {
    const Database source(server, kTable);
    const std::string pinned = fmt::format(
        "@@character_set_client = 'utf8mb4' AND @@character_set_connection = 'utf8mb4' AND "
        "@@character_set_results = 'utf8mb4' AND @@time_zone = '+00:00' AND "
        "@@sql_mode NOT LIKE '%PAD_CHAR%' AND @@sql_select_limit = ~0 AND "
        "@@max_sort_length > 65535 AND @@net_write_timeout > 86400 AND @@wait_timeout > 86400 AND "
        "@@{0}_isolation = 'REPEATABLE-READ' AND @@{0}_read_only",
        prefix);
    EXPECT_EQ(summary_of({"diff", source.url(), target.url(), "--source-where", pinned},
                         {.environment = {"HOME=" + home.path()}}),
              "match")
        << server;
  }
}

TEST(Guards, AFilterCannotLeaveItsParentheses) {
  const Database target("sqlite", kTable);
  for (const std::string server : {"postgres", "mariadb", "mysql84", "sqlite"}) {
    const Database source(server, kTable);
    for (const char* filter : {"id = 1) OR (id = 2", "id = 1; DELETE FROM t",
                               "id = 1); DELETE FROM t WHERE (id = 1", "id = 1 UNION SELECT 2"}) {
      EXPECT_THAT(summary_of({"diff", source.url(), target.url(), "--source-where", filter}),
                  StartsWith("refused"))
          << server << ": " << filter;
    }
    EXPECT_EQ(source.execute("SELECT count(*) FROM t"), "1");
  }
}

TEST(Guards, ASqliteFileIsLeftAsItWas) {
  const Database source("sqlite", kTable);
  const Database target("sqlite", kTable + "UPDATE t SET v = 2");
  const auto state = [&] {
    const std::filesystem::path file = source.name();
    return std::tuple(read_file(file, SIZE_MAX), std::filesystem::last_write_time(file),
                      std::distance(std::filesystem::directory_iterator(file.parent_path()), {}));
  };
  const auto before = state();
  EXPECT_EQ(summary_of({"diff", source.url(), target.url(), "--recheck=1", "--recheck-delay=0"}),
            "mismatch\nchanged {\"id\": 1} v");
  EXPECT_TRUE(state() == before);
}

TEST(Guards, AContradictedPassIsTriedAgainBeforeItFails) {
  const Database source("sqlite", kTable);
  const Database target("sqlite", kTable);
  const Finished run =
      run_lockstep({"diff", source.url(), target.url(), "--table=t", "--retries=1", "--verbose",
                    "--format=jsonl", "--source-query=SELECT id, random() AS v FROM t"});
  EXPECT_THAT(summarize(run), StartsWith("failed DATA_CHANGED"));
  EXPECT_THAT(run.err, HasSubstr("-- retrying after: source: the rows changed"));
}

// The vector is xxHash's own, for no bytes and no seed.
TEST(Guards, RowsAreHashedWithXxh3AndTheHashesAdded) {
  EXPECT_EQ(format_hash(hash128("")), "99aa06d3014798d86001c324468d497f");
  Totals totals;
  totals.add(hash128("row"));
  totals.add(hash128("row"));
  EXPECT_TRUE(totals.sum == 2 * hash128("row"));
}

TEST(Guards, PostgresSessionsArePinnedWhateverTheirDefaults) {
  const Database source("postgres", kTable);
  const Database target("sqlite", kTable);
  for (const char* setting :
       {"gin_fuzzy_search_limit = 1", "idle_in_transaction_session_timeout = '1h'",
        "IntervalStyle = sql_standard", "client_encoding = latin1"}) {
    source.execute(fmt::format("ALTER DATABASE {} SET {}", source.name(), setting));
  }
  const std::string pinned =
      "current_setting('gin_fuzzy_search_limit') = '0' AND "
      "current_setting('idle_in_transaction_session_timeout') = '0' AND "
      "current_setting('IntervalStyle') = 'postgres' AND "
      "current_setting('client_encoding') = 'UTF8'";
  EXPECT_EQ(summary_of({"diff", source.url(), target.url(), "--source-where", pinned}), "match");
}

}  // namespace
}  // namespace lockstep::test
