#include "value/json.h"

#include <algorithm>

#include <set>
#include <utility>
#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"
#include "value/json_scalar.h"

namespace lockstep::inline value {
namespace {

constexpr std::string_view kShiftedArray = R"({"lower_bounds":[)";

bool needs_escape(char c) { return c == '"' || c == '\\' || static_cast<unsigned char>(c) < 0x20; }

std::string_view take_plain(std::string_view& text) {
  const auto size = static_cast<size_t>(std::ranges::find_if(text, needs_escape) - text.begin());
  const std::string_view plain = text.substr(0, size);
  text.remove_prefix(size);
  return plain;
}

// Unlike the writer for reports, this keeps invalid bytes as they are, so no two strings merge.
void append_string(std::string_view text, std::string& out) {
  out += '"';
  for (out += take_plain(text); !text.empty(); out += take_plain(text)) {
    const char c = text.front();
    out += c == '"' || c == '\\' ? std::string{'\\', c} : "\\u00" + to_hex({&c, 1});
    text.remove_prefix(1);
  }
  out += '"';
}

// Decimal::read also takes "+1", "01", ".5" and "5.", which JSON does not.
bool has_json_number_form(std::string_view text) {
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  const size_t point = text.find('.');
  return !text.empty() && is_digit(text[0]) &&
         (text[0] != '0' || text.size() == 1 || !is_digit(text[1])) &&
         (point == std::string_view::npos ||
          (point + 1 < text.size() && is_digit(text[point + 1])));
}

// Reads one element of an array literal, from its first character.
bool take_literal_element(std::string_view& text, std::string& out) {
  const bool quoted = text.starts_with('"');
  text.remove_prefix(quoted ? 1 : 0);
  std::string element;
  size_t escaped_size = 0;  // Up to its last escaped character.
  while (!text.empty() && (quoted ? text[0] != '"' : text[0] != ',' && text[0] != '}')) {
    if (text[0] == '\\' && text.size() > 1) {
      text.remove_prefix(1);
      escaped_size = element.size() + 1;
    }
    element += text[0];
    text.remove_prefix(1);
  }
  if (text.empty()) {
    return false;
  }
  text.remove_prefix(quoted ? 1 : 0);
  while (!quoted && element.size() > escaped_size && is_space(element.back())) {
    element.pop_back();
  }
  if (!quoted && escaped_size == 0 && equal_ignoring_case(element, "NULL")) {
    out += "null";
  } else {
    append_string(element, out);
  }
  return true;
}

}  // namespace

bool JsonCanonicalizer::read(std::string_view text, const ElementRule& rule) {
  start(text);
  return value(0, rule) && is_at_end();
}

bool JsonCanonicalizer::read_documents(std::string_view text) {
  start(text);
  if (!skip('[')) {
    return false;
  }
  std::string documents = "[";
  for (bool first = true; !skip(']'); first = false) {
    out_.clear();
    if ((!first && !skip(',')) || !value(1, {})) {
      return false;
    }
    documents += first ? "" : ",";
    append_string(out_, documents);
  }
  out_ = documents + ']';
  return is_at_end();
}

bool JsonCanonicalizer::read_members(
    std::string_view text, const std::function<void(std::string_view, const Value&)>& visit) {
  start(text);
  if (!skip('{')) {
    return false;
  }
  std::string name;
  for (bool first = true; !skip('}'); first = false) {
    if ((!first && !skip(',')) || !skip('"') || !string() || !skip(':')) {
      return false;
    }
    name = token_;
    out_.clear();
    Value member;
    if (!(skip('[') ? array(1, {}) : (skip('{') ? object(1, {}) : scalar(member)))) {
      return false;
    }
    visit(name, out_.empty() ? member : Value::of_bytes(Tag::json, out_));
  }
  return is_at_end();
}

void JsonCanonicalizer::start(std::string_view text) {
  rest_ = text;
  out_.clear();
  members_.clear();
}

bool JsonCanonicalizer::is_at_end() const {
  return rest_.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

bool JsonCanonicalizer::value(size_t depth, const ElementRule& rule) {
  if (depth > kDeepestJson) {
    throw make_error("LIMIT_EXCEEDED",
                     "a JSON value nests deeper than {} levels; exclude its column, or cast it "
                     "to text on both sides",
                     kDeepestJson);
  }
  if (skip('[')) {
    return array(depth + 1, rule);
  }
  if (skip('{')) {
    return object(depth + 1, rule);
  }
  Value found;
  if (!scalar(found)) {
    return false;
  }
  write(rule && !found.is_null() ? rule(found) : found);
  return true;
}

bool JsonCanonicalizer::array(size_t depth, const ElementRule& rule) {
  out_ += '[';
  for (bool first = true; !skip(']'); first = false) {
    if ((!first && !skip(',')) || !value(depth, rule)) {
      return false;
    }
    out_ += ',';
  }
  if (out_.back() == ',') {
    out_.pop_back();
  }
  out_ += ']';
  return true;
}

bool JsonCanonicalizer::object(size_t depth, const ElementRule& rule) {
  out_ += '{';
  const size_t start = out_.size();
  const size_t first_member = members_.size();
  for (bool first = true; !skip('}'); first = false) {
    const size_t member_start = out_.size();
    if ((!first && !skip(',')) || !skip('"') || !string() || !skip(':')) {
      return false;
    }
    append_string(token_, out_);
    const size_t name_size = out_.size() - member_start;
    out_ += ':';
    const bool holds_elements = rule && token_ == "elements" && out_.starts_with(kShiftedArray);
    if (!value(depth, holds_elements ? rule : ElementRule())) {
      return false;
    }
    out_ += ',';
    members_.push_back({member_start, name_size, out_.size() - member_start});
  }
  sort_members(first_member, start);
  members_.resize(first_member);
  if (out_.back() == ',') {
    out_.pop_back();
  }
  out_ += '}';
  return true;
}

void JsonCanonicalizer::sort_members(size_t first_member, size_t start) {
  const std::span members = std::span(members_).subspan(first_member);
  const auto name = [this](const Member& member) {
    return std::string_view(out_).substr(member.start, member.name_size);
  };
  if (std::ranges::adjacent_find(members, std::greater_equal(), name) == members.end()) {
    return;
  }
  std::ranges::sort(members, {}, [&](const Member& m) { return std::pair(name(m), m.start); });
  token_.clear();
  for (size_t i = 0; i < members.size(); ++i) {
    if (!last_member_wins_ || i + 1 == members.size() || name(members[i]) != name(members[i + 1])) {
      token_.append(out_, members[i].start, members[i].size);
    }
  }
  out_.resize(start);
  out_ += token_;
}

bool JsonCanonicalizer::scalar(Value& out) {
  if (skip('"')) {
    const bool closed = string();
    out = Value::of_text(token_);
    return closed;
  }
  if (const bool truth = skip_word("true"); truth || skip_word("false")) {
    out = Value::of_boolean(truth);
    return true;
  }
  if (skip_word("null")) {
    return true;
  }
  const std::string_view text = rest_.substr(0, rest_.find_first_not_of("0123456789+-.eE"));
  rest_.remove_prefix(text.size());
  if (!has_json_number_form(text) || !number_.read(text)) {
    return false;
  }
  number_.drop_trailing_zeros();
  number_.write(token_);
  out = Value::of_bytes(Tag::decimal, token_);
  return true;
}

// Reads a string, from after its opening quote, into token_.
bool JsonCanonicalizer::string() {
  token_ = take_plain(rest_);
  while (skip_word("\\")) {
    if (!escape()) {
      return false;
    }
    token_ += take_plain(rest_);
  }
  return skip_word("\"");
}

bool JsonCanonicalizer::escape() {
  constexpr std::string_view kWritten = "\"\\/bfnrt";
  constexpr std::string_view kMeant = "\"\\/\b\f\n\r\t";
  if (const size_t index = kWritten.find(rest_.empty() ? 'u' : rest_[0]); index < kMeant.size()) {
    token_ += kMeant[index];
    rest_.remove_prefix(1);
    return true;
  }
  char32_t unit = 0;
  if (!skip_word("u") || !hex_unit(unit)) {
    return false;
  }
  const std::string_view after_first = rest_;
  char32_t low = 0;
  if ((unit & 0xFC00) == 0xD800 && skip_word("\\u") && hex_unit(low) && (low & 0xFC00) == 0xDC00) {
    unit = 0x10000 + ((unit & 0x3FF) << 10 | (low & 0x3FF));
  } else {
    rest_ = after_first;
  }
  append_utf8(unit, token_);
  return true;
}

bool JsonCanonicalizer::hex_unit(char32_t& unit) {
  const auto bytes = from_hex(rest_.substr(0, 4));
  if (!bytes || bytes->size() != 2) {
    return false;
  }
  unit = static_cast<unsigned char>((*bytes)[0]) << 8 | static_cast<unsigned char>((*bytes)[1]);
  rest_.remove_prefix(4);
  return true;
}

// Skips white space, and then `expected` if that comes next.
bool JsonCanonicalizer::skip(char expected) {
  while (!rest_.empty() &&
         (rest_[0] == ' ' || rest_[0] == '\n' || rest_[0] == '\t' || rest_[0] == '\r')) {
    rest_.remove_prefix(1);
  }
  return skip_word({&expected, 1});
}

bool JsonCanonicalizer::skip_word(std::string_view word) {
  const bool found = rest_.starts_with(word);
  rest_.remove_prefix(found ? word.size() : 0);
  return found;
}

void JsonCanonicalizer::write(const Value& scalar) { append_json_scalar(scalar, out_); }

void append_json_scalar(const Value& scalar, std::string& out) {
  if (scalar.is_null()) {
    out += "null";
  } else if (scalar.tag == Tag::text || scalar.tag == Tag::json) {
    append_string(scalar.bytes, out);
  } else if (scalar.tag == Tag::decimal && is_finite_number(scalar)) {
    out += scalar.bytes;
  } else if (scalar.tag == Tag::boolean || is_finite_number(scalar)) {
    out += to_text(scalar);
  } else {
    append_string(to_text(scalar), out);
  }
}

void append_json_map(const std::vector<std::pair<std::string, std::string>>& entries,
                     std::string& out) {
  std::set<std::string> keys;
  std::vector<std::string> members;
  std::vector<std::string> pairs;
  for (auto [key, value] : entries) {
    if (!key.starts_with('"')) {
      append_string(std::exchange(key, {}), key);
    }
    members.push_back(key + ':' + value);
    pairs.push_back('[' + key + ',' + value + ']');
    keys.insert(std::move(key));
  }
  out +=
      keys.size() == members.size() ? '{' + join(members, ",") + '}' : '[' + join(pairs, ",") + ']';
}

bool array_literal_to_json(std::string_view text, std::string& out) {
  std::vector<int64_t> lower_bounds;
  while (text.starts_with('[')) {
    const auto lower = parse_integer(text.substr(1, text.find(':') - 1));
    if (!lower || !contains(text, "]")) {
      return false;
    }
    lower_bounds.push_back(*lower);
    text.remove_prefix(text.find(']') + 1);
  }
  text.remove_prefix(!lower_bounds.empty() && text.starts_with('=') ? 1 : 0);
  if (!text.starts_with('{')) {
    return false;
  }
  out = lower_bounds.empty() ? "" : begin_shifted_array(lower_bounds);
  while (!text.empty()) {
    if (const size_t index = std::string_view("{},").find(text[0]); index < 3) {
      out += "[],"[index];
      text.remove_prefix(1);
    } else if (is_space(text[0])) {
      text.remove_prefix(1);
    } else if (!take_literal_element(text, out)) {
      return false;
    }
  }
  out += lower_bounds.empty() ? "" : "}";
  return true;
}

std::string begin_shifted_array(const std::vector<int64_t>& lower_bounds) {
  std::vector<std::string> bounds;
  for (const int64_t bound : lower_bounds) {
    bounds.push_back(std::to_string(bound));
  }
  return std::string(kShiftedArray) + join(bounds, ",") + R"(],"elements":)";
}

}  // namespace lockstep::inline value
