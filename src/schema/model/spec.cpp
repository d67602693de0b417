#include "schema/model/spec.h"

#include <algorithm>

namespace lockstep::schema {

Attributes::Attributes(AttributeList attributes) {
  for (const Attribute attribute : attributes) {
    insert(attribute);
  }
}

void Attributes::erase(const Attributes& others) {
  std::erase_if(names_, [&](const std::string& name) { return others.contains(name); });
}

Spec::Spec(std::initializer_list<Given> entries) {
  for (const auto& [name, value] : entries) {
    set(name, value);
  }
}

const std::string& Spec::operator[](Attribute attribute) const {
  static const std::string absent;
  const auto found = std::ranges::find(entries_, attribute.name, &Entry::first);
  return found == entries_.end() ? absent : found->second;
}

void Spec::set(Attribute attribute, std::string value) {
  const std::string_view name = attribute.name;
  const auto at = std::ranges::lower_bound(entries_, name, std::less<>(), &Entry::first);
  if (at == entries_.end() || at->first != name) {
    if (!value.empty()) {
      entries_.emplace(at, name, std::move(value));
    }
  } else if (value.empty()) {
    entries_.erase(at);
  } else {
    at->second = std::move(value);
  }
}

}  // namespace lockstep::schema
