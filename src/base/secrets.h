#pragma once

#include <string>
#include <string_view>

namespace lockstep::inline base {

// Whether a URL option or connection-string attribute of this name holds a secret.
bool is_secret_name(std::string_view name);

// `text` with "***" in place of each URL's password and of each `password=...` or the like.
std::string mask_passwords(std::string_view text);

}  // namespace lockstep::inline base
