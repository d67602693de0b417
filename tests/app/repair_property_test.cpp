// After any repair of random tables with constraints, triggers and narrower types, each row of the
// target database is as it was or as the source has it. The engines' own clients are the judges.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "base/text.h"
#include "support/repair.h"

namespace lockstep::test {
namespace {

constexpr int kRounds = 12;
constexpr int kTables = 3;  // And one more, `t3`, which no mapping covers.
constexpr int kKeys = 8;

// By table and key.
using Contents = std::map<std::string, std::string>;

class RepairProperty : public testing::TestWithParam<std::string> {
 protected:
  bool is_sqlite() const { return GetParam() == "sqlite"; }
  bool is_postgres() const { return GetParam() == "postgres"; }
  bool chance(unsigned in) { return random_() % in == 0; }
  int below(int limit) { return static_cast<int>(random_() % limit); }
  std::string one_of(const std::vector<std::string>& all) { return all[random_() % all.size()]; }

  // A row's `u` is its key plus ten, so a foreign key to either column can be satisfied.
  std::string target_table(int table, bool refers_to_u) {
    const std::vector<std::string> actions{"CASCADE", "SET NULL", "NO ACTION"};
    const std::vector<std::string> texts =
        is_sqlite() ? std::vector<std::string>{"text", "text COLLATE NOCASE", "string"}
                    : std::vector<std::string>{"text", "varchar(2)", "char(4)",
                                               is_postgres() ? "name" : "enum('a', 'Abc', '1')"};
    return fmt::format(
        "CREATE TABLE t{} (k integer PRIMARY KEY, n {}, s {}, u int UNIQUE {}, p int, FOREIGN KEY "
        "(p) REFERENCES t{} ({}) ON DELETE {} ON UPDATE {});",
        table, one_of({"decimal(9, 3)", "decimal(4, 1)", "smallint"}), one_of(texts),
        is_sqlite() && chance(2) ? "ON CONFLICT REPLACE" : "", below(table + 1),
        refers_to_u ? "u" : "k", one_of(actions), one_of(actions));
  }

  // Every target has the keys 1 to 4, and only those are referred to.
  std::string rows(int table, bool refers_to_u, bool is_source) {
    std::string sql;
    for (int k = 1; k <= kKeys; ++k) {
      if ((is_source || k > 4) && chance(4)) {
        continue;
      }
      const std::string parent = std::to_string(below(std::min(k, 5)) + (refers_to_u ? 10 : 0));
      const bool varies = is_source && chance(2);
      const int u = is_source && chance(12) ? k + (chance(4) ? 9 : 20) : k + 10;
      sql += fmt::format(
          "INSERT INTO t{} VALUES ({}, {}, {}, {}, {});", table, k,
          varies ? one_of({"2", "2", "1.5", "1.255", "40000", "NULL"}) : "1",
          varies ? one_of({"'a'", "'1'", "'Abc'", "'a '", "'2'", "'01'", "NULL"}) : "'a'", u,
          parent.ends_with('0') || chance(2) ? "NULL" : parent);
    }
    return sql;
  }

  // One that writes elsewhere, and for --apply maybe one that changes what is written.
  std::string triggers(int table, Way way) {
    const std::string change =
        way == Way::script ? "" : one_of({"", "n = 7", "k = k + 100", "s = NULL"});
    const std::string when = "new.k % 3 = 0";
    const std::string event = one_of({"INSERT", "UPDATE"});
    const std::string own = replace_all(replace_all(change, "k +", "new.k +"), " = ", " := ");
    if (is_postgres()) {
      return fmt::format(
          "CREATE FUNCTION f{0}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO log "
          "VALUES (new.k); IF {1} THEN {2}; END IF; RETURN new; END $$; CREATE TRIGGER g BEFORE "
          "{3} "
          "ON t{0} FOR EACH ROW EXECUTE FUNCTION f{0}();",
          table, when, change.empty() ? "NULL" : "new." + own, event);
    }
    if (is_sqlite()) {
      return fmt::format(
          "CREATE TRIGGER g{0} AFTER {3} ON t{0} BEGIN INSERT INTO log VALUES (new.k); UPDATE t{0} "
          "SET {2} WHERE k = new.k AND {1}; END;",
          table, when, change.empty() ? "n = n" : change, event);
    }
    return fmt::format(
        "\nDELIMITER //\nCREATE TRIGGER g{0} BEFORE {3} ON t{0} FOR EACH ROW BEGIN INSERT INTO log "
        "VALUES (new.k); IF {1} THEN SET {2}; END IF; END//\nDELIMITER ;\n",
        table, when, change.empty() ? "new.n = new.n" : "new." + own, event);
  }

