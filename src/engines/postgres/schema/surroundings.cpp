#include "engines/postgres/schema/surroundings.h"

#include <algorithm>
#include "engines/postgres/schema/handler.h"
#include "engines/postgres/schema/statements.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

std::vector<std::string> roles_in(const std::string& sql) {
  const Statement statement{nullptr, sql};
  const bool grants =
      statement.starts_with("GRANT") || statement.starts_with("ALTER DEFAULT PRIVILEGES") ||
      statement.starts_with("CREATE POLICY") || statement.starts_with("ALTER POLICY");
  const Tokens tokens = tokenize(sql);
  std::vector<std::string> roles;
  bool is_listing = false;
  int depth = 0;
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    depth += nesting_of(tokens[i]);
    const std::string_view word = tokens[i].text;
    is_listing = depth == 0 && ((word == "TO" && (grants || tokens[i - 1].text == "OWNER")) ||
                                (word == "ROLE" && grants) || (word == "," && is_listing));
    if (is_listing && tokens[++i].text != "PUBLIC" && tokens[i].text != "CURRENT_USER") {
      roles.emplace_back(tokens[i].text);
    }
  }
  return roles;
}

std::vector<std::string> tablespaces_in(const std::string& sql) {
  const Tokens tokens = tokenize(sql);
  const auto found = std::ranges::find(tokens, "TABLESPACE", &Token::text);
  return tokens.end() - found > 1 ? std::vector{std::string(std::next(found)->text)}
                                  : std::vector<std::string>();
}

}  // namespace

void require_surroundings(std::vector<Operation>& operations, const Spec& surroundings) {
  if (!surroundings.has("roles")) {
    return;
  }
  const std::vector<std::string> roles = split_list(surroundings["roles"]);
  const std::vector<std::string> tablespaces = split_list(surroundings["tablespaces"]);
  for (Operation& operation : operations) {
    const auto require = [&](std::string_view kind, const std::vector<std::string>& names,
                             const std::vector<std::string>& known) {
      for (const std::string& name : names) {
        if (!has(known, name) && !operation.is_blocked) {
          operation.block(fmt::format("the server has no {} {}; create that first", kind, name));
        }
      }
    };
    for (const std::string& sql : operation.sql) {
      require("role", roles_in(sql), roles);
      require("tablespace", tablespaces_in(sql), tablespaces);
    }
  }
}

}  // namespace lockstep::schema::postgres
