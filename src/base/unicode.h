#pragma once

#include <string>
#include <string_view>

namespace lockstep::inline base {

// Unicode's full case folding, which is the same in every locale. Bytes that are no UTF-8 are kept.
// Replaces `out`.
void fold_case(std::string_view text, std::string& out);
std::string fold_case(std::string_view text);

// The text with its accents composed (NFC). One that is no UTF-8 stays as it is.
std::string compose_accents(std::string_view text);

}  // namespace lockstep::inline base
