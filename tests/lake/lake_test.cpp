// Runs the tests beside this file, which are in Python because their files come from pyarrow and
// DuckDB.

#include <gtest/gtest.h>

#include <algorithm>
#include "base/text.h"
#include "base/version.h"
#include "support/paths.h"
#include "support/process.h"

namespace lockstep::test {
namespace {

class Lake : public testing::TestWithParam<std::string> {};

TEST_P(Lake, Passes) {
  if (std::ranges::any_of(features_left_out(), [](auto each) { return contains(each, "Arrow"); })) {
    GTEST_SKIP() << "this build lacks Apache Arrow";
  }
  required_variable("LOCKSTEP_TEST_POSTGRES");
  required_variable("LOCKSTEP_TEST_S3");
  const Finished run =
      Process({required_variable("LOCKSTEP_TEST_LAKE"), "-B", "-m", "pytest", "-q", "-p",
               "no:cacheprovider", project_path("tests/lake/test_" + GetParam() + ".py")},
              {.environment = {"LOCKSTEP_PROGRAM=" + lockstep_command({})[0],
                               "PYTHONPATH=" + project_path("python")}})
          .wait();
  EXPECT_EQ(run.code, 0) << run.out << run.err;
}

INSTANTIATE_TEST_SUITE_P(Files, Lake,
                         testing::Values("values", "folders", "text_files", "duckdb", "package"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace lockstep::test
