#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "base/files.h"
#include "base/text.h"
#include "support/database.h"
#include "support/process.h"
#include "support/summary.h"

namespace lockstep::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Csv : public testing::Test {
 protected:
  std::string file(const std::string& name, const std::string& content) const {
    std::filesystem::create_directories(std::filesystem::path(folder_.file(name)).parent_path());
    write_file(folder_.file(name), content);
    return folder_.file(name);
  }

  static std::string gzip(const std::string& content) {
    return run_checked({"gzip"}, {.input = content});
  }

  const std::string& folder() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
};

constexpr const char* kEveryType = R"(
  CREATE TYPE mood AS ENUM ('sad', 'ok');
  CREATE TABLE t (id bigint, code char(5), flag bool, amount numeric(30, 10), cash money, r real,
    d float8, note text, padded char(4), bytes bytea, u uuid, j json, jb jsonb, day date,
    at timestamp, atz timestamptz, clock time, clockz timetz, span interval, ints int[],
    texts text[], flags bool[], blobs bytea[], stamps timestamptz[], m mood, net inet, bits bit(3), PRIMARY KEY (id, code));
  INSERT INTO t VALUES
    (9223372036854775807, 'AB', true, 12345678901234567890.0123456789, -1234.5, 0.1, 1e300,
     E'a,"b"\r\n\\. é😀', 'x', '\x00ff', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"b": 1,  "a": []}',
     'null', '0044-03-15 BC', '2024-03-10 02:30:00.123456', '2024-03-10 02:30:00+05:30', '24:00',
     '12:00+02', '1 year 2 days 00:00:03', '{{1,2},{3,NULL}}', '{"a b","",NULL,"NULL"}', '{t,f}',
     '{"\\x00ff"}', '{"2024-03-10 02:30:00+05:30"}', 'ok', '10.0.0.1/8', '101'),
    (2, '', false, 'NaN', 5, '-Infinity', '-0', '', '', '', NULL, '""', '{}', 'infinity', '-infinity',
     '1800-01-01', '00:00', NULL, '0', '{}', '{}', '{}', '{}', '{}', 'sad', '::1', '000');
  INSERT INTO t (id, code, note) VALUES (3, '1,5', '03/04/2024');
  CREATE TABLE odd AS SELECT '{1234.5,-2,NULL}'::money[] AS cash, '[0:1]={1,2}'::int[] AS shifted,
    '[0:0][2:2]={{5}}'::money[] AS grid, '[2:2]={"2024-03-10 02:30+05:30"}'::timestamptz[] AS stamps,
    ARRAY[box '(1,1),(0,0)', NULL, box '(2,2),(0,0)', box '(3,3),(0,0)'] AS boxes;
  CREATE TABLE loose AS VALUES (1, 'a'), (NULL, NULL), (1, 'a');
  CREATE TABLE single AS VALUES ('a'), (NULL), ('');)";

TEST_F(Csv, TablesExportedByPsqlMatchTheirSource) {
  const Database database("postgres", kEveryType);
  for (const std::string table : {"t", "odd", "loose", "single"}) {
    database.execute(fmt::format(
        "SET timezone = 'Asia/Kolkata';\n\\copy {0} TO '{1}/{0}.csv' CSV HEADER", table, folder()));
  }
  for (const Finished& run :
       {run_lockstep({"diff", database.url(), folder()}),
        run_lockstep({"diff", folder(), database.url(), "--page-size", "2"})}) {
    EXPECT_EQ(run.code, 0) << run.out << run.err;
  }
  database.execute(
      "UPDATE t SET note = NULL WHERE id = 2; UPDATE t SET bytes = '\\x00fe' WHERE id > 3");
  EXPECT_THAT(summary_of({"diff", folder() + "/t.csv", database.url()}),
              testing::StartsWith("mismatch\n"
                                  R"(changed {"code": "     ", "id": 2} note)"
                                  "\n"
                                  R"(changed {"code": "AB   ", "id": 9223372036854775807} bytes)"));
}

