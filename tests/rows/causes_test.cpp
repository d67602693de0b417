#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/database.h"
#include "support/process.h"

namespace lockstep::test {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

// Each cause as "column count description [setting]".
std::vector<std::string> causes(const Database& source, const Database& target) {
  const auto report = nlohmann::json::parse(
      run_lockstep({"diff", source.url(), target.url(), "--format=json"}).out);
  std::vector<std::string> lines;
  for (const auto& cause : report["tables"][0]["causes"]) {
    const auto text = [&](const char* name) {
      return cause[name].is_null() ? "" : cause[name].get<std::string>();
    };
    lines.push_back(fmt::format("{} {} {} [{}]", text("column"), cause["count"].dump(),
                                text("description"), text("setting")));
  }
  return lines;
}

TEST(Causes, NameWhatAMigrationDid) {
  const Database source("postgres", R"(
    CREATE TABLE t (id int PRIMARY KEY, shifted timestamp, cut timestamp, price numeric, title text, padded text,
                    word text, city text, note text, lost int, other int);
    INSERT INTO t SELECT n, '2024-01-01', '2024-01-01 00:00:00.123456', n + 0.126, 'abcdefgh' || n, 'a', 'Émile', 'Zürich', '', n, n
    FROM generate_series(1, 5) n)");
  const Database target("postgres", R"(
    CREATE TABLE t (id int PRIMARY KEY, shifted timestamp, cut timestamp(3), price numeric(5, 2), title text, padded text,
                    word text, city text, note text, lost int, other int);
    INSERT INTO t SELECT n, '2024-01-01 02:00', '2024-01-01 00:00:00.123', n + 0.126, 'abcde', 'a ', 'éMILE',
      (ARRAY['ZÃ¼rich', 'Z?rich', 'Zürich'])[n], NULL, NULL, n + 7 FROM generate_series(1, 3) n)");
  EXPECT_THAT(
      causes(source, target),
      ElementsAre(testing::StartsWith(" 2 all missing keys lie above the target's highest"),
                  "shifted 3 the target is 2h 00m later [timezone on one side]",
                  "cut 3 seconds cut to 3 decimals [timestamp_precision: 3]",
                  "price 3 rounded to 2 decimals [numeric_scale: 2]",
                  "title 3 truncated at 5 characters []",
                  "padded 3 white space at the ends [trim_strings: true]",
                  "word 3 letter case [ignore_case: true]", "city 2 broken character encoding []",
                  "note 3 NULL against empty [empty_is_null: true]",
                  "lost 3 always NULL in the target []", "other 3 the target is 7 more []"));
}

TEST(Causes, NameWhatCopyingMysqlAsTextDid) {
  const Database source("mariadb", R"(
    CREATE TABLE t (id int PRIMARY KEY, weight float, name text CHARACTER SET latin1);
    INSERT INTO t VALUES (1, 36.486317, x'e996'), (2, 0.012345678, 'a'), (3, 16777216, 'a'),
                         (4, 2.5000019, 'a'))");
  const Database target("postgres", R"(
    CREATE TABLE t (id int PRIMARY KEY, weight double precision, name text);
    INSERT INTO t VALUES (1, 36.4863, U&'é\0096'), (2, 0.0123457, 'a'), (3, 16777200, 'a'),
                         (4, 2.5, 'a'))");
  EXPECT_THAT(
      causes(source, target),
      ElementsAre(
          "weight 4 a float cut to 6 digits, as when it is copied as text [tolerance: 0.001%]",
          "name 1 broken character encoding []"));
}

TEST(Causes, ClaimNoPatternThatIsNotThere) {
  const std::string table =
      "CREATE TABLE t (id integer PRIMARY KEY, at datetime, n int); INSERT INTO t VALUES ";
  const Database source("sqlite", table +
                                      "(1, '2024-01-01 00:00:00', 1), (2, '2024-01-01 00:00:00', "
                                      "1), (3, NULL, 1), (4, NULL, 1)");
  const Database target(
      "sqlite",
      table + "(1, '2024-01-01 00:00:07', NULL), (2, '2024-01-01 00:00:09', 1), (4, NULL, 1)");
  EXPECT_THAT(causes(source, target),
              ElementsAre("at 2 no pattern []", "n 1 NULL in the target []"));
}

TEST(Causes, NameWhatAPipelineDid) {
  const Database source("postgres", R"(
    CREATE TABLE t (id text PRIMARY KEY, cents numeric, at timestamptz, n int, day date, name text, span interval);
    INSERT INTO t SELECT 'k' || i, i + 0.25, to_timestamp(1700000000.5 + i), NULL, NULL, U&'e\0301', '-2 hours'
    FROM generate_series(1, 5) i)");
  const Database target("postgres", R"(
    CREATE TABLE t (id text PRIMARY KEY, cents numeric, at bigint, n int, day date, name text, span interval);
    INSERT INTO t SELECT CASE i WHEN 5 THEN 'K' ELSE 'k' END || i, CASE i WHEN 1 THEN 3 ELSE i * 100 + 25 END,
      1700000000500 + i * 1000, 0, '1970-01-01', U&'\00e9', '2 hours' FROM generate_series(1, 5) i)");
  EXPECT_THAT(
      causes(source, target),
      ElementsAre(" 1 keys that differ only in letter case []",
                  "cents 3 the target is 100 times the source []", "cents 1 no pattern []",
                  StartsWith("at 4 a time against its milliseconds since 1970"),
                  StartsWith("n 4 NULL has become the type's default"),
                  StartsWith("day 4 NULL has become the type's default"),
                  StartsWith("name 4 Unicode normalization"), "span 4 the opposite sign []"));
  const auto report = nlohmann::json::parse(
      run_lockstep({"diff", source.url(), target.url(), "--format=json"}).out);
  EXPECT_EQ(report["tables"][0]["numeric_differences"].dump(),
            R"({"cents":{"largest":"420.75","sum":"967"}})");
  EXPECT_THAT(
      run_lockstep({"diff", source.url(), target.url(), "--format=json", "--no-values"}).out,
      testing::Not(testing::HasSubstr("420.75")));
}

TEST(Causes, SuggestOnlyWhatAcceptsTheirRows) {
  const std::string table =
      R"(CREATE TABLE t (id integer PRIMARY KEY, noisy real, price real, mixed real, nul text);
    WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
    INSERT INTO t SELECT i, i / 7.0, 9.99, 1.234, CAST(x'610062' AS text) FROM n;)";
  const Database source("sqlite", table);
  const Database target("sqlite", table + R"(UPDATE t SET noisy = noisy * (1 + 3e-16);
    UPDATE t SET price = 10, nul = 'ab' WHERE id = 1; UPDATE t SET mixed = round(mixed, id) WHERE id < 3;
    UPDATE t SET mixed = 1.23 WHERE id = 3)");
  EXPECT_THAT(causes(source, target),
              ElementsAre("noisy 2000 the last digits of a float [tolerance: 0.0000000001%]",
                          "price 1 no pattern []", "mixed 3 rounded to 2 decimals []",
                          StartsWith("nul 1 NUL characters")));
  EXPECT_EQ(run_lockstep({"diff", source.url(), target.url(), "--columns=noisy",
                          "--tolerance=noisy=0.0000000001%"})
                .code,
            0);
}

}  // namespace
}  // namespace lockstep::test
