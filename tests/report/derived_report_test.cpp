#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/workplace.h"

namespace lockstep::test {
namespace {

using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kTables =
    "CREATE TABLE good (id int PRIMARY KEY); CREATE TABLE bad (id int PRIMARY KEY);";
constexpr const char* kRow = "INSERT INTO bad VALUES (1)";

// Run 1 was a mismatch in 1970, and its row has been mended since.
class DerivedReport : public testing::Test {
 protected:
  DerivedReport() {
    work_.run({"run"});
    store_.execute("UPDATE lockstep_runs SET started_at = 0, finished_at = 1000");
    target_.execute(kRow);
  }

  std::string report(std::vector<std::string> arguments, const std::string& format) const {
    arguments.push_back("--format=" + format);
    return run_checked(lockstep_command(arguments), work_.launch());
  }

  void expect_to_say_what_it_is(const std::vector<std::string>& command,
                                const std::string& kind) const {
    for (const char* format : {"text", "junit", "html"}) {
      EXPECT_THAT(report(command, format),
                  AllOf(HasSubstr(kind + " of run 1 was made at 2"),
                        HasSubstr("own verdict is mismatch"), Not(HasSubstr("Lockstep run 1"))));
    }
    EXPECT_THAT(report(command, "html"), HasSubstr(R"(<h1>Run 1: <span class="badge mismatch">)"));
    run_checked({"xmllint", "-"}, {.input = report(command, "junit")});
    EXPECT_THAT(report(command, "jsonl"), HasSubstr(R"("run_verdict": "mismatch")"));
    const Json json = Json::parse(report(command, "json"));
    EXPECT_EQ((Json{json["report"], json["verdict"], json["run_verdict"], json["run_mappings"]}),
              (Json{kind, "match", "mismatch", 2}));
    EXPECT_GT(json["made_at"], json["finished_at"]);
  }

  Database source_{"sqlite", kTables + std::string(kRow)};
  Database target_{"sqlite", kTables};
  Database store_{"sqlite"};
  Workplace work_{source_, target_, "  good: {SIDES}\n  bad: {SIDES}", store_.url()};
};

TEST_F(DerivedReport, ARecheckHasItsOwnTimeAndTheRunsVerdict) {
  expect_to_say_what_it_is({"recheck", "1"}, "recheck");
}

TEST_F(DerivedReport, SoHasAnExtractButNotTheWholeRun) {
  expect_to_say_what_it_is({"runs", "show", "1", "-m", "good"}, "extract");
  EXPECT_THAT(report({"runs", "show", "1", "-m", "good", "-m", "bad"}, "html"),
              HasSubstr("<title>Lockstep run 1</title>"));
}

TEST_F(DerivedReport, AListOfOneMappingsRunsHasTheirVerdictsToo) {
  const std::vector<std::string> list{"runs", "list", "-m", "good"};
  EXPECT_THAT(report(list, "text"), HasSubstr("match (whole run: mismatch)"));
  EXPECT_EQ(Json::parse(report(list, "json"))["runs"][0]["run_verdict"], "mismatch");
}

}  // namespace
}  // namespace lockstep::test