TEST_F(Csv, ATableExportedByClickHouseMatchesItsSource) {
  const Database database("clickhouse", R"(
    CREATE TABLE t (id Int32, texts Array(Nullable(String)), reals Array(Array(Float64)),
      days Array(Date), names Map(String, String), counts Map(Int8, Array(Int8)),
      span IntervalDay, hosts Array(IPv4), path Array(Point)) ORDER BY id;
    INSERT INTO t VALUES (1, ['it\'s', '"[a, b]":\\\n', 'NULL', NULL], [[1.5, nan], [-inf]],
      ['2024-02-29'], {'a': 'b'}, {-1: [2]}, 2, ['10.0.0.1'], [(1, 2)]),
      (2, [], [], [], {}, {}, 1, [], []);)");
  const std::string path =
      file("t.csv", database.execute("SELECT * FROM t FORMAT CSVWithNames") + '\n');
  const std::string notices = "\nnotice COMPARED_AS_TEXT";
  EXPECT_EQ(summary_of({"diff", database.url(), path, "-kid"}), "match" + notices);
  database.execute("ALTER TABLE t UPDATE texts = [NULL] WHERE id = 2 SETTINGS mutations_sync = 1");
  EXPECT_EQ(summary_of({"diff", path, database.url(), "-kid"}),
            "mismatch\nchanged {\"id\": 2} texts" + notices);
}

TEST_F(Csv, ArraysFacingClickHouseMayHaveAnyOfTheirSpellings) {
  const Database database("clickhouse", R"(
    CREATE TABLE t (id Int32, v Array(String)) ORDER BY id;
    INSERT INTO t VALUES (1, ['env:prod', 'inf']), (2, ['a:b']), (3, ['\x41', 'C:\dir']), (4, ['a', 'b']))");
  const std::string path = file("t.csv",
                                "id;v\n1;{env:prod,inf}\n2;\"[\t\"\"a:b\"\"]\"\n"
                                "3;['\\x41','C:\\dir']\n4;{'a',b}\n");
  EXPECT_EQ(summary_of({"diff", database.url(), path, "-kid"}), "mismatch\nchanged {\"id\": 4} v");
}

TEST_F(Csv, ADecimalCommaInAnArrayOfMoneyGroupsNothing) {
  const Database database("postgres", "CREATE TABLE t AS SELECT 1 AS id, '{1250}'::money[] AS v");
  EXPECT_EQ(
      summary_of({"diff", database.url(), file("t.csv", "id;v\n1;\"{\"\"$12,50\"\"}\"\n"), "-kid"}),
      "mismatch\nchanged {\"id\": 1} v");
}

constexpr const char* kOrders = R"(
  CREATE TABLE orders (order_id INTEGER PRIMARY KEY, amount DECIMAL(10, 2), day DATE, zip VARCHAR(9));
  INSERT INTO orders VALUES (1, 1234.5, '2024-04-03', '1,5'), (2, NULL, '2024-12-25', '007');)";

TEST_F(Csv, AmbiguousFormsNameTheirOption) {
  const std::string path = file("export.csv",
                                "Order ID;AMOUNT;Day;zip\n"
                                "1;1.234,50;03/04/2024;1,5\n;;;\n 2 ;;25/12/2024;007\n");
  for (const char* server : {"postgres", "mariadb", "sqlite"}) {
    const Database database(server, kOrders);
    const Finished number = run_lockstep({"diff", database.url(), path});
    EXPECT_EQ(number.code, 2);
    EXPECT_THAT(number.err, HasSubstr("line 2: the column 'AMOUNT' holds '1.234,50'"));
    EXPECT_THAT(number.err, HasSubstr("--decimal-mark comma"));

    const Finished day =
        run_lockstep({"diff", database.url(), path, "--decimal-mark", "comma", "--no-values"});
    EXPECT_THAT(day.err, HasSubstr("--date-order dmy"));
    EXPECT_THAT(day.err + day.out, Not(HasSubstr("03/04")));

    const std::string url = "csv:///" + path + "?decimal-mark=comma";
    EXPECT_EQ(summary_of({"diff", url, database.url(), "--date-order", "dmy"}), "match");
    EXPECT_EQ(summary_of({"diff", url + "&date-order=mdy", database.url(), "--date-order", "dmy"}),
              "mismatch\nchanged {\"order_id\": 1} Day\nchanged {\"order_id\": 2} Day");
  }
}

