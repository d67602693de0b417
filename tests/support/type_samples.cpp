#include "support/type_samples.h"

#include <fmt/format.h>

namespace lockstep::test {
namespace {

const std::vector<Sample> kPostgres{
    {"boolean", "true", "false"},
    {"smallint", "-32768", "32767"},
    {"integer", "-2147483648", "2147483647"},
    {"bigint", "-9223372036854775808", "9223372036854775807"},
    {"numeric", "1e-300", "2e-300"},
    {"numeric(5,-2)", "1200", "'NaN'"},
    {"money", "1.01", "1.02"},
    {"real", "0.1", "0.10000001"},
    {"double precision", "0.3", "0.30000000000000004"},
    {"oid", "4294967295", "1"},
    {"text", "'é'", "'e'"},
    {"varchar(5)", "'a'", "'a '"},
    {"char(5)", "'a'", "' a'"},
    {"\"char\"", "'a'", "'\\377'"},
    {"name", "'a'", "'A'"},
    {"bytea", "''", "'\\x00'"},
    {"bit(1)", "'0'", "'1'"},
    {"bit(70)", "1::bit(70)", "2::bit(70)"},
    {"varbit", "'01'", "'1'"},
    {"date", "'4713-01-01 BC'", "'infinity'"},
    {"time", "'24:00'", "'00:00'"},
    {"timetz", "'10:00+02'", "'10:00+03'"},
    {"timestamp", "'294276-12-31 23:59:59.999999'", "'-infinity'"},
    {"timestamptz", "'0001-01-01 00:00Z BC'", "'1969-12-31 23:59:59.999999Z'"},
    {"interval", "'1 month'", "'31 days'"},
    {"uuid", "'00000000000000000000000000000000'", "'ffffffffffffffffffffffffffffffff'"},
    {"jsonb", "'{\"a\": 1}'", "'{\"a\": \"1\"}'"},
    {"inet", "'10.0.0.1'", "'10.0.0.1/8'"},
    {"cidr", "'10/8'", "'::/0'"},
    {"macaddr", "'000000000001'", "'000000000002'"},
    {"macaddr8", "'0000000000000001'", "'0000000000000002'"},
    {"tsvector", "'a:1'", "'a:2'"},
    {"tsquery", "'a & b'", "'a | b'"},
    {"pg_lsn", "'0/1'", "'1/0'"},
    {"tid", "'(0,1)'", "'(1,1)'"},
    {"xid8", "'1'", "'2'"},
    {"int4range", "'[1,2)'", "'empty'"},
    {"int8range", "'[1,)'", "'(,1)'"},
    {"numrange", "'[1,2]'", "'[1,2)'"},
    {"daterange", "'[2024-01-01,)'", "'[2024-01-02,)'"},
    {"tsrange", "'[2024-01-01,)'", "'(2024-01-01,)'"},
    {"tstzrange", "'[2024-01-01 00:00+01,)'", "'[2024-01-01 00:00Z,)'"},
    {"int4multirange", "'{[1,2)}'", "'{}'"},
    {"regclass", "'pg_class'", "'pg_type'"},
    {"integer[]", "'{1,NULL}'", "'[0:1]={1,NULL}'"},
    {"text[]", "'{NULL,\"a\\\"\"}'", "'{\"NULL\",\"a\\\"\"}'"},
    {"float8[]", "'{{NaN},{0.1}}'", "'{NaN,0.1}'"},
    {"bytea[]", "ARRAY['\\x01'::bytea]", "'{}'"},
    {"boolean[]", "'{t}'", "'{f}'"},
    {"timestamptz[]", "'{2024-01-01}'", "'{infinity}'"},
    {"inet[]", "'{10.0.0.1/8}'", "'{10.0.0.1/9}'"},
    {"mood", "'sad'", "'glad'"},
    {"mood[]", "'{sad}'", "'{glad}'"},
    {"positive", "1", "2"},
    {"pair", "'(,)'", "'(,\"\")'"},
    {"json", "'[1]'", "'[1.1]'", Use::value},
    {"jsonpath", "'$.a'", "'$.b'", Use::value},
    {"xml", "'<a/>'", "'<b/>'", Use::value},
    {"point", "'(0.3,0)'", "'(0.30000000000000004,0)'", Use::value},
    {"line", "'{1,2,3}'", "'{1,2,4}'", Use::value},
    {"lseg", "'0,0,1,1'", "'0,0,1,2'", Use::value},
    {"box", "'0,0,1,2'", "'0,0,2,1'", Use::value},
    {"path", "'[(0,0),(1,1)]'", "'((0,0),(1,1))'", Use::value},
    {"polygon", "'0,0,1,1,1,0'", "'0,0,1,1,2,0'", Use::value},
    {"circle", "'0,0,1'", "'0,1,1'", Use::value},
    {"pg_snapshot", "'1:2:'", "'1:3:'", Use::value},
    {"xid", "'1'", "'2'", Use::value},
    {"aclitem", "'=r/postgres'", "'=w/postgres'", Use::value},
};

const std::vector<Sample> kMariadb{
    {"tinyint(1)", "1", "2"},
    {"tinyint unsigned", "255", "127"},
    {"smallint", "-32768", "32767"},
    {"mediumint", "-8388608", "8388607"},
    {"int unsigned zerofill", "4294967295", "1"},
    {"bigint unsigned", "18446744073709551615", "18446744073709551614"},
    {"decimal(65,30)", "0.000000000000000000000000000001", "0.000000000000000000000000000002"},
    {"decimal(6,2) zerofill", "1.5", "15"},
    {"float", "1234.567", "1234.5671"},
    {"float(7,2)", "1.1", "1.11"},
    {"double", "0.3e0", "0.30000000000000004e0"},
    {"bit(1)", "0", "1"},
    {"bit(64)", "18446744073709551615", "18446744073709551614"},
    {"year", "1901", "0"},
    {"date", "'0000-00-00'", "'2024-00-01'"},
    {"datetime(6)", "'9999-12-31 23:59:59.999999'", "'0001-01-01'"},
    {"timestamp(3) NULL", "'1970-01-02 00:00:00.001'", "'0000-00-00'"},
    {"time(6)", "'-838:59:58.999999'", "'-00:00:00.000001'"},
    {"char(3)", "'a'", "'b'"},
    {"varchar(3) CHARACTER SET latin1", "'é'", "'ß'"},
    {"binary(3)", "x'01'", "x'0001'"},
    {"varbinary(3)", "x'01'", "x'0100'"},
    {"enum('z','a')", "'z'", "'a'"},
    {"set('z','a')", "'z,a'", "''"},
    {"uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "'b0eebc99-9c0b-4ef8-bb6d-6bb9bd380a10'"},
    {"inet4", "'10.0.0.10'", "'10.0.0.9'"},
    {"inet6", "'::1'", "'::ffff:10.0.0.1'"},
    {"text", "'a'", "'A'", Use::unindexed_key},
    {"blob", "x'ff'", "x'fe'", Use::unindexed_key},
    {"longtext", "repeat('a', 99999)", "concat(repeat('a', 99998), 'b')", Use::value},
    {"json", "'[1]'", "'[1.1]'", Use::value},
    {"geometry", "point(0.3, 0)", "point(0.30000000000000004e0, 0)", Use::value},
};

const std::vector<Sample> kSqlite{
    {"integer", "-9223372036854775808", "9223372036854775807"},
    {"real", "0.3", "0.1 + 0.2"},
    {"double", "5e-324", "9e999"},
    {"numeric", "1.5", "'n/a'"},
    {"text", "'a' || char(0) || 'b'", "'a' || char(0) || 'c'"},
    {"varchar(5)", "CAST(x'ff' AS text)", "CAST(x'fe' AS text)"},
    {"blob", "x''", "''"},
    {"", "1", "'1'"},
    {"boolean", "1", "2"},
    {"date", "'2024-01-01'", "'2024-01-01 00:00:01'"},
    {"datetime", "'2024-01-01 00:00:00.000000001'", "1704067200"},
    {"json", "'[1]'", "'[1'"},
};

const std::vector<Sample> kMorePostgres{
    {"text", "E'a\\nb'", "E'a\\r\\nb'"},
    {"citext", "'a'", "'A'"},
    {"\"char\"", "''", "' '"},
    {"float8", "5e-324", "0"},
    {"timetz", "'24:00Z'", "'00:00Z'"},
    {"interval", "'1 day'", "'24 hours'"},
    {"json", R"('{"a": 1, "a": 2}')", R"('{"a": 3, "a": 2}')"},
    {"jsonb", "'{}'", "'[]'"},
    {"jsonb", "'9007199254740993'", "'9007199254740992'"},
    {"jsonb[]", "'{NULL}'", "'{\"null\"}'"},
    {"jsonb[]", "'{\"[1]\",\"[2]\"}'", "'{{1},{2}}'"},
    {"jsonb[]", "ARRAY['1'::jsonb]", "ARRAY['\"1\"'::jsonb]"},
    {"json[]", R"(ARRAY['{"a": 1, "a": 2}'::json])", R"(ARRAY['{"a": 3, "a": 2}'::json])"},
    {"text[]", "'{\"a,b\"}'", "'{a,b}'"},
    {"text[]", "'{1}'", "'{1.0}'"},
    {"text[]", "'{\"a \"}'", "'{a}'"},
    {"numeric[]", "'{1e-300}'", "'{2e-300}'"},
    {"real[]", "'{0.1}'", "'{0.10000001}'"},
    {"money[]", "'{1000.01}'", "'{1000.02}'"},
    {"varbit[]", "'{01}'", "'{1}'"},
    {"uuid[]", "'{00000000000000000000000000000000}'", "'{00000000000000000000000000000001}'"},
    {"date[]", "'{\"0001-01-01 BC\"}'", "'{0001-01-01}'"},
    {"time[]", "'{24:00}'", "'{00:00}'"},
    {"timestamptz[]", "'{2024-10-27 02:30+02}'", "'{2024-10-27 02:30+01}'"},
    {"interval[]", "'{1 day}'", "'{1 second}'"},
    {"box[]", "ARRAY[box '0,0,1,2', box '0,0,1,1']", "ARRAY[box '0,0,2,1', box '0,0,1,1']"},
    {"int4range[]", "'{empty}'", "'{\"(,)\"}'"},
    {"list[]", "'{\"{1,2}\"}'", "'{\"{1}\",\"{2}\"}'"},
    {"pair[]", "'{NULL}'", "'{\"(,)\"}'"},
    {"reading", "ROW(NULL, 0.3, NULL, NULL)", "ROW(NULL, 0.30000000000000004, NULL, NULL)"},
    {"reading", "ROW(NULL, NULL, 'null', '(,)')", "ROW(NULL, NULL, NULL, '(,)')"},
    {"hstore", "'a=>NULL'", "'a=>\"NULL\"'"},
    {"cube", "'(0.3)'", "'(0.30000000000000004)'"},
};

const std::vector<Sample> kMoreMysql{
    {"double", "5e-324", "0"},
    {"double(30,20)", "0.3e0", "0.30000000000000004e0"},
    {"varchar(3)", "x'610062'", "x'610063'"},
    {"varchar(3)", "'a'", "'a '"},
    {"varchar(3) CHARACTER SET ucs2", "_ucs2 x'00e9'", "_ucs2 x'00e8'"},
    {"varchar(3) CHARACTER SET cp1250", "_cp1250 x'81'", "_cp1250 x'83'"},
    {"time(6)", "'-00:00:00.5'", "'00:00:00.5'"},
    {"datetime(6)", "'0000-00-00 00:00:00.000001'", "'0000-00-00'"},
    {"json", "'{}'", "'[]'"},
    {"json", "'null'", "'\"null\"'"},
    {"json", "'[0.3]'", "'[0.30000000000000004]'"},
    {"json", "'18446744073709551615'", "'18446744073709551614'"},
    {"geometry", "ST_GeomFromText('POINT(1 1)', 0)", "ST_GeomFromText('POINT(1 1)', 3857)"},
    {"vector(1)", "string_to_vector('[0.1]')", "string_to_vector('[0.10000001]')"},
};

const std::vector<Sample> kMoreSqlite{
    {"real", "1.7976931348623157e308", "1.7976931348623155e308"},
    {"real", "5e-324", "1e-323"},
    {"", "9007199254740993", "9007199254740992.0"},
    {"", "x'61'", "'a'"},
    {"text", "'1.0'", "'1'"},
    {"json", R"('{"a": 1, "a": 2}')", R"('{"a": 3, "a": 2}')"},
};

// The last hour of summer time in Berlin, and the hour after it, show the same on the clock.
constexpr const char* kFirstHalfPastTwo = "toDateTime(1729989000, 'Europe/Berlin')";
constexpr const char* kSecondHalfPastTwo = "toDateTime(1729992600, 'Europe/Berlin')";

Sample repeated_hour(const char* type, std::string_view value) {
  return {type, fmt::format(fmt::runtime(value), kFirstHalfPastTwo),
          fmt::format(fmt::runtime(value), kSecondHalfPastTwo)};
}

const std::vector<Sample> kClickhouse{
    {"Bool", "true", "false"},
    {"Int8", "-128", "127"},
    {"UInt64", "18446744073709551615", "18446744073709551614"},
    {"Int128", "'-170141183460469231731687303715884105728'",
     "'-170141183460469231731687303715884105727'"},
    {"UInt256", "toUInt256(-1)", "toUInt256(-2)"},
    {"Decimal(76, 75)", "'1e-75'", "'2e-75'"},
    {"BFloat16", "1", "1.01"},
    {"Float32", "0.1", "0.10000001"},
    {"Float64", "0.3", "0.1 + 0.2"},
    {"String", "'\\xff'", "'\\xfe'"},
    {"LowCardinality(Nullable(String))", "'a'", "'a\\0'"},
    {"FixedString(2)", "'\\0a'", "'a'"},
    {"Enum8('a' = 1, 'A' = 2)", "'a'", "'A'"},
    {"UUID", "'00000000-0000-0001-0000-000000000000'", "'00000000-0000-0000-0000-000000000001'"},
    {"Date", "'2149-06-06'", "'2149-06-05'"},
    {"Date32", "'1900-01-01'", "'1900-01-02'"},
    repeated_hour("DateTime('Europe/Berlin')", "{}"),
    {"DateTime64(9)", "'2024-01-01 00:00:00.000000001'", "'2024-01-01 00:00:00'"},
    {"Time", "'-00:00:01'", "'00:00:01'"},
    {"Time64(9)", "'100:00:00.000000001'", "'100:00:00'"},
    {"IntervalDay", "1", "2"},
    {"IPv4", "'1.0.0.2'", "'2.0.0.1'"},
    {"IPv6", "'::1.2.3.4'", "'::ffff:1.2.3.4'"},
    {"Point", "(0.3, 0)", "(0.1 + 0.2, 0)"},
    {"MultiPolygon", "[[[(1, 2)], [(3, 4)]]]", "[[[(1, 2)]], [[(3, 4)]]]"},
    {"Geometry", "[(1., 2.)]::Ring", "[(1., 2.)]::LineString"},
    {"QBit(Float32, 1)", "[0.1]", "[0.10000001]"},
    {"Array(Nullable(String))", "[NULL]", "['null']"},
    {"Array(Float64)", "[nan]", "[inf]"},
    {"Array(Array(Int8))", "[[]]", "[]"},
    {"Array(IPv4)", "['1.0.0.2']", "['2.0.0.1']"},
    {"Map(String, Int8)", "map('a', 1, 'a', 2)", "map('a', 3, 'a', 2)"},
    {"Map(Array(String), Int8)", "map(['a,b'], 1)", "map(['a', 'b'], 1)"},
    repeated_hour("Tuple(IPv4, DateTime('Europe/Berlin'))", "('1.2.3.4', {})"),
    repeated_hour("Tuple(at DateTime('Europe/Berlin'), place Point)", "({}, (1, 2))"),
    {"Variant(Int8, String)", "toInt8(1)", "CAST('1', 'Variant(String)')"},
    {"Variant(Array(UInt8), String)", "[1]", "CAST('[1]', 'Variant(String)')"},
    {"Variant(Ring, String)", "[(1., 2.)]::Ring", "CAST('[(1,2)]', 'Variant(String)')"},
    repeated_hour("Variant(DateTime('Europe/Berlin'), String)", "{}"),
    {"Dynamic", "toInt8(1)", "'1'"},
    {"Dynamic", "toIntervalDay(1)", "toIntervalSecond(1)"},
    {"Dynamic", "[]::Array(Int8)", "map()::Map(String, Int8)"},
    {"Dynamic", "toDecimal256('1.01', 40)", "toDecimal32('1.02', 2)"},
    {"Dynamic", "CAST('a,''b', 'Enum16(\\'a,\\\\\\'b\\' = -300)')", "toFixedString('a', 3)"},
    {"Dynamic", "CAST((1, 'a'), 'Tuple(`x y` Int8, z LowCardinality(String))')", "(1, 'a')"},
    {"Dynamic", "'{\"a\": 1}'::JSON(a Int8, SKIP b, SKIP REGEXP 'c')", "'{\"a\": 2}'::JSON"},
    repeated_hour("Dynamic", "toDateTime64({}, 3, 'Europe/Berlin')"),
    repeated_hour("Map(String, Dynamic)", "map('a', {})"),
    {"Array(Dynamic)", "[toFloat32(1)]", "[toFloat32(1.0000001)]"},
    {"JSON", R"('{"http": "ok", "http.status": 200}')", R"('{"http": "no", "http.status": 200}')"},
    {"JSON", R"('{"a": [{"b": 1, "b.c": 2}]}')", R"('{"a": [{"b": 3, "b.c": 2}]}')"},
    {"JSON", R"('{"a": 9007199254740993}')", R"('{"a": "9007199254740993"}')"},
    {"JSON", R"('{"a": {"b": 1}, "a-": 2, "c": 3}')", R"('{"a": {"b": 1, "c": 3}, "a-": 2}')"},
    {"JSON(max_dynamic_paths = 0, a.b Float64, SKIP c)", R"('{"a": {"b": "nan"}, "d": 1}')",
     R"('{"a": {"b": "inf"}, "d": 1}')"},
    {"JSON(at DateTime('Europe/Berlin'))", R"('{"at": 1729989000}')", R"('{"at": 1729992600}')"},
    {"Array(JSON)", R"(['{"a": 1, "a.b": 2}'])", R"(['{"a": 3, "a.b": 2}'])"},
    {"SimpleAggregateFunction(sum, UInt64)", "1", "2"},
    {"AggregateFunction(sum, UInt8)", "arrayReduce('sumState', [1])",
     "arrayReduce('sumState', [2])"},
    {"AggregateFunction(max, UInt8)", "arrayReduce('maxState', [0])",
     "arrayReduce('maxState', emptyArrayUInt8())"},
    {"AggregateFunction(avg, UInt8)", "arrayReduce('avgState', [1, 3])",
     "arrayReduce('avgState', [2])"},
    repeated_hour("AggregateFunction(max, DateTime('Europe/Berlin'))",
                  "arrayReduce('maxState', [{}])"),
};

const std::vector<Sample> kTrino{
    {"boolean", "true", "false"},
    {"tinyint", "-128", "127"},
    {"bigint", "9223372036854775807", "9223372036854775806"},
    {"decimal(38, 38)", "'1e-38'", "'2e-38'"},
    {"real", "0.1", "0.10000001"},
    {"double", "0.3e0", "0.30000000000000004e0"},
    {"varchar", "'a'", "'a '"},
    {"char(3)", "'a'", "' a'"},
    {"varbinary", "X''", "X'00'"},
    {"uuid", "'00000000-0000-0001-0000-000000000000'", "'00000000-0000-0000-0000-000000000001'"},
    {"json", "JSON '9007199254740993'", "JSON '9007199254740992'"},
    {"date", "'-0001-01-01'", "'0001-01-01'"},
    {"time(12)", "'00:00:00.000000000001'", "'00:00:00'"},
    {"time(12) with time zone", "'00:00:00.000000000001+01:00'", "'00:00:00+01:00'"},
    {"timestamp(12)", "'2024-01-01 00:00:00.000000000001'", "'2024-01-01 00:00:00'"},
    {"timestamp(3) with time zone", "from_unixtime(1729989000, 'Europe/Berlin')",
     "from_unixtime(1729992600, 'Europe/Berlin')"},
    {"interval day to second", "INTERVAL '-0.001' SECOND", "INTERVAL '0.001' SECOND"},
    {"interval year to month", "INTERVAL '-1' MONTH", "INTERVAL '1' MONTH"},
    {"ipaddress", "'::1.2.3.4'", "'1.2.3.4'"},
    {"array(varchar)", "ARRAY['a, b']", "ARRAY['a', 'b']"},
    {"array(double)", "ARRAY[nan()]", "ARRAY[infinity()]"},
    {"array(decimal(38, 0))", "ARRAY['9007199254740993']", "ARRAY['9007199254740992']"},
    {"array(json)", "ARRAY[NULL]", "ARRAY[JSON 'null']"},
    {"array(array(json))", "ARRAY[ARRAY[JSON '1']]", "ARRAY[ARRAY[JSON '\"1\"']]"},
    {"map(varchar, json)", "MAP(ARRAY['a'], ARRAY[NULL])", "MAP(ARRAY['a'], ARRAY[JSON 'null'])"},
    {"map(double, integer)", "MAP(ARRAY[0.3e0], ARRAY[1])",
     "MAP(ARRAY[0.30000000000000004e0], ARRAY[1])"},
    {"map(varbinary, integer)", "MAP(ARRAY[X'ff'], ARRAY[1])", "MAP(ARRAY[X'fe'], ARRAY[1])"},
    {"map(timestamp(12), integer)", "MAP(ARRAY['2024-01-01 00:00:00.000000000001'], ARRAY[1])",
     "MAP(ARRAY['2024-01-01 00:00:00'], ARRAY[1])"},
    {"row(a json)", "ROW(NULL)", "ROW(JSON 'null')"},
    {"row(a integer, a integer)", "ROW(1, 2)", "ROW(3, 2)"},
    {"array(row(at timestamp(3) with time zone))",
     "ARRAY[ROW(from_unixtime(1729989000, 'Europe/Berlin'))]",
     "ARRAY[ROW(from_unixtime(1729992600, 'Europe/Berlin'))]"},
};

}  // namespace

const std::vector<Sample>& type_samples(const std::string& server) {
  if (server == "postgres") {
    return kPostgres;
  }
  return server == "mariadb" ? kMariadb : kSqlite;
}

std::vector<Sample> neighbour_samples(const std::string& server) {
  const auto both = [](std::vector<Sample> samples, const std::vector<Sample>& more) {
    samples.insert(samples.end(), more.begin(), more.end());
    return samples;
  };
  if (server == "clickhouse" || server == "trino") {
    return server == "trino" ? kTrino : kClickhouse;
  }
  if (server == "sqlite") {
    return both(kSqlite, kMoreSqlite);
  }
  if (server.starts_with("postgres")) {
    return both(kPostgres, kMorePostgres);
  }
  std::vector<Sample> samples = both(kMariadb, kMoreMysql);
  std::erase_if(samples, [&](const Sample& sample) {
    const bool only_in_mariadb = sample.type == "uuid" || sample.type.starts_with("inet");
    return only_in_mariadb ? server != "mariadb"
                           : sample.type.starts_with("vector") && server != "mysql96";
  });
  return samples;
}

std::string sample_preamble(const std::string& server) {
  if (server.starts_with("postgres")) {
    return "CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN positive AS int CHECK (VALUE > "
           "0);"
           "CREATE TYPE pair AS (a int, b text); CREATE DOMAIN list AS int[];"
           "CREATE TYPE reading AS (at timestamptz, amount float8, doc jsonb, inner_pair pair);"
           "CREATE EXTENSION hstore; CREATE EXTENSION citext; CREATE EXTENSION cube;";
  }
  return server == "mariadb" || server.starts_with("mysql") ? "SET sql_mode = '';" : "";
}

std::string sample_tables(const std::string& server, bool target) {
  const std::vector<Sample>& samples = type_samples(server);
  std::string sql = sample_preamble(server);
  for (size_t i = 0; i < samples.size(); ++i) {
    const auto& [type, one, other, use] = samples[i];
    sql += fmt::format(
        "CREATE TABLE v{0} (k int PRIMARY KEY, v {1});"
        "INSERT INTO v{0} VALUES (1, {2}), (2, {3}), (3, {4}), (4, NULL);\n",
        i, type, one, other, target ? other : one);
    if (use != Use::value) {
      sql += fmt::format(
          "CREATE TABLE k{0} (k {1} {2}, v int);"
          "INSERT INTO k{0} VALUES ({3}, {5}), ({4}, {5}), (NULL, 0);\n",
          i, type, use == Use::key ? "UNIQUE" : "", one, other, target ? 1 : 2);
    }
  }
  return sql;
}

}  // namespace lockstep::test
