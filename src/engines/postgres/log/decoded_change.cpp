#include "engines/postgres/log/decoded_change.h"

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"
#include "engines/postgres/types.h"
#include "sql/lexer.h"
#include "value/packing.h"
#include "value/reading.h"
#include "value/temporal.h"

namespace lockstep::postgres {
namespace {

bool skip_prefix(std::string_view& text, std::string_view prefix) {
  const bool has_it = text.starts_with(prefix);
  text.remove_prefix(has_it ? prefix.size() : 0);
  return has_it;
}

// Takes the text up to the first of `ends` that stands outside `quote`s.
std::string_view take_until(std::string_view& text, std::string_view ends, char quote) {
  size_t at = 0;
  for (; at < text.size() && ends.find(text[at]) == std::string_view::npos; ++at) {
    at = text[at] == quote ? std::min(text.find(quote, at + 1), text.size() - 1) : at;
  }
  const std::string_view taken = text.substr(0, at);
  text.remove_prefix(at);
  return taken;
}

std::optional<Value> read_moment_as(Tag tag, std::string_view text) {
  std::optional<Value> moment = read_moment(text);
  if (moment) {
    moment->tag = tag;
  }
  return moment;
}

std::optional<Value> read_key_part(Kind kind, const std::string& text, std::string& storage) {
  switch (kind) {
    case Kind::boolean:
      return Value::of_boolean(text.starts_with('t'));
    case Kind::integer: {
      const std::optional<int64_t> number = parse_integer(text);
      return number ? std::optional(Value::of_integer(*number)) : std::nullopt;
    }
    case Kind::decimal:
      return Value::of_bytes(Tag::decimal, text);
    case Kind::binary: {
      const auto bytes = text.starts_with("\\x") ? from_hex(text.substr(2)) : std::nullopt;
      return bytes ? std::optional(Value::of_bytes(Tag::binary, storage = *bytes)) : std::nullopt;
    }
    case Kind::uuid:
      return read_uuid(text, storage);
    case Kind::date:
      return read_moment_as(Tag::date, text);
    case Kind::timestamp:
      return read_moment_as(Tag::timestamp, text);
    case Kind::instant:
      return read_moment_as(Tag::instant, text);
    case Kind::time:
      return read_time(text);
    default:
      return Value::of_text(text);
  }
}

// Empty where the value cannot be told.
std::string pack_key_part(const Column& column, std::string_view written, bool is_utf8) {
  if (written == "null") {
    return pack(std::array{Value{}});
  }
  const std::string text = written.starts_with('\'') ? strip_quotes(written) : std::string(written);
  std::string storage;
  const bool is_readable = is_valid_utf8(text) && written != "unchanged-toast-datum" &&
                           (is_utf8 || count_code_points(text) == text.size());
  const auto value = is_readable ? read_key_part(column.type.kind, text, storage) : std::nullopt;
  return value ? pack(std::array{*value}) : "";
}

}  // namespace

std::optional<DecodedChange> read_decoded_change(std::string_view line) {
  if (!skip_prefix(line, "table ")) {
    return std::nullopt;
  }
  DecodedChange change;
  do {
    change.tables.push_back(take_until(line, ",:", '"'));
  } while (skip_prefix(line, ", "));
  if (skip_prefix(line, ": INSERT:") || skip_prefix(line, ": UPDATE:") ||
      skip_prefix(line, ": DELETE:")) {
    change.tuples = line;
  }
  return change;
}

bool is_decodable_key(const Column& column) {
  const Kind kind = column.type.kind;
  const bool is_plain = column.wire_type == by_kind || column.wire_type == enum_label;
  return is_plain && column.stray_charset.empty() && !is_float(kind) && kind != Kind::bits &&
         kind != Kind::json && kind != Kind::array && kind < Kind::other;
}

// A long value that did not change is only in the old key.
std::optional<std::vector<std::string>> decoded_keys(std::string_view tuples,
                                                     const std::vector<Column>& key, bool is_utf8) {
  std::vector<std::string> keys;
  std::vector<std::string> parts(key.size());
  const auto finish_tuple = [&] {
    keys.push_back(join(parts, ""));
    return std::ranges::none_of(parts, &std::string::empty);
  };
  skip_prefix(tuples, " old-key:");
  while (skip_prefix(tuples, " ")) {
    if (skip_prefix(tuples, "new-tuple:")) {
      if (!finish_tuple()) {
        return std::nullopt;
      }
      continue;
    }
    const std::string_view name = take_until(tuples, "[", '"');
    take_until(tuples, ":", '"');
    skip_prefix(tuples, ":");
    const std::string_view value = take_until(tuples, " ", '\'');
    const auto column = std::ranges::find(
        key, name.starts_with('"') ? strip_quotes(name) : std::string(name), &Column::name);
    if (column != key.end() && (keys.empty() || value != "unchanged-toast-datum")) {
      parts[static_cast<size_t>(column - key.begin())] = pack_key_part(*column, value, is_utf8);
    }
  }
  return finish_tuple() ? std::optional(std::move(keys)) : std::nullopt;
}

}  // namespace lockstep::postgres
