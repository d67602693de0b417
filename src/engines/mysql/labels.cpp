#include "engines/mysql/labels.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <map>
#include <ranges>
#include "base/text.h"
#include "base/utf8.h"
#include "value/collections.h"

namespace lockstep::mysql {
namespace {

// The catalog doubles a quote, writes four characters with a backslash, and has no way to show
// those beyond the Basic Multilingual Plane but '?'.
std::string as_in_catalog(std::string_view label) {
  std::string spelt = "'";
  while (!label.empty()) {
    const CodePoint character = first_code_point(label);
    constexpr std::string_view kSpecial("'\\\n\r\0", 5);
    constexpr std::array kSpellings{"''", "\\\\", "\\n", "\\r", "\\0"};
    if (const size_t special = kSpecial.find(label.front()); special != std::string_view::npos) {
      spelt += kSpellings[special];
    } else {
      spelt += character.value > 0xFFFF ? "?" : label.substr(0, character.size);
    }
    label.remove_prefix(character.size);
  }
  return spelt + '\'';
}

// Each with its quotes. A comma separates labels only after an even number of quotes.
std::vector<std::string> labels_of(std::string_view type) {
  const size_t open = type.find('(');
  std::vector<std::string> labels(1);
  bool is_quoted = false;
  for (const char c : type.substr(open + 1, type.rfind(')') - open - 1)) {
    is_quoted = is_quoted != (c == '\'');
    if (c == ',' && !is_quoted) {
      labels.emplace_back();
    } else {
      labels.back() += c;
    }
  }
  return labels;
}

}  // namespace

std::optional<std::string> stored_labels(std::string_view type, std::string_view text) {
  const std::vector<std::string> labels = labels_of(type);
  std::map<ptrdiff_t, std::string> by_place;
  for (const std::string& member :
       type.starts_with("enum") ? std::vector{std::string(text)} : read_set(text)) {
    const auto label = std::ranges::find(labels, as_in_catalog(member));
    if (label == labels.end()) {
      return std::nullopt;
    }
    by_place[label - labels.begin()] = member;
  }
  std::vector<std::string> members;
  std::ranges::copy(std::views::values(by_place), std::back_inserter(members));
  return join(members, ",");
}

}  // namespace lockstep::mysql
