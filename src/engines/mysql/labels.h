#pragma once

#include <string_view>

namespace lockstep::mysql {

// Whether a column of `type`, an ENUM or SET as the catalog spells it, would read back as `text`.
// The server also takes a label's number, another letter case and another order.
bool holds_labels(std::string_view type, std::string_view text);

}  // namespace lockstep::mysql
