#include "schema/model/operation.h"

#include <array>

namespace lockstep::schema {

std::string_view to_string(Safety safety) {
  constexpr std::array kNames{"safe", "caution", "destructive"};
  return kNames.at(static_cast<size_t>(safety));
}

std::string_view to_string(Hazard hazard) {
  constexpr std::array kNames{"data_loss", "table_rewrite", "long_lock", "may_fail"};
  return kNames.at(static_cast<size_t>(hazard));
}

void Operation::add_reason(std::string_view more) {
  reason.append(reason.empty() ? "" : "; ").append(more);
}

void Operation::block(std::string_view why) {
  is_blocked = true;
  hazards.insert(Hazard::may_fail);
  add_reason(why);
}

Safety Operation::safety() const {
  if (hazards.contains(Hazard::data_loss)) {
    return Safety::destructive;
  }
  return takes_away || !hazards.empty() ? Safety::caution : Safety::safe;
}

}  // namespace lockstep::schema
