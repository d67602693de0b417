#include "base/unicode.h"

#include <utf8proc.h>
#include <array>
#include <cstdlib>
#include <span>
#include "base/handle.h"
#include "base/utf8.h"

namespace lockstep::inline base {
namespace {

void free_text(utf8proc_uint8_t* text) { std::free(text); }

}  // namespace

void fold_case(std::string_view text, std::string& out) {
  out.clear();
  while (!text.empty()) {
    const CodePoint character = first_code_point(text);
    if (character.size == 1) {
      out += text[0] >= 'A' && text[0] <= 'Z' ? static_cast<char>(text[0] - 'A' + 'a') : text[0];
    } else {
      std::array<utf8proc_int32_t, 4> folded{};
      const utf8proc_ssize_t count =
          utf8proc_decompose_char(static_cast<utf8proc_int32_t>(character.value), folded.data(),
                                  folded.size(), UTF8PROC_CASEFOLD, nullptr);
      for (const utf8proc_int32_t each : std::span(folded).first(count)) {
        append_utf8(static_cast<char32_t>(each), out);
      }
    }
    text.remove_prefix(character.size);
  }
}

std::string fold_case(std::string_view text) {
  std::string folded;
  fold_case(text, folded);
  return folded;
}

std::string compose_accents(std::string_view text) {
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                             std::ssize(text), &bytes, UTF8PROC_COMPOSE);
  const Handle<utf8proc_uint8_t, free_text> owned(bytes);
  return size < 0 ? std::string(text) : std::string(bytes, bytes + size);
}

}  // namespace lockstep::inline base
