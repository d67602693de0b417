#include "report/excerpt.h"

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"

namespace lockstep::inline report {
namespace {

constexpr std::string_view kEllipsis = "…";

bool continues_character(std::string_view text, size_t at) {
  return at < text.size() && (text[at] & 0xC0) == 0x80;
}

std::string last_characters(std::string_view text, size_t count) {
  size_t start = text.size();
  while (start > 0 && count > 0) {
    count -= continues_character(text, --start) ? 0 : 1;
  }
  return std::string(start > 0 ? kEllipsis : "") += text.substr(start);
}

}  // namespace

std::string shortened(std::string_view text, size_t width) {
  size_t end = 0;
  for (; end < text.size() && width > 0; --width) {
    end += first_code_point(text.substr(end)).size;
  }
  return std::string(text.substr(0, end)) += end < text.size() ? kEllipsis : "";
}

bool needs_escapes(const Both<std::string_view>& texts) {
  return std::ranges::any_of(texts, [](std::string_view text) { return printable(text) != text; });
}

Both<Excerpt> excerpts(const Both<std::string_view>& texts, size_t width) {
  const auto& [left, right] = texts;
  auto prefix = static_cast<size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
  while (prefix > 0 && (continues_character(left, prefix) || continues_character(right, prefix))) {
    --prefix;
  }
  size_t suffix = 0;
  while (prefix + suffix < std::min(left.size(), right.size()) &&
         left[left.size() - 1 - suffix] == right[right.size() - 1 - suffix]) {
    ++suffix;
  }
  while (continues_character(left, left.size() - suffix)) {
    --suffix;
  }
  const bool fits = shortened(left, width) == left && shortened(right, width) == right;
  const bool has_escapes = needs_escapes(texts);
  Both<Excerpt> parts;
  for (const Side side : kSides) {
    const std::string_view text = texts[side];
    const std::string_view changed = text.substr(prefix, text.size() - prefix - suffix);
    Excerpt& part = parts[side];
    part.before = last_characters(text.substr(0, prefix), fits ? width : width / 3);
    const size_t room = width - std::min(width, count_code_points(part.before));
    part.changed = shortened(changed, room);
    if (part.changed == changed) {
      part.after = shortened(text.substr(text.size() - suffix), room - count_code_points(changed));
    }
    for (std::string* each : {&part.before, &part.changed, &part.after}) {
      *each = has_escapes ? replace_all(*each, "\\", "\\\\") : *each;
    }
  }
  return parts;
}

}  // namespace lockstep::inline report
