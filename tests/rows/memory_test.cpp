// --memory counts bytes: no command holds a batch, a page or a list of large rows.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "server/harness.h"
#include "support/workplace.h"

namespace lockstep::test {
namespace {

using ::testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr int kMostMegabytes = 64;

// A test's own memory would count towards that of a program that it started itself.
Finished run_within(int megabytes, const Workplace& work, const Words& arguments) {
  Words command = lockstep_command(arguments);
  command.insert(command.begin(), {"time", "--quiet", "--format=%M", "-o", work.file("peak")});
  Finished run = Process(command, work.launch()).wait();
  EXPECT_LT(std::stoi(work.read("peak")) / 1024, megabytes) << join(arguments, " ");
  return run;
}

Json first_table(const Workplace& work, Words arguments) {
  arguments.insert(arguments.end(), {"--memory=8M", "--format=json", "--limit=1"});
  return Json::parse(run_within(kMostMegabytes, work, arguments).out)["tables"][0];
}

// Each row's `v` is 100 KB, and ends in `last`.
std::string large_rows(const std::string& server, int count, char last) {
  const std::map<std::string, std::string> scripts{
      {"sqlite",
       "CREATE TABLE t (id integer PRIMARY KEY, v text); INSERT INTO t SELECT value, "
       "printf('%.99999c', 'a') || '{1}' FROM generate_series(1, {0})"},
      {"postgres",
       "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t SELECT n, repeat('a', 99999) || "
       "'{1}' FROM generate_series(1, {0}) n"},
      {"mariadb",
       "CREATE TABLE t (id int PRIMARY KEY, v mediumtext); INSERT INTO t SELECT seq, "
       "concat(repeat('a', 99999), '{1}') FROM seq_1_to_{0}"},
      {"clickhouse",
       "CREATE TABLE t (id Int32, v String) ENGINE = MergeTree ORDER BY id;\nINSERT INTO t SELECT "
       "number + 1, repeat('a', 99999) || '{1}' FROM numbers({0})"}};
  return fmt::format(fmt::runtime(scripts.at(server)), count, last);
}

TEST(LargeInput, TwoThousandChangedRowsOfAHundredKilobytes) {
  const Database source("sqlite", large_rows("sqlite", 2000, 'x'));
  const Database target("sqlite", large_rows("sqlite", 2000, 'y'));
  const Workplace work(source, target, "  t: {SIDES}");
  EXPECT_EQ(first_table(work, {"run"})["changed"], 2000);
  EXPECT_EQ(first_table(work, {"recheck", "1"})["changed"], 2000);
  EXPECT_EQ(first_table(work, {"diff", source.url(), target.url(), "--recheck=1",
                               "--recheck-delay=0"})["changed"],
            2000);
}

class LargeRowsOn : public testing::TestWithParam<std::string> {};

TEST_P(LargeRowsOn, EitherStrategyAndInPages) {
  const Database source(GetParam(), large_rows(GetParam(), 400, 'x'));
  const Database target(GetParam(), large_rows(GetParam(), 400, 'y'));
  for (const char* way : {"--strategy=stream", "--strategy=pushdown", "--page-size=300"}) {
    EXPECT_EQ(first_table({}, {"diff", source.url(), target.url(), "--key=id", way, "--recheck=1",
                               "--recheck-delay=0"})["changed"],
              400);
  }
}

INSTANTIATE_TEST_SUITE_P(LargeInput, LargeRowsOn,
                         testing::Values("postgres", "mariadb", "clickhouse"),
                         [](const auto& each) { return each.param; });

class LargeValuesKeptIn : public testing::TestWithParam<std::string> {};

TEST_P(LargeValuesKeptIn, AreListedBuiltOnAndResolved) {
  const Database source("sqlite", large_rows("sqlite", 400, 'x'));
  const Database target("sqlite", large_rows("sqlite", 400, 'y'));
  const Database store(GetParam());
  const Workplace work(source, target, "  t: {SIDES, watermark: id, store_values: true}",
                       store.url());
  EXPECT_EQ(first_table(work, {"run"})["changed"], 400);
  for (const char* format : {"text", "json", "jsonl", "junit", "html"}) {
    const Words show{"runs", "show", "1", "--limit=400", "--format", format};
    const std::string report = run_within(kMostMegabytes, work, show).out;
    EXPECT_TRUE(contains(replace_all(report, "<mark class=\"target\">", ""), "aaay")) << format;
  }
  const Json later = first_table(work, {"run"});
  EXPECT_EQ(later["partial"], true);
  EXPECT_EQ(later["changed"], 400);
  target.execute("UPDATE t SET v = replace(v, 'y', 'x') WHERE id <> 7");
  EXPECT_EQ(first_table(work, {"recheck", "1"})["resolved"], 399);
}

INSTANTIATE_TEST_SUITE_P(LargeInput, LargeValuesKeptIn, testing::Values("sqlite", "postgres"),
                         [](const auto& each) { return each.param; });

TEST(LargeInput, KeysOfFiftyKilobytes) {
  const std::string table =
      "CREATE TABLE t (k text, v int); INSERT INTO t SELECT value || printf('%.50000c', 'k'), {} "
      "FROM generate_series(1, 600);";
  const Database source("sqlite", replace_all(table, "{}", "1") + "CREATE INDEX i ON t (k)");
  const Database target("sqlite", replace_all(table, "{}", "2"));
  const Workplace work(source, target, "  t: {SIDES, key: k}");
  EXPECT_EQ(first_table(work, {"run"})["changed"], 600);
  EXPECT_EQ(first_table(work, {"recheck", "1"})["changed"], 600);
}

TEST(LargeInput, APageOfAMillionRows) {
  const std::string table =
      "CREATE TABLE t (a int, b int, PRIMARY KEY (a, b)) WITHOUT ROWID; INSERT INTO t SELECT "
      "value, 0 FROM generate_series(1, 1000001)";
  const Database source("sqlite", table);
  const Database target("sqlite", table);
  EXPECT_EQ(first_table({}, {"diff", source.url(), target.url(), "--page-size=1000000"})["verdict"],
            "match");
}

TEST(LargeInput, AListOfAnyLengthInJunit) {
  const std::string table = "CREATE TABLE t (k text PRIMARY KEY);";
  const Database source(
      "sqlite",
      table + "INSERT INTO t SELECT printf('%0190d', value) FROM generate_series(1, 100000)");
  const Database target("sqlite", table);
  const Finished run = run_within(
      kMostMegabytes, {},
      {"diff", source.url(), target.url(), "--memory=8M", "--format=junit", "--limit=100000"});
  EXPECT_TRUE(contains(run.out, "0100000&quot;  missing in target\n</failure>"));
}

TEST(LargeInput, ApiPagesOfLargeValuesAreShortAndLoseNone) {
  const Database source("sqlite", large_rows("sqlite", 300, 'x'));
  const Database target("sqlite", large_rows("sqlite", 300, 'y'));
  const Workplace work(source, target, "  t: {SIDES, store_values: true}");
  const TestServer server(work.read("lockstep.yaml"));
  server.command({"run"});
  int64_t seen = 0;
  for (Json after = 0; !after.is_null();) {
    const Json page = server.call("GET runs/1/mismatches?limit=1000&after=" + after.dump()).json;
    for (const Json& mismatch : page.at("mismatches")) {
      EXPECT_EQ(mismatch["ordinal"], ++seen);
    }
    after = page["next_after"];
  }
  EXPECT_EQ(seen, 300);
  EXPECT_LT(server.peak_megabytes(), 100);
}

// Each level holds `width` aliases of the one before.
std::string nested_aliases(int levels, int width) {
  std::string text = fmt::format("a0: &a0 [{}]\n", join(Words(width, "x"), ","));
  for (int level = 1; level < levels; ++level) {
    text += fmt::format("a{0}: &a{0} [{1}]\n", level,
                        join(Words(width, fmt::format("*a{}", level - 1)), ","));
  }
  return text;
}

TEST(LargeInput, AliasesAreRefusedBeforeTheyAreExpanded) {
  const TestServer server("connections: {}");
  for (const std::string& text :
       {nested_aliases(10, 10), nested_aliases(24, 2), nested_aliases(2, 1400),
        '#' + std::string(300'000, ' ') + '\n' + nested_aliases(6, 9),
        replace_all(nested_aliases(3, 29), "[x", '[' + std::string(6000, 'x'))}) {
    const Workplace work;
    write_file(work.file("lockstep.yaml"), text);
    EXPECT_THAT(run_within(50, work, {"run"}).err, HasSubstr("LIMIT_EXCEEDED"));
    for (int import = 0; import < 4; ++import) {
      EXPECT_THAT(server.call("POST contract", text, {{"Content-Type", "application/yaml"}}).body,
                  HasSubstr("LIMIT_EXCEEDED"));
    }
  }
  EXPECT_LT(server.peak_megabytes(), 50);
}

}  // namespace
}  // namespace lockstep::test
