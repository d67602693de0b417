#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/progress_line.h"
#include "report/excerpt.h"
#include "support/database.h"
#include "support/paths.h"
#include "support/process.h"

namespace lockstep::test {
namespace {

using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class RowsReport : public testing::Test {
 protected:
  std::string report(std::vector<std::string> options) const {
    options.insert(options.begin(), {"diff", source_.url(), target_.url()});
    return run_lockstep(options).out;
  }

  // script(1) gives the program a terminal.
  std::string on_terminal(const std::string& variable) const {
    return Process({"script", "-qc",
                    join({program_path(), "diff", source_.url(), target_.url()}, " "), "/dev/null"},
                   {.environment = {"TERM=xterm", variable}})
        .wait()
        .out;
  }

  const std::string table_ = "CREATE TABLE t (id integer PRIMARY KEY, v text);";
  Database source_{"sqlite", table_ + "INSERT INTO t VALUES (10, 'a'), (9, NULL), (-1, 'x')"};
  Database target_{"sqlite",
                   table_ + "INSERT INTO t VALUES (10, 'b' || char(27) || '[2J'), (9, '')"};
};

TEST_F(RowsReport, JsonHasTheDocumentedShape) {
  Json json = Json::parse(report({"--format=json", "--limit=2"}));
  json.erase("timing");
  json["tables"][0].erase("causes");
  EXPECT_EQ(json, Json::parse(R"({
    "format": 1, "verdict": "mismatch", "error": null, "notices": [],
    "tables": [{
      "source": "t", "target": "t", "verdict": "mismatch", "error": null, "key": ["id"],
      "key_identity": "exact-v1", "strategy": "stream", "consistency": "snapshot", "partial": false,
      "source_rows": 3, "target_rows": 2, "missing_in_target": 1, "missing_in_source": 0,
      "changed": 2, "within_tolerance": 0, "in_flight": 0, "unsettled": 0, "duplicate_keys": 0,
      "columns_changed": {"v": 2}, "notices": [],
      "differences": [
        {"kind": "missing_in_target", "key": {"id": -1}},
        {"kind": "changed", "key": {"id": 9}, "fields": [{"column": "v", "source": null, "target": ""}]}],
      "differences_truncated": true}]})"));
}

TEST_F(RowsReport, AUsageErrorIsJsonToo) {
  const Json json = Json::parse(report({"--format", "json", "--limit=many"}));
  EXPECT_EQ(json["verdict"], "refused");
  EXPECT_EQ(json["error"]["class"], "config");
  EXPECT_EQ(json["tables"], Json::array());
}

TEST_F(RowsReport, NoValuesWithholdsThemInEveryFormat) {
  for (const std::string format : {"text", "json", "jsonl", "junit", "html"}) {
    EXPECT_THAT(report({"--format", format}), HasSubstr("[2J"));
    EXPECT_THAT(report({"--format", format, "--no-values"}), Not(HasSubstr("[2J")));
  }
}

TEST_F(RowsReport, TextEscapesControlCharactersAndSaysWhatItLeavesOut) {
  EXPECT_THAT(report({}), AllOf(HasSubstr("b\\x1b[2J"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(report({"--limit=1"}), HasSubstr("and 2 more"));
}

TEST_F(RowsReport, ColourNeedsATerminalAndNoObjection) {
  EXPECT_THAT(on_terminal("NO_COLOR="), HasSubstr("\x1b[31mmismatch"));
  EXPECT_THAT(on_terminal("NO_COLOR=1"), AllOf(HasSubstr("mismatch"), Not(HasSubstr("\x1b[3"))));
}

TEST_F(RowsReport, StoredTextStaysTextInMarkup) {
  target_.execute(
      "UPDATE t SET v = '<script>]]>&\"' || char(1, 65535) || CAST(x'ff' AS text) WHERE id = 10");
  const std::string junit = report({"--format=junit"});
  EXPECT_EQ(
      run_checked({"xmllint", "--xpath", "string(//testsuite/@failures)", "-"}, {.input = junit}),
      "1\n");
  EXPECT_THAT(run_checked({"xmllint", "--xpath", "string(//failure)", "-"}, {.input = junit}),
              HasSubstr("<script>]]>&"));
  EXPECT_THAT(report({"--format=junit", "--key=nope"}),
              HasSubstr("<error type=\"UNKNOWN_COLUMN\""));
  EXPECT_THAT(report({"--format=html"}),
              AllOf(HasSubstr("<mark class=\"target\">&lt;script&gt;"), HasSubstr("class=\"bar\""),
                    HasSubstr("key_identity_profile: exact-v1"), Not(HasSubstr("<script")),
                    Not(HasSubstr("http:"))));
}

TEST(Excerpt, ShowsTheDifferenceInLongTexts) {
  const std::string start(500, 'a');
  const auto parts = excerpts({start + "é!", start + "è!"}, 12);
  EXPECT_EQ(parts[0].before + '|' + parts[0].changed + '|' + parts[0].after, "…aaaa|é|!");
  EXPECT_EQ(parts[1].changed, "è");
}

TEST(ProgressLine, TellsRowsRateAndTimeLeft) {
  const Progress progress{
      .rows_read = 2000, .rows_expected = 5500, .tables_done = 1, .tables_total = 3};
  EXPECT_EQ(cli::describe_progress(progress, std::chrono::seconds(2)),
            "1 of 3 tables, 2,000 rows, 1,000 rows/s, about 4s left");
}

TEST(Demo, ShowsDriftAndExitsZero) {
  const Finished run = run_lockstep({"demo"});
  EXPECT_EQ(run.code, 0);
  EXPECT_THAT(run.out, AllOf(HasSubstr("2 of 3 tables differ"), HasSubstr("broken character"),
                             HasSubstr("create index orders_by_customer")));
}

}  // namespace
}  // namespace lockstep::test
