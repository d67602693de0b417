#include "engines/files/partitions.h"

#include <ranges>
#include "base/text.h"

namespace lockstep::files {
namespace {

// Hive leaves a % as it is unless two hex digits follow.
std::string unescape_folder(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = text[at] == '%' ? from_hex(text.substr(at + 1, 2)) : std::nullopt;
    const bool is_escape = byte && byte->size() == 1;
    plain += is_escape ? byte->front() : text[at];
    at += is_escape ? 2 : 0;
  }
  return plain;
}

}  // namespace

std::vector<Partition> partitions_of(const std::string& path, const std::string& root) {
  std::vector<Partition> partitions;
  const std::vector<std::string> names = split(path, '/');
  size_t end = path.size() - names.back().size();
  for (const std::string& name : names | std::views::reverse | std::views::drop(1)) {
    const bool is_above_root = end <= root.size() + 1;
    const size_t equals = name.find('=');
    end -= name.size() + 1;
    if (equals > 0 && equals < name.size()) {
      const std::string value = name.substr(equals + 1);
      partitions.push_back({unescape_folder(name.substr(0, equals)),
                            value == "__HIVE_DEFAULT_PARTITION__"
                                ? std::nullopt
                                : std::optional(unescape_folder(value)),
                            is_above_root});
    } else if (is_above_root) {
      break;
    }
  }
  return partitions;
}

}  // namespace lockstep::files
