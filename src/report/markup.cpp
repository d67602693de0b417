#include "report/markup.h"

#include "base/text.h"
#include "base/utf8.h"

namespace lockstep::inline report {
namespace {

std::string with_entities(std::string text) {
  for (const auto& [plain, entity] : {std::pair{"&", "&amp;"},
                                      {"<", "&lt;"},
                                      {">", "&gt;"},
                                      {"\"", "&quot;"},
                                      {"\uFFFE", "\\ufffe"},
                                      {"\uFFFF", "\\uffff"}}) {
    text = replace_all(text, plain, entity);
  }
  return text;
}

}  // namespace

std::string escape_markup(std::string_view text) { return with_entities(printable(text)); }

std::string escape_markup_lines(std::string_view text) {
  return with_entities(printable_lines(text));
}

}  // namespace lockstep::inline report
