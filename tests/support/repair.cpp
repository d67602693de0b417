#include "support/repair.h"

#include <gtest/gtest.h>

namespace lockstep::test {

std::string run_and_repair(const Workplace& work, const Database& target, Way way) {
  const Finished run = work.run({"run"});
  EXPECT_EQ(run.code, 1) << run.out << run.err;
  std::vector<std::string> arguments{"repair", "latest", "--allow-delete"};
  if (way == Way::apply) {
    arguments.emplace_back("--apply");
  }
  const Finished repair = work.run(arguments);
  EXPECT_LE(repair.code, way == Way::apply ? 1 : 0) << repair.out << repair.err;
  if (way == Way::script) {
    target.execute(repair.out);
  }
  return repair.out;
}

}  // namespace lockstep::test
