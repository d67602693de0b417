#include "schema/ddl/script.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/utf8.h"

namespace lockstep::schema::ddl {

std::string hazard_comment(const Operation& operation) {
  std::vector<std::string> words;
  for (const Hazard hazard : operation.hazards) {
    words.push_back(replace_all(to_string(hazard), "_", " "));
  }
  if (operation.safety() == Safety::safe) {
    return "";
  }
  std::string comment =
      words.empty() ? ""
                    : fmt::format("-- {}: {}\n", to_string(operation.safety()), join(words, ", "));
  // Simple runners split a script at every semicolon.
  if (!operation.reason.empty()) {
    comment += "-- " + replace_all(printable(operation.reason), ";", "\n--") + '\n';
  }
  return comment;
}

}  // namespace lockstep::schema::ddl
