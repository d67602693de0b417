// The reports for a pull request and for a spreadsheet, in which a user's text must stay text.

#include <gmock/gmock.h>

#include "support/database.h"
#include "support/process.h"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

class SharedReport : public testing::Test {
 protected:
  std::string in(const std::string& format) const {
    return run_lockstep({"diff", source_.url(), target_.url(), "--format", format}).out;
  }

  Database source_{"sqlite",
                   R"(CREATE TABLE t (id int PRIMARY KEY, "<b>|" text); CREATE TABLE lost (id int);
    INSERT INTO t VALUES (1, '=1+1'), (2, 'a' || char(10)), (3, '-5'), (4, '`@x` | [a](b)'), (5, ''))"};
  Database target_{"sqlite", R"(CREATE TABLE t (id int PRIMARY KEY, "<b>|" text);
    INSERT INTO t VALUES (1, ' @x'), (2, 'a\n'), (3, '-5+cmd'), (4, NULL))"};
};

TEST_F(SharedReport, CsvHasNoFormulaAndTellsOfAMissingTable) {
  EXPECT_EQ(in("csv"),
            "table,kind,key,column,source,target,note\r\n"
            "\"lost\",\"mismatch\",,,,,\"table missing in target\"\r\n"
            "\"t\",\"changed\",\"id=1\",\"<b>|\",\"'=1+1\",\"' @x\",\r\n"
            "\"t\",\"changed\",\"id=2\",\"<b>|\",\"a\n\",\"a\\\\n\",\r\n"
            "\"t\",\"changed\",\"id=3\",\"<b>|\",\"'-5\",\"'-5+cmd\",\r\n"
            "\"t\",\"changed\",\"id=4\",\"<b>|\",\"`@x` | [a](b)\",,\r\n"
            "\"t\",\"missing_in_target\",\"id=5\",,,,\r\n");
}

TEST_F(SharedReport, MarkdownHasEachValueAsCode) {
  EXPECT_THAT(in("markdown"),
              testing::StartsWith("## Lockstep: mismatch\n\n2 of 2 tables differ."));
  EXPECT_THAT(in("markdown"),
              HasSubstr("| `id=4` | `<b>\\|` | `` `@x` \\| [a](b) `` | `NULL` |\n"));
  const Finished schema =
      run_lockstep({"schema", "diff", source_.url(), target_.url(), "--format=markdown"});
  EXPECT_THAT(schema.out, HasSubstr("| drop table | `lost` |"));
  EXPECT_THAT(schema.out, HasSubstr("**destructive**: loses data"));
  EXPECT_THAT(schema.out, HasSubstr("```sql\n"));
}

TEST_F(SharedReport, ALineBreakDoesNotLookLikeABackslashAndAnN) {
  EXPECT_THAT(in("text"), testing::ContainsRegex(R"("a\\n" +"a\\\\n")"));
}

}  // namespace
}  // namespace lockstep::test