  static Contents contents(const Database& database) {
    const bool is_mysql = database.server().starts_with('m');
    std::string sql = is_mysql ? "SET sql_mode = 'PIPES_AS_CONCAT';" : "";
    for (int table = 0; table <= kTables; ++table) {
      sql += fmt::format(
          "SELECT 't{0} ' || k || '=' || coalesce(CAST(round(n * 1000.0) AS {1}), -1) || ' [' || "
          "coalesce(CAST(s AS {2}), 'null') || '] ' || coalesce(u, -1) || ' ' || coalesce(p, -1) "
          "FROM t{0};",
          table, is_mysql ? "signed" : "integer", is_mysql ? "char" : "text");
    }
    Contents all;
    for (const std::string& line : split(database.execute(sql), '\n')) {
      all[line.substr(0, line.find('='))] = line;
    }
    return all;
  }

  // Returns how many rows the repair changed.
  int play_round(Way way) {
    std::string source_sql;
    std::string target_sql = "CREATE TABLE log (k int);";
    std::string mappings;
    for (int table = 0; table <= kTables; ++table) {
      const bool refers_to_u = chance(2);
      source_sql +=
          fmt::format("CREATE TABLE t{} (k int, n decimal(9, 3), s text, u int, p int);", table);
      source_sql += rows(table, refers_to_u, true);
      target_sql += target_table(table, refers_to_u);
      target_sql += rows(table, refers_to_u, false);
      target_sql += triggers(table, way);
      if (table < kTables) {
        const bool by_view = chance(6);
        target_sql += by_view ? fmt::format("CREATE VIEW v{0} AS SELECT * FROM t{0};", table) : "";
        mappings += fmt::format(
            "  t{0}: {{key: k, source: {{connection: a}}, target: {{connection: b, table: "
            "{1}{0}}}}}\n",
            table, by_view ? 'v' : 't');
      }
    }
    SCOPED_TRACE(source_sql + "\n\n" + target_sql + "\n\n" + mappings);
    const Database source("sqlite", source_sql);
    const Database target(GetParam(), target_sql);
    const Workplace work(source, target, mappings);
    Contents before = contents(target);
    work.run({"run"});
    // A constraint may refuse the whole repair, which must then change nothing.
    if (way == Way::apply) {
      EXPECT_LE(work.run({"repair", "1", "--allow-delete", "--apply"}).code, 2);
    } else {
      Process(target.client(), {.input = work.run({"repair", "1", "--allow-delete"}).out}).wait();
    }
    return judge(std::move(before), contents(target), contents(source));
  }

  static int judge(Contents before, Contents after, Contents source) {
    std::set<std::string> keys;
    for (const Contents* side : {&before, &after}) {
      for (const auto& [key, row] : *side) {
        keys.insert(key);
      }
    }
    int changed = 0;
    for (const std::string& key : keys) {
      if (after[key] != before[key]) {
        ++changed;
        EXPECT_FALSE(key.starts_with(fmt::format("t{}", kTables))) << key << " is not mapped";
        EXPECT_EQ(after[key], source[key]) << key << " was " << before[key];
      }
    }
    return changed;
  }

  std::mt19937 random_{20240229};
};

TEST_P(RepairProperty, EachRowIsAsItWasOrAsTheSourceHasIt) {
  const char* const asked = std::getenv("LOCKSTEP_PROPERTY_ROUNDS");
  const int64_t rounds = asked == nullptr ? kRounds : parse_integer(asked).value();
  int changed = 0;
  for (int64_t round = 0; round < rounds && !HasFailure(); ++round) {
    changed += play_round(round % 3 == 2 ? Way::script : Way::apply);
  }
  EXPECT_GE(changed, rounds) << "the repairs did next to nothing";
}

INSTANTIATE_TEST_SUITE_P(Targets, RepairProperty,
                         testing::Values("postgres", "mariadb", "mysql84", "sqlite"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace lockstep::test
