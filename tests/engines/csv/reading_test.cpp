#include <gmock/gmock.h>

#include <random>

#include "base/files.h"
#include "base/text.h"
#include "engines/files/csv/spellings.h"
#include "engines/files/csv/tokenizer.h"
#include "source/engine.h"
#include "sql/connection.h"
#include "support/errors.h"

namespace lockstep::csv {
namespace {

using testing::HasSubstr;

using Records = std::vector<std::vector<std::string>>;

std::string random_cell(std::mt19937& random) {
  const std::array<std::string_view, 10> pieces{"a",  "bcdefghij", ",", ";", "\"",
                                                "\n", "\r",        " ", "é", "😀"};
  std::string cell;
  for (size_t count = random() % 5; count > 0; --count) {
    cell += pieces[random() % pieces.size()];
  }
  // Some outgrow the buffer.
  return random() % 20'000 == 0 ? cell + std::string(600'000, '"') : cell;
}

// Many buffers' worth, so that their ends fall on every kind of byte.
TEST(CsvTokenizer, ReadsBackWhatWasWritten) {
  const TemporaryFolder folder;
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937 random(seed);
    const std::string line_break = std::array{"\n", "\r\n", "\r"}[seed % 3];
    Records written(40'000);
    std::vector<std::string> lines;
    for (std::vector<std::string>& record : written) {
      std::vector<std::string> cells;
      for (size_t count = 2 + random() % 3; count > 0; --count) {
        const std::string& cell = record.emplace_back(random_cell(random));
        const bool needs_quotes =
            cell.find_first_of(",\r\n") != std::string::npos || cell.starts_with('"');
        cells.push_back(needs_quotes || random() % 4 == 0 ? enclose(cell, '"') : cell);
      }
      lines.push_back(join(cells, ","));
    }
    write_file(folder.file("t"), join(lines, line_break) + (seed < 3 ? line_break : ""));

    Records read;
    for (Tokenizer tokenizer(folder.file("t"), {.encoding = seed % 2 == 0 ? "" : "utf-8"}, ',');
         tokenizer.next();) {
      ASSERT_FALSE(tokenizer.is_malformed());
      read.emplace_back();
      for (const Cell& cell : tokenizer.cells()) {
        read.back().emplace_back(cell.text);
      }
    }
    EXPECT_TRUE(read == written) << "seed " << seed;
  }
}

// The names and the rows, with | between cells and / between rows.
std::string read_all(const std::string& content, const std::string& options = "") {
  const TemporaryFolder folder;
  write_file(folder.file("t.csv"), content);
  std::string text;
  const std::string error = test::error_of([&] {
    const auto connection =
        open_source(parse_location("csv:///" + folder.file("t.csv") + options), {});
    const Table table = connection->open({.name = {"", "t"}});
    Select select{.table = &table};
    for (const Column& column : table.columns) {
      text += (text.empty() ? "" : "|") + column.name;
      select.columns.push_back(&column);
    }
    connection->read(select, [&](Row row) {
      for (const Value& value : row) {
        text += (&value == row.data() ? "/" : "|") + to_text(value);
      }
    });
  });
  return error == "no error" ? text : error;
}

TEST(CsvLayout, FilesAsPeopleSaveThemGiveTheCleanResult) {
  for (const char* content : {
           "id,name,sum\n1,a,2\n2,b,NULL",
           "\xEF\xBB\xBFid,name,sum\r\n1,a,2\r\n2,b,\r\n",
           "id,name,sum\r1,a,2\r2,b,\r",
           "id,name,sum\r\r\n1,a,2\r\r\n2,b,\r\r\n",
           "id;name;sum\n1;a;2\n2;b;\n",
           "sep=;\nid;name;sum\n1;a;2\n2;b;\n",
           "id\tname\tsum\n1\ta\t2\n2\tb\t\n",
           "id|name|sum\n1|a|2\n2|b|\n",
           " id , \"name\",sum\xC2\xA0\n1,a,2\n2,b,\n",
           "\"id\",\"name\",\"sum\"\n\"1\",\"a\" ,\"2\"\n\"2\",\"b\",\n",
           "\n\nid,name,sum\n\n1,a,2\n,,\n  \n2,b,\n,,\n\n",
           "Orders\nid,name,sum\n1,a,2\n2,b,\n",
           "Orders, 2024\n\nid,name,sum\n1,a,2\n2,b,\n",
           "\"Orders\" of a, b, c, d\nid;name;sum\n1;a;2\n2;b;\n",
           "Orders,,\nMade on 2024-01-01,,\n,,\nid,name,sum\n1,a,2\n2,b,\n",
           "id,name,sum,,\n1,a,2,,\n2,b,,,\n",
           "id,name,sum\n1,a,2,\n2,b,,\n",
       }) {
    EXPECT_EQ(read_all(content), "id|name|sum/1|a|2/2|b|NULL") << content;
  }
}

TEST(CsvLayout, CellsKeepEveryByte) {
  EXPECT_EQ(read_all("a,b\n\"\", x \n\"1\r\n2\",5\" disk\n"), "a|b/| x /1\r\n2|5\" disk");
  EXPECT_EQ(read_all("a;b\n1,5;2,5\n3,5;4,5\n"), "a|b/1,5|2,5/3,5|4,5");
  EXPECT_EQ(read_all(",name\n0,x\n"), "column_1|name/0|x");
  EXPECT_EQ(read_all("name\na;b\n \nc\n"), "name/a;b/ /c");
  EXPECT_EQ(read_all("a,b\n"), "a|b");
}

TEST(CsvLayout, OptionsSayWhatCannotBeSeen) {
  EXPECT_EQ(read_all("a,b\n\\N,\"\\N\"\n", "?null-text=%5CN"), "a|b/NULL|\\N");
  EXPECT_EQ(read_all("1,2\n3,4\n", "?header=a,b"), "a|b/1|2/3|4");
  EXPECT_EQ(read_all("Orders,2024\na,b\n3,4\n", "?header-line=2"), "a|b/3|4");
  EXPECT_EQ(read_all("a:b\n1,5:2\n", "?delimiter=:"), "a|b/1,5|2");
  EXPECT_EQ(read_all("a,b\n\x80,\xE9\n", "?encoding=windows-1252"), "a|b/€|é");
  EXPECT_EQ(read_all({"\xFF\xFEx\0\n\0\xE9\0", 8}, "?encoding=utf-16"), "x/é");
}

TEST(CsvLayout, BadFilesAreRefusedWithTheCause) {
  const std::vector<std::array<std::string, 3>> cases{
      {"", "", "no header"},
      {"a,b\n1,2\n3,4\n5\n", "", "line 4: it has 1 cell where the header has 2"},
      {"a,b\n\"1\n\",2\n3,4\n5,6,7\n", "", "line 5: it has 3 cells"},
      {"a,b\n1,2\n3,\"4\n", "", "line 3 opens a quote that is never closed"},
      {"a,b\n1,2\n3,\"x\\\"y\"\n", "", "line 3: text follows a closing quote"},
      {"a,b\n1,\xE9\n", "", "line 2 is not UTF-8; name the file's encoding, as in --encoding"},
      {std::string("\xFF\xFEx\0\n\0", 6), "", "--encoding utf-16"},
      {std::string("x\0,\0y\0", 6), "", "--encoding utf-16le"},
      {std::string("\xFF\xFEx\0\n", 5), "?encoding=utf-16", "it is not utf-16"},
      {"a,b\n1,2,3\n4,5,6\n", "", "--header-line"},
      {"a,a\n1,2\n", "", "DUPLICATE_COLUMN"},
      {"a\n", "?encoding=klingon", "'klingon' is not an encoding"},
      {"a\n", "?encoding=ascii//IGNORE", "INVALID_OPTION"},
      {"a\n", "?delimeter=;", "did you mean 'delimiter'"},
      {std::string(kMostCells, ','), "", "LIMIT_EXCEEDED"},
      {"a,b\n\"" + std::string(kLongestRecord + (1 << 20), 'x'), "?delimiter=,", "LIMIT_EXCEEDED"},
  };
  for (const auto& [content, options, expected] : cases) {
    EXPECT_THAT(read_all(content, options), HasSubstr(expected));
  }
}

std::string outcome(Respelled result, const std::string& out) {
  return std::array<std::string, 4>{"no", out, "ambiguous",
                                    "short year"}[static_cast<size_t>(result)];
}

TEST(CsvSpellings, Numbers) {
  constexpr auto kComma = DecimalMark::comma;
  const std::vector<std::tuple<const char*, std::optional<DecimalMark>, const char*>> cases{
      {"1,5", {}, "ambiguous"},
      {"1,234", {}, "ambiguous"},
      {"1.234,5", {}, "ambiguous"},
      {"1,234.5", {}, "1234.5"},
      {"1,234,567", {}, "1234567"},
      {"1'234.5", {}, "1234.5"},
      {"(1,234.50)", {}, "-1234.50"},
      {"5-", {}, "-5"},
      {"1,2,3", {}, "no"},
      {"12 34", {}, "no"},
      {"1,234", kComma, "1.234"},
      {"-1.234,5", kComma, "-1234.5"},
      {"1\u00A0234,5", kComma, "1234.5"},
      {"1,5E+3", kComma, "1.5E+3"},
      {"0.123", kComma, "no"},
      {"1,234", DecimalMark::point, "1234"},
      {"1,5", DecimalMark::point, "no"},
      {"(-5)", {}, "no"},
  };
  for (const auto& [text, mark, expected] : cases) {
    std::string out;
    const Respelled result = respell_number(text, mark, out);
    EXPECT_EQ(outcome(result, out), expected) << text;
  }
}

TEST(CsvSpellings, Dates) {
  const std::vector<std::tuple<const char*, std::optional<DateOrder>, const char*>> cases{
      {"03/04/2024", {}, "ambiguous"},
      {"3.4.2024", DateOrder::day_first, "2024-04-03"},
      {"03/04/2024 12:05 AM", DateOrder::month_first, "2024-03-04 00:05"},
      {"25/04/2024", {}, "2024-04-25"},
      {"25/04/2024", DateOrder::month_first, "no"},
      {"4/4/2024 1:02:03 pm", {}, "2024-04-04 13:02:03"},
      {"2024/4/3", {}, "2024-04-03"},
      {"03-APR-2024", DateOrder::month_first, "2024-04-03"},
      {"June 3, 2024", {}, "2024-06-03"},
      {"June 3, 24", {}, "short year"},
      {"03/04/24", DateOrder::day_first, "short year"},
      {"30/02/2024", {}, "no"},
      {"3/4/2024 or so", {}, "no"},
      {"infinity", {}, "no"},
  };
  for (const auto& [text, order, expected] : cases) {
    std::string out;
    const Respelled result = respell_moment(text, order, out);
    EXPECT_EQ(outcome(result, out), expected) << text;
  }
}

}  // namespace
}  // namespace lockstep::csv
