#include "engines/clickhouse/errors.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace lockstep::clickhouse {
namespace {

struct Rule {
  std::vector<int> numbers;  // From the server's ErrorCodes.cpp.
  const char* code;
  std::string_view remedy;
};

const std::vector<Rule>& rules() {
  static const std::vector<Rule> all{
      {{192, 193, 194, 195, 516},
       "AUTHENTICATION_FAILED",
       "; check the user and password in the URL or CLICKHOUSE_PASSWORD"},
      {{81}, "UNKNOWN_DATABASE", "; check the name after the last / of the URL"},
      {{291, 497}, "ACCESS_DENIED", "; grant the privilege, or connect as another user"},
      {{164}, "READ_ONLY", "; this session may only read"},
      {{452}, "SESSION_PIN_FAILED", "; lift that constraint from the user's profile"},
      {{158, 307, 396}, "LIMIT_EXCEEDED", "; raise that limit in the user's profile"},
      {{159, 160}, "STATEMENT_CANCELLED", "; raise --statement-timeout"},
      {{236, 394, 735}, "STATEMENT_CANCELLED", ""},
      // Damaged or unreachable storage, other replicas and Keeper, and the lack of a resource.
      {{3,   32,  33,  40,  49,  74,  75,  76,  95,  96,  107,  173,  198, 201,
        202, 203, 209, 210, 225, 241, 242, 243, 246, 252, 254,  271,  279, 285,
        289, 319, 369, 425, 439, 473, 499, 519, 745, 999, 1000, 1001, 1002},
       "SERVER_ERROR",
       ""},
  };
  return all;
}

Error classify(int64_t number, std::string_view message) {
  for (const Rule& rule : rules()) {
    if (std::ranges::find(rule.numbers, number) != rule.numbers.end()) {
      return {rule.code, fmt::format("{}{}", message, rule.remedy)};
    }
  }
  return make_error("SQL_ERROR", "{}", message);
}

// Keeps the start, which has the cause, and the error's name at the end.
std::string shortened(std::string_view message) {
  constexpr size_t kLongest = 600;
  const size_t name = message.rfind(" (");
  const size_t end = std::min({message.find("Expected one of"), message.find("\n\n"), kLongest});
  std::string text(message);
  if (name != std::string_view::npos && end < name) {
    text = fmt::format("{}{}", trim(message.substr(0, end)), message.substr(name));
  }
  return replace_all(text, "\n", " ");
}

}  // namespace

// The server writes "Code: 60. DB::Exception: text. (UNKNOWN_TABLE) (version 26.7.2.1)". Rows may
// stand before it, and may hold such text too; so may the message, for an error of another server.
std::optional<Error> find_error(std::string_view body) {
  constexpr std::string_view kStart = "Code: ";
  size_t at = body.starts_with(kStart) ? 0 : body.rfind(kStart);
  const size_t version = body.rfind(" (version ");
  const bool ends_the_body = version != std::string_view::npos && body.size() - version < 200;
  if (at == std::string_view::npos || (at > 0 && !ends_the_body)) {
    return std::nullopt;
  }
  at += kStart.size();
  const size_t dot = body.find(". ", at);
  const auto number = parse_integer(body.substr(at, dot - at));
  if (!number || dot == std::string_view::npos) {
    return std::nullopt;
  }
  std::string_view message = body.substr(dot + 2);
  message = trim(message.substr(0, message.rfind(" (version ")));
  if (constexpr std::string_view kClass = "DB::Exception: "; message.starts_with(kClass)) {
    message.remove_prefix(kClass.size());
  }
  return classify(*number, shortened(message));
}

}  // namespace lockstep::clickhouse
