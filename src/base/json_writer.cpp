#include "base/json_writer.h"

#include "base/utf8.h"

namespace lockstep::inline base {

void append_json_string(std::string_view text, std::string& out) {
  out += '"';
  while (!text.empty()) {
    const CodePoint character = first_code_point(text);
    const auto value = static_cast<unsigned>(character.value);
    if (!character.valid) {
      out += fmt::format("\\\\x{:02x}", value);
    } else if (value == '"' || value == '\\') {
      out += {'\\', text.front()};
    } else if (value == '\n') {
      out += "\\n";
    } else if (is_invisible(character.value)) {
      out += fmt::format("\\u{:04x}", value);
    } else {
      out += text.substr(0, character.size);
    }
    text.remove_prefix(character.size);
  }
  out += '"';
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  text_ += ": ";
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  begin_item();
  text_ += json;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  begin_item();
  append_json_string(text, text_);
  return *this;
}

JsonWriter& JsonWriter::value(const Error& error) {
  return begin_object()
      .member("code", error.code())
      .member("class", to_string(error.error_class()))
      .member("message", std::string_view(error.what()))
      .end_object();
}

JsonWriter& JsonWriter::value(const Notice& notice) {
  return begin_object().member("code", notice.code).member("message", notice.message).end_object();
}

JsonWriter& JsonWriter::open(char bracket) {
  begin_item();
  text_ += bracket;
  ++depth_;
  first_item_ = true;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  const bool indented = depth_-- <= indented_levels_;
  if (indented && !first_item_) {
    break_line();
  }
  text_ += bracket;
  first_item_ = false;
  return *this;
}

void JsonWriter::begin_item() {
  if (std::exchange(after_key_, false) || depth_ == 0) {
    return;
  }
  const bool indented = depth_ <= indented_levels_;
  if (!std::exchange(first_item_, false)) {
    text_ += indented ? "," : ", ";
  }
  if (indented) {
    break_line();
  }
}

void JsonWriter::break_line() { text_.append(1, '\n').append(depth_ * 2, ' '); }

}  // namespace lockstep::inline base
