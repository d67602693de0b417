#include "schema/ddl/cursor.h"

#include <algorithm>

namespace lockstep::schema::ddl {

std::string splice(std::string_view text, std::string_view part, std::string_view replacement) {
  return std::string(text).replace(static_cast<size_t>(part.data() - text.data()), part.size(),
                                   replacement);
}

std::vector<Span> split_list(Span tokens) {
  std::vector<Span> items;
  for (Cursor cursor(tokens); !cursor.at_end(); cursor.accept(",")) {
    items.push_back(cursor.take_until({","}));
  }
  return items;
}

size_t Cursor::match(std::string_view keywords) const {
  size_t count = 0;
  while (!keywords.empty()) {
    const std::string_view keyword = keywords.substr(0, keywords.find(' '));
    if (!peek(count++).is(keyword)) {
      return 0;
    }
    keywords.remove_prefix(std::min(keyword.size() + 1, keywords.size()));
  }
  return count;
}

bool Cursor::accept(std::string_view keywords) {
  const size_t count = match(keywords);
  rest_ = rest_.subspan(count);
  return count > 0;
}

bool Cursor::skip_past(std::string_view keywords) {
  take_until({keywords});
  return accept(keywords);
}

Span Cursor::take() {
  const Span start = rest_;
  int depth = 0;
  do {
    depth += static_cast<int>(peek().is("(")) - static_cast<int>(peek().is(")"));
    rest_ = rest_.subspan(at_end() ? 0 : 1);
  } while (depth > 0 && !at_end());
  return since(start);
}

std::string Cursor::take_value() {
  std::string value = peek().value();
  take();
  return value;
}

Span Cursor::take_inside() {
  const Span group = sees("(") ? take() : Span();
  return group.size() < 2 ? Span() : group.subspan(1, group.size() - 2);
}

Span Cursor::take_until(std::initializer_list<std::string_view> keywords) {
  const Span start = rest_;
  while (!at_end() && std::ranges::none_of(keywords, [&](auto each) { return sees(each); })) {
    take();
  }
  return since(start);
}

std::vector<std::string> names_in(Span list) {
  std::vector<std::string> names;
  for (const Span item : split_list(list)) {
    names.push_back(item.empty() || item.front().is("(") ? "" : item.front().value());
  }
  return names;
}

}  // namespace lockstep::schema::ddl