TEST_F(Csv, TwoFilesCompareAsTheyAreWritten) {
  const std::string old = file("old.csv", "id,zip,price\n1,007,1.5\n2,\"\",2\n3,x,3\n");
  const std::string fresh =
      file("new.tsv.gz", gzip("ID\tZip\tPrice\n4\tx\t3\n2\t\t2\n1\t7\t1.51\n"));
  EXPECT_EQ(summary_of({"diff", old, fresh, "-k", "id", "--tolerance", "price=0.01"}),
            "mismatch\nchanged {\"id\": \"1\"} zip\nchanged {\"id\": \"2\"} zip\n"
            "missing_in_target {\"id\": \"3\"}\nmissing_in_source {\"id\": \"4\"}");

  const std::string german = file("de.csv", "Preise\nid;zip;price\n1;007;1,5\n2;\"\";2\n3;x;3\n");
  EXPECT_EQ(summary_of({"diff", old, german, "-k", "id"}),
            "mismatch\nchanged {\"id\": \"1\"} price\nnotice TITLE_SKIPPED\nnotice LOCAL_SPELLING");
  EXPECT_EQ(summary_of({"diff", old, german, "--decimal-mark", "comma"}),
            "match\nnotice NO_KEY\nnotice TITLE_SKIPPED");
}

TEST_F(Csv, SpacesAreNotNull) {
  const Database database("postgres", R"(
    CREATE TABLE t (id int PRIMARY KEY, n int, f float8, b bool, d date, at timestamp, c time, u uuid, a int[]);
    INSERT INTO t (id) VALUES (1), (2);
    CREATE TABLE texts (a text NOT NULL, b text))");
  const std::string path = file("t.csv", "id,n,f,b,d,at,c,u,a\n1, ,\t,  , , , , , \n2,,,,,,,,\n");
  EXPECT_EQ(summary_of({"diff", database.url(), path}),
            "mismatch\nchanged {\"id\": 1} a,at,b,c,d,f,n,u");
  EXPECT_EQ(summary_of({"diff", database.url(), path, "--trim-strings", "--empty-is-null"}),
            "match");
  EXPECT_EQ(run_lockstep({"diff", database.url(), file("texts.csv", "a,b\n , \n")}).code, 1);
}

TEST_F(Csv, BesideATextForNullAnEmptyCellIsEmptyText) {
  const Database database("postgres", R"(CREATE TABLE t (id int PRIMARY KEY, s text, n int);
    INSERT INTO t VALUES (1, NULL, NULL), (2, '', NULL), (3, NULL, NULL))");
  const std::string path = file("t.csv", "id,s,n\n1,\\N,\\N\n2,,\n3,,\n");
  EXPECT_EQ(summary_of({"diff", database.url(), path, "--null-text=\\N"}),
            "mismatch\nchanged {\"id\": 3} s");
}

TEST_F(Csv, SettingsApplyToTheCellsThatSpellTheirKind) {
  struct Case {
    const char* option;
    const char* source;
    const char* equal;
    const char* different;
  };
  for (const auto& [option, source, equal, different] : {
           Case{"--numeric-scale=2", "1.004", "1", "1.005"},
           Case{"--numeric-scale=2", "1e-07", "0.001", "0.01"},
           Case{"--numeric-scale=2", "7", "7.001", "007"},
           Case{"--numeric-scale=2", "12000", "1.2e4", "12e3"},
           Case{"--timestamp-precision=1", "2024-03-01 12:00:00.51", "2024-03-01T12:00:00.5Z",
                "2024-03-01 12:00:00.6"},
           Case{"--timestamp-precision=0", "12:00:00.9", "12:00:00", "12:00:01"},
           Case{"--tolerance=v=0.5", "1.5", "2", "2.1"},
           Case{"--tolerance=v=2", "2024-03-01 12:00:00", "2024-03-01 12:00:02",
                "2024-03-01 12:00:03"},
           Case{"--tolerance=v=1%", "2024-03-01 12:00:00", "2024-03-01 12:00:00",
                "2024-03-01 12:00:01"},
           Case{"--source-timezone=Europe/Berlin", "2024-07-01 14:00", "2024-07-01 12:00",
                "2024-07-01 14:00"},
           Case{"--source-timezone=Europe/Berlin", "2024-07-01", "2024-07-01", "2024-06-30 22:00"},
           Case{"--zero-date-is-null", "0000-00-00 00:00:00", "", "0000-00-01"},
       }) {
    SCOPED_TRACE(fmt::format("{} {}", option, source));
    const auto sides = [&](const std::string& name, std::string_view first,
                           std::string_view second) {
      return std::pair(file(name, fmt::format("id,v\n1,{}\n2,{}\n", first, second)),
                       std::make_unique<Database>(
                           "sqlite", fmt::format("CREATE TABLE t (id text, v); INSERT INTO t "
                                                 "VALUES (1, nullif('{}', '')), (2, '{}')",
                                                 first, second)));
    };
    const auto [from_file, from_table] = sides("from.csv", source, source);
    const auto [to_file, to_table] = sides("to.csv", equal, different);
    for (const auto& [from, to] :
         {std::pair(from_file, to_file), std::pair(from_file, to_table->url()),
          std::pair(from_table->url(), to_table->url())}) {
      EXPECT_EQ(
          replace_all(summary_of({"diff", from, to, "-kid", option}), "\nwithin_tolerance 1", ""),
          "mismatch\nchanged {\"id\": \"2\"} v")
          << from << ' ' << to;
    }
  }
}

