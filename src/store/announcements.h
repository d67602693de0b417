#pragma once

#include <string>
#include <vector>

#include "store/store.h"

namespace lockstep::inline store {

// How far the webhook has been told of each mapping's verdicts. Being in the store, this survives a
// restart and covers runs from the command line.

struct Announcement {
  std::string mapping;  // Empty for the verdict of the gate on a run's own notices.
  int64_t run = 0;
  int64_t result = 0;
  std::string verdict;
  std::string previous;  // Empty for a mapping that has had no announcement.
};

// For each mapping, the next finished result since its last announcement whose verdict is another.
// A mapping that has had none starts from its newest.
std::vector<Announcement> pending_announcements(Store& store);

void mark_announced(Store& store, const Announcement& announcement);

}  // namespace lockstep::inline store
