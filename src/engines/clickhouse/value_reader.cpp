#include "engines/clickhouse/value_reader.h"

#include <arpa/inet.h>

#include <algorithm>
#include <utility>

#include <bit>
#include "base/text.h"
#include "engines/clickhouse/intervals.h"
#include "engines/clickhouse/json_paths.h"
#include "engines/clickhouse/type_codes.h"
#include "value/fixed_point.h"
#include "value/json_scalar.h"
#include "value/temporal.h"

namespace lockstep::clickhouse {
namespace {

constexpr uint8_t kNullVariant = 255;
constexpr size_t kMostKeptTypes = 1000;

// It stands for the NULL of a Variant or a Dynamic, which takes no bytes.
const Type kAbsent{.layout = Layout::nothing};
const Type kDynamic{.layout = Layout::dynamic};

// Each half of a UUID is sent as a little-endian integer.
Value read_uuid(std::string_view bytes, std::string& storage) {
  storage = bytes;
  std::reverse(storage.begin(), storage.begin() + 8);
  std::reverse(storage.begin() + 8, storage.end());
  return Value::of_bytes(Tag::uuid, storage);
}

// An IPv4 address is sent as a little-endian integer.
Value read_address(std::string_view bytes, std::string& storage) {
  const bool is_short = bytes.size() == sizeof(in_addr);
  const std::string ordered =
      is_short ? std::string(bytes.rbegin(), bytes.rend()) : std::string(bytes);
  std::array<char, INET6_ADDRSTRLEN> text{};
  storage = inet_ntop(is_short ? AF_INET : AF_INET6, ordered.data(), text.data(), text.size());
  return Value::of_text(storage);
}

// A BFloat16 is the upper half of a float.
Value floating_number(std::string_view bytes) {
  const int64_t bits = small_integer(bytes, false);
  if (bytes.size() == sizeof(double)) {
    return Value::of_double(std::bit_cast<double>(bits));
  }
  return Value::of_float(std::bit_cast<float>(
      static_cast<uint32_t>(bytes.size() == sizeof(float) ? bits : bits << 16)));
}

Value read_scalar(const Type& type, Cursor& cursor, std::string& storage) {
  const std::string_view bytes =
      type.layout == Layout::string ? cursor.sized() : cursor.take(type.size);
  switch (type.layout) {
    case Layout::boolean:
      return Value::of_boolean(bytes[0] != 0);
    case Layout::number:
      return exact_number(bytes, type.is_signed, type.scale, storage);
    case Layout::floating:
      return floating_number(bytes);
    case Layout::string:
    case Layout::fixed_string:
      return Value::of_text(bytes);
    case Layout::uuid:
      return read_uuid(bytes, storage);
    case Layout::days:
      return {.tag = Tag::date, .integer = small_integer(bytes, type.is_signed) * kSecondsPerDay};
    case Layout::instant:
      return from_ticks(Tag::instant, small_integer(bytes, type.is_signed), type.scale);
    case Layout::time:
      return from_ticks(Tag::time, small_integer(bytes, true), type.scale);
    case Layout::enumeration: {
      const auto label = type.labels.find(small_integer(bytes, true));
      return label == type.labels.end() ? Value::of_integer(small_integer(bytes, true))
                                        : Value::of_text(label->second);
    }
    case Layout::address:
      return read_address(bytes, storage);
    case Layout::interval:
      storage = interval_text(small_integer(bytes, true), type.family);
      return Value::of_text(storage);
    default:
      return {};
  }
}

// The server reads a string such as "2024-03-01 12:00:00" in JSON as a time, and prints it so
// again.
std::string as_server_prints(Value time, int scale) {
  const std::string fraction = fmt::format(".{:012}", time.picoseconds);
  time.tag = Tag::timestamp;
  time.picoseconds = 0;
  return to_text(time) + (scale == 0 ? "" : fraction.substr(0, static_cast<size_t>(scale) + 1));
}

}  // namespace

Value ValueReader::read(const Type& type, Cursor& cursor, std::string& storage) {
  if (type.nullable && cursor.byte() != 0) {
    return {};
  }
  if (type.layout < Layout::array) [[likely]] {
    return read_scalar(type, cursor, storage);
  }
  storage.clear();
  if (!holds_any_type(type)) {
    write_container(type, cursor, {}, storage);
    return Value::of_text(storage);
  }
  const Type& held = read_held_type(type, cursor);
  if (held.layout < Layout::array) {
    Value value = read(held, cursor, storage);
    value.bytes = held.layout == Layout::fixed_string ? trim_end(value.bytes, '\0') : value.bytes;
    return value;
  }
  // As text, the array [1] would equal the string '[1]'.
  write_held(held, cursor, {}, storage);
  return Value::of_bytes(Tag::json, storage);
}

void ValueReader::forget_types() {
  if (types_.size() > kMostKeptTypes) {
    types_.clear();
  }
}

const Type& ValueReader::read_held_type(const Type& holder, Cursor& cursor) {
  if (holder.layout == Layout::variant) {
    const uint8_t index = cursor.byte();
    if (index != kNullVariant && index >= holder.parts.size()) {
      throw not_rows();
    }
    return index == kNullVariant ? kAbsent : holder.parts[index];
  }
  const std::string name = read_type_code(cursor);
  if (name == "Nothing" || cursor.ran_out()) {
    return kAbsent;
  }
  auto found = types_.find(name);
  if (found == types_.end()) {
    found = types_.emplace(name, parse_type(name)).first;
  }
  if (found->second.layout == Layout::opaque) {
    throw unreadable("a value is of the type " + name + ", which Lockstep has no decoder for");
  }
  return found->second;
}

void ValueReader::write(const Type& type, Cursor& cursor, Place place, std::string& out) {
  if (type.nullable && cursor.byte() != 0) {
    out += "null";
    return;
  }
  if (type.layout >= Layout::array) {
    write_container(type, cursor, place.deeper(), out);
    return;
  }
  std::string storage;
  Value value = read_scalar(type, cursor, storage);
  if (type.layout == Layout::fixed_string) {
    value.bytes = trim_end(value.bytes, '\0');
  } else if (type.layout == Layout::instant && place.in_json) {
    value = Value::of_text(storage = as_server_prints(value, type.scale));
  }
  append_json_scalar(value, out);
}

// A ring and a line may have the same points, and a date would be written like the string that
// spells it. The paths of a JSON column got their types from such strings.
void ValueReader::write_held(const Type& held, Cursor& cursor, Place place, std::string& out) {
  const bool is_like_text = is_moment(held.kind) || held.kind == Kind::time ||
                            held.kind == Kind::uuid || held.kind == Kind::other;
  const bool is_tagged =
      held.is_shape || (is_like_text && held.layout < Layout::array && !place.in_json);
  if (is_tagged) {
    out += '{';
    append_json_scalar(Value::of_text(held.is_shape ? held.name : held.family), out);
    out += ':';
  }
  write(held, cursor, place, out);
  out += is_tagged ? "}" : "";
}

void ValueReader::write_container(const Type& type, Cursor& cursor, Place place, std::string& out) {
  check_depth(place.depth);
  if (holds_any_type(type)) {
    write_held(read_held_type(type, cursor), cursor, place, out);
  } else if (type.layout == Layout::map) {
    write_map(type, cursor, place, out);
  } else if (type.layout == Layout::json) {
    write_object(type, cursor, {.depth = place.depth, .in_json = true}, out);
  } else {
    write_list(type, cursor, place, out);
  }
}

void ValueReader::write_list(const Type& type, Cursor& cursor, Place place, std::string& out) {
  const bool is_array = type.layout == Layout::array;
  const bool is_named = !type.part_names.empty();
  const uint64_t count = is_array ? cursor.varint() : type.parts.size();
  out += is_named ? '{' : '[';
  for (uint64_t i = 0; i < count && !cursor.ran_out(); ++i) {
    out += i > 0 ? "," : "";
    if (is_named) {
      append_json_scalar(Value::of_text(type.part_names.at(i)), out);
      out += ':';
    }
    write(type.parts.at(is_array ? 0 : i), cursor, place, out);
  }
  out += is_named ? '}' : ']';
}

void ValueReader::write_map(const Type& type, Cursor& cursor, Place place, std::string& out) {
  std::vector<std::pair<std::string, std::string>> entries;
  for (uint64_t left = cursor.varint(); left > 0 && !cursor.ran_out(); --left) {
    auto& [key, value] = entries.emplace_back();
    write(type.parts.at(0), cursor, place, key);
    write(type.parts.at(1), cursor, place, value);
  }
  append_json_map(entries, out);
}

// A path that the type declares has a value of that type, and any other has a Dynamic.
void ValueReader::write_object(const Type& type, Cursor& cursor, Place place, std::string& out) {
  std::map<std::string, std::string> values_by_path;
  for (uint64_t left = cursor.varint(); left > 0 && !cursor.ran_out(); --left) {
    const auto [entry, is_new] = values_by_path.try_emplace(std::string(cursor.sized()));
    if (!is_new && !cursor.ran_out()) {
      throw not_rows();
    }
    const auto declared = std::ranges::lower_bound(type.part_names, entry->first);
    const bool is_declared = declared != type.part_names.end() && *declared == entry->first;
    write(is_declared ? type.parts[declared - type.part_names.begin()] : kDynamic, cursor, place,
          entry->second);
  }
  append_object(values_by_path, out);
}

}  // namespace lockstep::clickhouse