TEST_F(Csv, AZoneShapesAKeyAndNoOtherSettingDoes) {
  const auto compare = [&](const std::string& one, const std::string& other, const char* option) {
    return run_lockstep({"diff", file("one.csv", "k,v\n" + one), file("other.csv", "k,v\n" + other),
                         "-kk", option})
        .code;
  };
  EXPECT_EQ(compare("1.001,a", "1.002,a", "--numeric-scale=2"), 1);
  EXPECT_NE(compare("007,a", "7,a", "--tolerance=k=1"), 0);
  EXPECT_EQ(compare("2024-07-01 14:00,a", "2024-07-01 12:00,a", "--source-timezone=+02:00"), 0);
  EXPECT_EQ(compare("2024-07-01 14:00,a", "2024-07-01 14:00,a", "--source-timezone=+02:00"), 1);
}

TEST_F(Csv, OfManyMissingColumnsOnlyTheFirstGetAHint) {
  std::string source = "id";
  std::string target = "id";
  for (int column = 1; column < 20'000; ++column) {
    source += fmt::format(",amount_{}", column);
    target += fmt::format(",amounts_{}", column);
  }
  const Finished run =
      run_lockstep({"diff", file("one.csv", source), file("other.csv", target), "--format=json"});
  EXPECT_EQ(run.code, 1);
  EXPECT_TRUE(contains(run.out, "'amount_1' (map it or exclude it); did you mean 'amounts_1'?"));
  EXPECT_TRUE(contains(run.out, "'amount_19999' (map it or exclude it)\""));
}

TEST_F(Csv, AFolderIsADatabase) {
  const Database database("sqlite", std::string(kOrders) + R"(
    CREATE TABLE tags (id INTEGER PRIMARY KEY); INSERT INTO tags VALUES (1), (2), (3);)");
  file("Orders.csv.gz", gzip("order_id,amount,day,zip\n1,1234.50,2024-04-03,\"1,5\"\n") +
                            gzip("2,,2024-12-25,007\n"));
  file("tags/part-0.csv", "id\n1\n");
  file("tags/part-1.csv", "id\n2\n3\n");
  file("tags/_SUCCESS", "");
  file("README.txt", "Exported on Monday.");
  EXPECT_EQ(summary_of({"diff", folder(), database.url()}), "match\nnotice FILE_SKIPPED");
  EXPECT_EQ(summary_of({"diff", folder() + "/tags/", database.url()}), "match");
  EXPECT_EQ(summary_of({"diff", database.url(), folder() + "/tags/part-1.csv", "-t", "tags",
                        "--source-where", "id > 1"}),
            "match");
  EXPECT_EQ(summary_of({"diff", database.url(), folder() + "/tags/part-0.csv", "--source-query",
                        "SELECT min(id) AS id FROM tags", "-k", "id"}),
            "match");
  EXPECT_EQ(summary_of({"diff", database.url(), folder() + "/tags/part-1.csv"}),
            "refused UNKNOWN_TABLE");
  file("tags/part-2.csv", "name\n4\n");
  EXPECT_EQ(summary_of({"diff", folder(), database.url()}),
            "refused INVALID_CSV\nnotice FILE_SKIPPED");
}

