#include "sql/conformance/check.h"

#include "base/error.h"

namespace lockstep::conformance {

std::string_view to_string(Outcome outcome) {
  switch (outcome) {
    case Outcome::passed:
      return "passed";
    case Outcome::failed:
      return "failed";
    case Outcome::skipped:
      break;
  }
  return "skipped";
}

void fail(std::string_view why) { throw make_error("CHECK_FAILED", "{}", why); }

void run_check(Check check, const CheckHandler& handler, const std::function<void(Check&)>& body) {
  try {
    body(check);
  } catch (const Error& error) {
    const bool is_about_the_check =
        error.error_class() == ErrorClass::config
            ? error.code() != "ACCESS_DENIED" && error.code() != "READ_ONLY"
            : error.code() == "DATA_CHANGED";
    if (!is_about_the_check) {
      throw;
    }
    check.outcome = Outcome::failed;
    check.detail = error.what();
  }
  handler(check);
}

}  // namespace lockstep::conformance
