#include "rows/plan/names.h"

#include "base/text.h"

namespace lockstep::inline rows {
namespace {

using Spelling = std::string (*)(std::string_view);

std::string as_written(std::string_view name) { return std::string(name); }
std::string in_lower_case(std::string_view name) { return to_lower(name); }

std::string without_separators(std::string_view name) {
  std::string letters = to_lower(name);
  std::erase_if(letters, [](char c) { return is_space(c) || c == '_' || c == '-'; });
  return letters;
}

// Each spelling in turn pairs the names that are still free, where it leaves no doubt.
std::vector<std::optional<size_t>> pair_by(std::initializer_list<Spelling> spellings,
                                           const std::vector<std::string>& left,
                                           const std::vector<std::string>& right) {
  std::vector<std::optional<size_t>> partners(left.size());
  std::vector<bool> taken(right.size());
  for (const Spelling spelling : spellings) {
    std::unordered_map<std::string, std::pair<std::vector<size_t>, std::vector<size_t>>> groups;
    for (size_t i = 0; i < left.size(); ++i) {
      if (!partners[i]) {
        groups[spelling(left[i])].first.push_back(i);
      }
    }
    for (size_t i = 0; i < right.size(); ++i) {
      if (!taken[i]) {
        groups[spelling(right[i])].second.push_back(i);
      }
    }
    for (const auto& [name, group] : groups) {
      if (!name.empty() && group.first.size() == 1 && group.second.size() == 1) {
        partners[group.first[0]] = group.second[0];
        taken[group.second[0]] = true;
      }
    }
  }
  return partners;
}

}  // namespace

NameIndex::NameIndex(std::vector<std::string> names) : names_(std::move(names)) {
  for (size_t i = 0; i < names_.size(); ++i) {
    exact_.emplace(names_[i], i);
    by_lower_case_[to_lower(names_[i])].push_back(i);
  }
}

std::optional<size_t> NameIndex::find(const std::string& name) const {
  if (const auto found = exact_.find(name); found != exact_.end()) {
    return found->second;
  }
  const auto found = by_lower_case_.find(to_lower(name));
  if (found == by_lower_case_.end() || found->second.size() != 1) {
    return std::nullopt;
  }
  return found->second.front();
}

std::string Suggester::suggest(const std::string& name) {
  return searches_left_-- > 0 ? base::suggest(name, candidates_) : "";
}

std::vector<std::optional<size_t>> pair_names(const std::vector<std::string>& left,
                                              const std::vector<std::string>& right) {
  return pair_by({as_written, in_lower_case}, left, right);
}

std::vector<std::optional<size_t>> pair_headers(const std::vector<std::string>& left,
                                                const std::vector<std::string>& right) {
  return pair_by({as_written, in_lower_case, without_separators}, left, right);
}

}  // namespace lockstep::inline rows
