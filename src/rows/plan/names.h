#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace lockstep::inline rows {

// Finds a name exactly, or else by the one match that ignores case.
class NameIndex {
 public:
  explicit NameIndex(std::vector<std::string> names);

  const std::vector<std::string>& names() const { return names_; }
  std::optional<size_t> find(const std::string& name) const;

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string, size_t> exact_;
  std::unordered_map<std::string, std::vector<size_t>> by_lower_case_;
};

// Suggests what names may have been meant. Each search reads all candidates, so that only the first
// few names get one: a table that lacks more than those has no slip of the pen.
class Suggester {
 public:
  // `candidates` must outlive it.
  explicit Suggester(const std::vector<std::string>& candidates) : candidates_(candidates) {}

  // "; did you mean 'x'?", or nothing.
  std::string suggest(const std::string& name);

 private:
  const std::vector<std::string>& candidates_;
  int searches_left_ = 20;
};

// For each of `left`, its partner in `right`. No name gets two partners, exact pairs come first,
// and a match that ignores case must be the only one on both sides. An empty name pairs with none.
std::vector<std::optional<size_t>> pair_names(const std::vector<std::string>& left,
                                              const std::vector<std::string>& right);

// The same, where a file's header is on one side: there "Order ID" also pairs with order_id.
std::vector<std::optional<size_t>> pair_headers(const std::vector<std::string>& left,
                                                const std::vector<std::string>& right);

}  // namespace lockstep::inline rows
