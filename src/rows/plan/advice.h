#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rows/options.h"
#include "rows/snapshots.h"

namespace lockstep::inline rows {

// One choice in a proposed mapping, or one thing to look at.
struct Advice {
  std::string code;    // Stable, such as "trim_keys".
  std::string column;  // Empty where it is about the table or its key.
  std::string label;   // A few words, such as "ignores key spaces".
  std::string reason;
  bool needs_attention = false;  // It changed no setting: the user has to decide.
};

// Sets in `options` what the two tables' definitions suggest, and explains each choice.
std::vector<Advice> advise(const Connections& connections, const Workspace& workspace,
                           CompareOptions& options);

// The one of `candidates` that is `name` but for case and separators, as customer_id is CustomerId.
std::optional<std::string> find_respelled(const std::string& name,
                                          const std::vector<std::string>& candidates);

}  // namespace lockstep::inline rows
