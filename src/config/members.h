#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "config/node.h"

namespace lockstep::inline config {

// Reads a map strictly. Ask for every member that it may have, then call `refuse_others`. A member
// that is absent leaves its target alone, and an error names the line.
class Members {
 public:
  // An empty value counts as an empty map.
  explicit Members(const Node& map);

  const Node* find(const std::string& name);

  void text(const std::string& name, std::string& target);
  // One name counts as a list of one.
  void names(const std::string& name, std::vector<std::string>& target);
  // `parse` gets the member's text.
  void parsed(const std::string& name, const std::function<void(const std::string&)>& parse);
  // `parse` gets each text of a list, or the member's one text.
  void each(const std::string& name, const std::function<void(const std::string&)>& parse);

  template <typename Target>
  void flag(const std::string& name, Target& target) {
    parsed(name, [&](const std::string& word) { target = parse_flag(word); });
  }

  template <typename Target>
  void number(const std::string& name, int64_t least, int64_t most, Target& target) {
    parsed(name, [&](const std::string& word) {
      target = static_cast<Target>(parse_number(word, least, most));
    });
  }

  // Throws for the first member that nobody asked for, and names the nearest known one.
  void refuse_others() const;

 private:
  static bool parse_flag(const std::string& word);
  static int64_t parse_number(const std::string& word, int64_t least, int64_t most);

  const Node& map_;
  std::vector<std::string> known_;
};

// The members of a map whose names the user chooses.
const std::vector<Node>& entries_of(const Node* map);

const std::string& scalar_of(const Node& node);

}  // namespace lockstep::inline config
