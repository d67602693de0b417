#include "source/location.h"

#include <gmock/gmock.h>

#include "support/errors.h"

namespace lockstep {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

TEST(Location, ReadsEveryPartOfAUrl) {
  const Location location =
      parse_location("postgres+psycopg2://a%40b:p@ss%2F@[::1]:5433/my%20db?sslmode=require");
  EXPECT_EQ(location.scheme, "postgresql");
  EXPECT_EQ(location.user, "a@b");
  EXPECT_EQ(location.password, "p@ss/");
  EXPECT_EQ(location.host, "::1");
  EXPECT_EQ(location.port, "5433");
  EXPECT_EQ(location.path, "my db");
  EXPECT_EQ(location.option("sslmode"), "require");
}

TEST(Location, ReadsSeveralHosts) {
  const Location location = parse_location("postgresql://one:1,two:2/db");
  EXPECT_EQ(location.host, "one,two");
  EXPECT_EQ(location.port, "1,2");
  EXPECT_EQ(location.display(), "postgresql://one:1,two:2/db");
}

TEST(Location, ReadsFiles) {
  EXPECT_EQ(parse_location("sqlite:///a.db").path, "a.db");
  EXPECT_EQ(parse_location("sqlite:////data/a.db").path, "/data/a.db");
  EXPECT_EQ(parse_location("data/100%.db").scheme, "file");
}

TEST(Location, DisplaysNoSecret) {
  EXPECT_EQ(parse_location("mysql://me:hunter2@db/shop").display(), "mysql://me:***@db/shop");
  EXPECT_EQ(parse_location("postgresql:///x?password=hunter2").display(),
            "postgresql:///x?password=***");
  EXPECT_EQ(parse_location("odbc:DSN=x;PWD={a;}}b};UID=me").display(), "odbc:DSN=x;PWD=***;UID=me");
  EXPECT_EQ(parse_location("me:hunter2@db:5432/shop").display(), "me:***@db:5432/shop");
  EXPECT_EQ(parse_location("mysql//me:hunter2@db").display(), "mysql//me:***@db");
  EXPECT_EQ(parse_location("mysql:/me:hunter2@db").display(), "mysql:***@db");
}

TEST(Location, RefusesAnUnescapedPasswordWithoutQuotingIt) {
  for (const char* url : {"mysql://me:hunter/2@db/x", "mysql://me:12/hunter@db/x",
                          "mysql://me:12?hunter@db/x", "mysql://me:hunter%@db/x"}) {
    EXPECT_THAT(test::error_of([&] { parse_location(url); }),
                AllOf(StartsWith("INVALID_LOCATION"), Not(HasSubstr("hunter"))));
  }
}

}  // namespace
}  // namespace lockstep
