#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "support/workplace.h"

namespace lockstep::test {
namespace {

using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;

// The target's sequence is behind, and the view is skipped.
constexpr const char* kShop = R"(
  CREATE TABLE t (id serial PRIMARY KEY); INSERT INTO t VALUES (5);
  CREATE TABLE u (id int PRIMARY KEY);
  CREATE VIEW v AS SELECT * FROM t)";

class Gates : public testing::Test {
 protected:
  Finished run(std::vector<std::string> arguments, const std::string& format) const {
    arguments.push_back("--format=" + format);
    return work_.run(arguments);
  }

  void expect_failure_in_every_format(const std::vector<std::string>& command,
                                      const std::string& code, int exit_code) const {
    const auto report = [&](const std::string& format) {
      const Finished finished = run(command, format);
      EXPECT_EQ(finished.code, exit_code) << finished.err;
      return finished.out;
    };
    EXPECT_THAT(report("text"),
                HasSubstr("Fails on " + code + ", although no compared row differs"));
    EXPECT_EQ(Json::parse(report("json"))["verdict"], "mismatch");
    EXPECT_THAT(report("jsonl"), HasSubstr(R"("failed_on": [")" + code));
    EXPECT_THAT(report("html"), HasSubstr(R"(<h1><span class="badge mismatch">)"));
    EXPECT_EQ(run_checked({"xmllint", "--xpath",
                           "concat(//testsuite/@failures, count(//failure), //testsuite/@tests = "
                           "count(//testcase), //failure/@message)",
                           "-"},
                          {.input = report("junit")}),
              "11truefails on " + code + '\n');
  }

  Database source_{"postgres", kShop};
  Database target_{"postgres", kShop};
  Workplace work_{source_, target_, "  t: {SIDES}\n  u: {SIDES}\n"};
};

TEST_F(Gates, ANoticeOfATableOrOfTheRunFailsEverywhere) {
  for (const std::string code : {"SEQUENCE_BEHIND", "VIEWS_SKIPPED"}) {
    const std::string option = "--fail-on=NO_KEY," + code;
    expect_failure_in_every_format({"diff", source_.url(), target_.url(), option}, code, 1);
    expect_failure_in_every_format({"run", option, "--fail-on=RETRIED"}, code, 1);
    expect_failure_in_every_format({"runs", "show", "latest"}, code, 0);
    EXPECT_EQ(Json::parse(run({"runs", "list"}, "json").out)["runs"][0]["verdict"], "mismatch");
    EXPECT_THAT(work_.summary({"recheck", "latest"}),
                AllOf(testing::StartsWith("mismatch"), HasSubstr(code)));
  }
  EXPECT_EQ(work_.run({"run", "--fail-on=NO_KEY"}).code, 0);
}

TEST_F(Gates, TheFileHasOneForAllMappingsAndOneForEach) {
  const std::string file = work_.read("lockstep.yaml");
  const auto exit_code = [&](const std::string& text) {
    write_file(work_.file("lockstep.yaml"), text);
    return work_.run({"run"}).code;
  };
  EXPECT_EQ(exit_code(file + "fail_on: SEQUENCE_BEHIND"), 1);
  EXPECT_EQ(exit_code(file + "fail_on: [VIEWS_SKIPPED]"), 1);
  EXPECT_EQ(exit_code(file + "fail_on: [VIEWS_SKIPPED]\nexclude_tables: v"), 0);
  EXPECT_EQ(exit_code(replace_all(file, "t: {source", "t: {fail_on: SEQUENCE_BEHIND, source")), 1);
  EXPECT_EQ(exit_code(replace_all(file, "u: {source", "u: {fail_on: SEQUENCE_BEHIND, source")), 0);
  EXPECT_EQ(exit_code(replace_all(file, "u: {source", "u: {fail_on: VIEWS_SKIPPED, source")), 1);
}

TEST_F(Gates, ACodeThatNoNoticeHasIsRefusedAndAnErrorStillWins) {
  EXPECT_THAT(work_.run({"run", "--fail-on=sequence_behind"}).err,
              HasSubstr("did you mean 'SEQUENCE_BEHIND'?"));
  for (const char* codes : {"", "NO_KEY,", "DUPLICATE_KEYS"}) {
    EXPECT_EQ(work_.summary({"run", "--fail-on", codes}), "refused INVALID_OPTION");
  }
  target_.execute("DROP TABLE u");
  EXPECT_EQ(work_.run({"run", "--fail-on=VIEWS_SKIPPED"}).code, 2);
}

TEST(CoverageGate, HoldsForARunOfNamedMappings) {
  const Database source("sqlite",
                        "CREATE TABLE a (k int PRIMARY KEY); CREATE TABLE b (k int PRIMARY KEY)");
  const Database target("sqlite",
                        "CREATE TABLE a (k int PRIMARY KEY); CREATE TABLE b (k int PRIMARY KEY)");
  const Workplace work(source, target, "  a: {SIDES}\n  b: {SIDES}");
  EXPECT_EQ(work.run({"run", "a", "--fail-on=TABLE_NOT_MAPPED"}).code, 0);
  source.execute("CREATE TABLE late (k int)");
  EXPECT_EQ(work.run({"run", "a"}).code, 0);
  EXPECT_EQ(work.run({"run", "a", "--fail-on=TABLE_NOT_MAPPED"}).code, 1);
}

}  // namespace
}  // namespace lockstep::test
