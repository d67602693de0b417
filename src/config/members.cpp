#include "config/members.h"

#include <algorithm>

#include "base/quantities.h"
#include "base/text.h"

namespace lockstep::inline config {

Members::Members(const Node& map) : map_(map) { entries_of(&map); }

const Node* Members::find(const std::string& name) {
  known_.push_back(name);
  return map_.find(name);
}

void Members::text(const std::string& name, std::string& target) {
  parsed(name, [&](const std::string& value) { target = value; });
}

void Members::names(const std::string& name, std::vector<std::string>& target) {
  const Node* const member = find(name);
  if (member == nullptr) {
    return;
  }
  if (member->kind != Node::Kind::list) {
    target = {scalar_of(*member)};
    return;
  }
  target.clear();
  for (const Node& item : member->children) {
    target.push_back(scalar_of(item));
  }
}

void Members::parsed(const std::string& name,
                     const std::function<void(const std::string&)>& parse) {
  if (const Node* const member = find(name)) {
    const std::string& value = scalar_of(*member);
    try {
      parse(value);
    } catch (const Error& error) {
      throw located(error.within(name), *member);
    }
  }
}

void Members::each(const std::string& name, const std::function<void(const std::string&)>& parse) {
  std::vector<std::string> texts;
  names(name, texts);
  try {
    std::ranges::for_each(texts, parse);
  } catch (const Error& error) {
    throw located(error.within(name), *map_.find(name));
  }
}

void Members::refuse_others() const {
  for (const Node& member : map_.children) {
    if (std::ranges::find(known_, member.name) == known_.end()) {
      const std::string hint = suggest(member.name, known_);
      throw invalid_at(
          member, fmt::format("unknown key '{}'{}", member.name,
                              hint.empty() ? "; the keys here are " + join(known_, ", ") : hint));
    }
  }
}

bool Members::parse_flag(const std::string& word) {
  const std::string lower = to_lower(word);
  const bool truth = lower == "true" || lower == "yes" || lower == "on";
  if (!truth && lower != "false" && lower != "no" && lower != "off") {
    throw make_error("INVALID_OPTION", "'{}' is neither true nor false", word);
  }
  return truth;
}

int64_t Members::parse_number(const std::string& word, int64_t least, int64_t most) {
  return parse_integer_between(word, least, most);
}

const std::vector<Node>& entries_of(const Node* map) {
  static const std::vector<Node> none;
  if (map != nullptr && map->kind != Node::Kind::map && map->kind != Node::Kind::null) {
    throw invalid_at(*map,
                     fmt::format("{} must hold pairs of the form `name: value`",
                                 map->name.empty() ? "the document" : enclose(map->name, '\'')));
  }
  return map == nullptr ? none : map->children;
}

const std::string& scalar_of(const Node& node) {
  if (!node.is_scalar()) {
    throw invalid_at(
        node, fmt::format("{} needs one value; quote text that is null or starts with {{ or [",
                          node.name.empty() ? "an item" : enclose(node.name, '\'')));
  }
  return node.scalar;
}

}  // namespace lockstep::inline config