TEST_F(Csv, NoFileOfAFolderIsLeftOut) {
  const Database database("sqlite",
                          "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
  file("t/day=1/rows.csv", "id\n1\n");
  EXPECT_EQ(summary_of({"diff", database.url(), folder()}), "match");
  file("t/2024/01/rows.csv", "id\n2\n");
  EXPECT_EQ(summary_of({"diff", database.url(), folder()}),
            "mismatch\nmissing_in_source {\"id\": 2}");
  file("t/0001_part_00.gz", gzip("id\n3\n"));
  EXPECT_EQ(summary_of({"diff", database.url(), folder()}), "refused INVALID_LOCATION");
}

TEST_F(Csv, ARowNeverPassesForTheHeader) {
  const auto compare = [&](const std::string& one, const std::string& other) {
    return summary_of({"diff", file("one.csv", one), file("other.csv", other)});
  };
  EXPECT_EQ(compare("1,-5,ann\n2,7,bob\n", "1,5,ANN\n2,7,bob\n"), "refused INVALID_CSV");
  EXPECT_EQ(compare("x\tz\na\tb\tc\nd\te\tf\n", "x\ty\nA\tb\tc\nd\te\tf\n"), "refused INVALID_CSV");
  EXPECT_THAT(compare("tags\na;b\nc;d\ne;f\n", "tags\nA;B\nc;d\ne;f\n"),
              testing::StartsWith("mismatch"));
}

TEST_F(Csv, UnderADecimalCommaAPointGroupsThousands) {
  const auto compare = [&](const std::string& other) {
    return summary_of({"diff", file("one.csv", "id;n\n1;1.234\n"),
                       file("other.csv", "id;n\n1;" + other), "-kid", "--decimal-mark=comma"});
  };
  EXPECT_EQ(compare("1234"), "match");
  EXPECT_EQ(compare("1,234"), "mismatch\nchanged {\"id\": \"1\"} n");
}

TEST_F(Csv, AColumnThatIsCalledByItsHeaderStaysPaired) {
  const Database database("sqlite", "CREATE TABLE t (row_id int); INSERT INTO t VALUES (1)");
  EXPECT_EQ(summary_of({"diff", file("t.csv", "Row ID\n1\n"), database.url(), "-k", "Row ID"}),
            "match");
}

TEST_F(Csv, AMappingHoldsItsOptionsAndItsRowsAreRechecked) {
  const Database database("sqlite", kOrders);
  file("lockstep.yaml", fmt::format(R"(format: 1
connections:
  shop: {}
  export: csv:///export.csv?decimal-mark=comma
mappings:
  orders:
    source: {{connection: shop, table: orders}}
    target: {{connection: export, table: orders}}
)",
                                    database.url()));
  const std::string rows = "order_id;amount;day;zip\n01;1234,5;2024-04-03;1,5\n";
  const auto exit_code = [&](const std::vector<std::string>& arguments) {
    return run_lockstep(arguments, {.folder = folder()}).code;
  };
  file("export.csv", rows);
  EXPECT_EQ(exit_code({"run"}), 1);
  EXPECT_EQ(exit_code({"recheck", "latest"}), 1);
  file("export.csv", rows + "02;;2024-12-25;007\n");
  EXPECT_EQ(exit_code({"recheck", "latest"}), 0);
  EXPECT_EQ(exit_code({"run"}), 0);
}

TEST_F(Csv, NothingUnreadCanPass) {
  std::string rows = "id,v\n";
  for (int id = 0; id < 100'000; ++id) {
    rows += fmt::format("{},x\n", id);
  }
  const std::string whole = file("whole.csv", rows);
  std::string packed = gzip(rows);
  const auto against = [&](const std::string& path) {
    return summary_of({"diff", whole, path, "-k", "id"});
  };
  EXPECT_EQ(against(file("a.csv.gz", packed)), "match");
  EXPECT_EQ(against(file("b.csv.gz", packed.substr(0, packed.size() - 4))), "refused INVALID_CSV");
  EXPECT_EQ(against(file("b.csv.gz", packed + "-1,x\n")), "refused INVALID_CSV");
  packed.end()[-6] ^= 1;
  EXPECT_EQ(against(file("c.csv.gz", packed)), "refused INVALID_CSV");
  EXPECT_EQ(against(file("d.csv", rows + "7,x\n")), "refused DUPLICATE_KEYS");
  EXPECT_EQ(against(whole), "refused NOTHING_COMPARED");
  EXPECT_EQ(against(folder() + "/absent.csv"), "refused FILE_NOT_FOUND");
  EXPECT_EQ(summary_of({"diff", whole, file("e.csv", rows), "--where", "id > 1"}),
            "refused NO_SQL");

  Process slow(lockstep_command({"diff", whole, folder() + "/e.csv", "--max-rows-per-second",
                                 "100000", "--retries", "0", "--verbose"}));
  wait_until([&] { return contains(slow.err_so_far(), "reading " + whole); });
  file("whole.csv", rows);
  EXPECT_THAT(slow.wait().err, HasSubstr("[DATA_CHANGED]"));
}

}  // namespace
}  // namespace lockstep::test
