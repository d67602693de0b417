// No two values may become one on their way to the comparison, under either strategy.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "support/database.h"
#include "support/odbc.h"
#include "support/summary.h"
#include "support/type_samples.h"

namespace lockstep::test {
namespace {

constexpr std::array kStrategies{"--strategy=stream", "--strategy=pushdown"};

// ClickHouse and Trino take a table from a query, whose values need a cast.
std::string table_of(const std::string& server, const std::string& name, const std::string& type,
                     const std::vector<std::string>& values) {
  const bool from_query = server == "clickhouse" || server == "trino";
  std::vector<std::string> rows;
  for (const std::string& value : values) {
    rows.push_back(from_query
                       ? fmt::format("SELECT {} k, CAST({} AS {}) v", rows.size() + 1, value, type)
                       : fmt::format("({}, {})", rows.size() + 1, value));
  }
  if (server == "trino") {
    return fmt::format("CREATE TABLE {} AS {};\n", name, join(rows, " UNION ALL "));
  }
  if (server == "clickhouse") {
    return fmt::format("CREATE TABLE {} (k Int32, v {}) ORDER BY k AS {};\n", name, type,
                       join(rows, ";\nINSERT INTO " + name + ' '));
  }
  return fmt::format("CREATE TABLE {0} (k int PRIMARY KEY, v {1}); INSERT INTO {0} VALUES {2};\n",
                     name, type, join(rows, ", "));
}

// Rows 1 and 2 are equal. Row 3 has the two neighbours, and rows 4 and 5 have one of them against
// NULL, where every type can be NULL.
std::string neighbour_tables(const std::string& server, bool target) {
  std::string sql = sample_preamble(server);
  size_t number = 0;
  for (const auto& [type, one, other, use] : neighbour_samples(server)) {
    std::vector<std::string> values{one, other, target ? other : one};
    if (server != "clickhouse") {
      values.insert(values.end(), {target ? "NULL" : one, target ? other : "NULL"});
    }
    sql += table_of(server, fmt::format("v{}", number++), type, values);
  }
  return sql;
}

// The keys that differ in each table, as "3 4 5", or else its error.
std::map<std::string, std::string> changed_keys(const std::string& source,
                                                const std::string& target,
                                                const std::string& strategy) {
  const Finished run = run_lockstep({"diff", source, target, "--key=k", "--format=json", strategy});
  const auto report = nlohmann::json::parse(run.out);
  EXPECT_FALSE(report["tables"].empty()) << run.out;
  std::map<std::string, std::string> keys_by_table;
  for (const auto& table : report["tables"]) {
    std::vector<std::string> keys;
    for (const auto& difference : table["differences"]) {
      keys.push_back(difference["kind"] == "changed" ? difference["key"]["k"].dump() : "missing");
    }
    keys_by_table[table["source"]] =
        table["error"].is_null() ? join(keys, " ") : table["error"].dump();
  }
  return keys_by_table;
}

void expect_apart(const std::string& server, const std::string& source, const std::string& target) {
  const std::vector<Sample> samples = neighbour_samples(server);
  for (const char* strategy : kStrategies) {
    auto keys = changed_keys(source, target, strategy);
    for (size_t i = 0; i < samples.size(); ++i) {
      EXPECT_EQ(keys[fmt::format("v{}", i)], server == "clickhouse" ? "3" : "3 4 5")
          << samples[i].type << ' ' << samples[i].one << ' ' << strategy << ' ' << source;
    }
  }
}

class Neighbours : public testing::TestWithParam<std::string> {};

TEST_P(Neighbours, StayApart) {
  const std::string& server = GetParam();
  const Database source(server, neighbour_tables(server, false));
  const Database target(server, neighbour_tables(server, true));
  expect_apart(server, source.url(), target.url());
  if (server == "postgres" || server == "mariadb" || server == "sqlite") {
    expect_apart(server, odbc_url(source), odbc_url(target));
  }
  if (server == "postgres") {
    const TemporaryFolder folder;
    std::string exports;
    for (size_t i = 0; i < neighbour_samples(server).size(); ++i) {
      exports += fmt::format("\\copy v{0} TO '{1}/v{0}.csv' CSV HEADER\n", i, folder.path());
    }
    source.execute(exports);
    expect_apart(server, folder.path(), target.url());
  }
}

INSTANTIATE_TEST_SUITE_P(Engines, Neighbours,
                         testing::Values("postgres", "postgres18", "mariadb", "mysql84", "mysql96",
                                         "sqlite", "clickhouse", "trino"),
                         [](const auto& each) { return each.param; });

// One value, and two of another type: the one that equals it, if any does, and one that does not.
struct Pairing {
  std::string server;
  std::string type;
  std::string value;
  std::string other_server;
  std::string other_type;
  std::string equal;
  std::string different;
};

const std::vector<Pairing> kPairings{
    {"postgres", "int[]", "'{}'", "postgres", "jsonb", "'[]'", "'{}'"},
    {"postgres", "int[]", "'{1}'", "postgres", "jsonb", "'[1.0]'", R"('["1"]')"},
    {"postgres", "int[]", "'{1}'", "postgres", "text", "'{\"1\"}'", R"('["1"]')"},
    {"postgres", "float8[]", "'{NaN}'", "postgres", "jsonb", R"('["NaN"]')", "'[null]'"},
    {"postgres", "int[]", "'[0:0]={1}'", "postgres", "jsonb", "",
     R"('{"lower_bounds": [0], "elements": [1]}')"},
    {"postgres", "text[]", "'{NULL}'", "postgres", "text", "'{ null }'", R"('{\NULL}')"},
    {"postgres", "text[]", "'{a}'", "postgres", "text", "'{ a }'", R"('{a\ }')"},
    {"postgres", "bytea[]", "ARRAY['a'::bytea]", "postgres", "text[]", "'{a}'", R"(ARRAY['\x61'])"},
    {"postgres", "jsonb[]", R"(ARRAY['{"a": 1}'::jsonb])", "postgres", "jsonb", R"('[{"a": 1}]')",
     R"('["{\"a\":1}"]')"},
    {"postgres", "jsonb[]", "'{1,true,\"[2]\"}'", "postgres", "json", "'[1, true, [2]]'",
     R"('["1", "true", "[2]"]')"},
    {"postgres", "jsonb[]", "'{\"null\"}'", "postgres", "jsonb", "'[null]'", R"('["null"]')"},
    {"postgres", "jsonb", R"('{"a": 2}')", "postgres", "json", R"('{"a": 1, "a": 2}')",
     R"('{"a": 2, "a": 1}')"},
    {"postgres", "json", R"('{"a": 2}')", "mariadb", "json", R"('{"a":2}')",
     R"('{"a": 1, "a": 2}')"},
    {"postgres", "int[]", "'{}'", "sqlite", "json", "'[]'", "'{}'"},
    {"postgres", "int[]", "'{}'", "mysql84", "json", "'[]'", "'{}'"},
    {"postgres", "int[]", "'{}'", "clickhouse", "Map(String, Int8)", "", "map()"},
    {"postgres", "int[]", "'{}'", "trino", "map(varchar, integer)", "", "MAP()"},
    {"postgres", "jsonb[]", "'{NULL,1}'", "trino", "array(json)", "ARRAY[NULL, JSON '1']",
     "ARRAY[JSON 'null', JSON '1']"},
    {"postgres", "interval", "'2 days'", "clickhouse", "IntervalDay", "2", "1"},
    {"postgres", "inet[]", "'{10.0.0.1/32}'", "clickhouse", "Array(IPv4)", "", "['10.0.0.2']"},
    {"postgres", "point", "'(1,2.5)'", "clickhouse", "Point", "(1, 2.5)", "(2.5, 1)"},
    {"postgres", "jsonb", R"('{"http": {"status": 200}}')", "clickhouse", "JSON",
     R"('{"http.status": 200}')", R"('{"http": "ok", "http.status": 200}')"},
    {"postgres", "jsonb",
     R"('{"at": "2024-03-01 12:00:00", "on": "2024-03-01", "a": [{"b": 1.5}, 1]}')", "clickhouse",
     "JSON", R"('{"at": "2024-03-01 12:00:00", "on": "2024-03-01", "a": [{"b": 1.5}, 1]}')",
     R"('{"at": "2024-03-01 12:00:01", "on": "2024-03-01", "a": [{"b": 1.5}, 1]}')"},
    {"clickhouse", "IntervalDay", "1", "clickhouse", "IntervalSecond", "", "1"},
    {"clickhouse", "Array(IntervalMonth)", "[1]", "clickhouse", "Array(IntervalYear)", "", "[1]"},
    {"clickhouse", "Tuple(IntervalHour)", "tuple(1)", "clickhouse", "Tuple(Int64)", "", "tuple(1)"},
    {"clickhouse", "Dynamic", "toInt8(1)", "clickhouse", "Variant(Int64, String)", "toInt64(1)",
     "CAST('1', 'Variant(String)')"},
    {"clickhouse", "Array(Dynamic)", "[toDate('2020-01-01')]", "clickhouse", "Array(Dynamic)",
     "[toDate32('2020-01-01')::Date]", "['2020-01-01'::Variant(String)]"},
    {"clickhouse", "Dynamic", "map('a', 1, 'b', 2)", "clickhouse", "Dynamic", "map('b', 2, 'a', 1)",
     R"('{"a":1,"b":2}')"},
};

TEST(Neighbours, OfTwoTypesStayApart) {
  for (const Pairing& pairing : kPairings) {
    SCOPED_TRACE(fmt::format("{} {} against {}", pairing.type, pairing.value, pairing.other_type));
    const bool has_equal = !pairing.equal.empty();
    const Database source(pairing.server, table_of(pairing.server, "t", pairing.type,
                                                   {pairing.value, pairing.value}));
    const Database target(
        pairing.other_server,
        table_of(pairing.other_server, "t", pairing.other_type,
                 {has_equal ? pairing.equal : pairing.different, pairing.different}));
    const std::string expected = has_equal ? "2" : "1 2";
    EXPECT_EQ(changed_keys(source.url(), target.url(), kStrategies[0])["t"], expected);
    EXPECT_EQ(changed_keys(target.url(), source.url(), kStrategies[1])["t"], expected);
    if (pairing.server == "postgres") {
      EXPECT_EQ(changed_keys(odbc_url(source), target.url(), kStrategies[1])["t"], expected);
    }
  }
}

TEST(Neighbours, ThatCannotBeReadApartAreRefused) {
  for (const auto& [server, value] : {
           std::pair{"clickhouse", "arrayReduce('uniqState', [1])"},
           std::pair{"clickhouse", "[arrayReduce('maxState', [1])]"},
           std::pair{"clickhouse", "arrayReduce('maxState', [1])::Dynamic"},
           std::pair{"trino", "MAP(ARRAY[ARRAY['a, b']], ARRAY[1])"},
       }) {
    SCOPED_TRACE(value);
    const std::string table = fmt::format("CREATE VIEW t AS SELECT 1 k, {} v", value);
    const Database source(server, table);
    const Database target(server, table);
    EXPECT_THAT(summary_of({"diff", source.url(), target.url(), "-tt", "-kk", kStrategies[0]}),
                testing::StartsWith("refused UNREADABLE_COLUMN"));
    EXPECT_EQ(summary_of({"diff", source.url(), target.url(), "-tt", "-kk", "--exclude=v"}),
              "match");
  }
}

TEST(Neighbours, ADriverThatRewritesLineBreaksIsRefused) {
  const Database source("postgres", R"(CREATE TABLE t AS SELECT 1 k, E'\n' v)");
  const Database target("postgres", R"(CREATE TABLE t AS SELECT 1 k, E'\r\n' v)");
  EXPECT_EQ(summary_of({"diff", odbc_url(source) + ";LFConversion=1", target.url(), "-kk"}),
            "refused DRIVER_INCOMPATIBLE");
}

}  // namespace
}  // namespace lockstep::test
