#include "engines/clickhouse/type_codes.h"

#include <array>
#include <vector>

#include "base/text.h"
#include "engines/clickhouse/client.h"
#include "engines/clickhouse/types.h"
#include "value/fixed_point.h"

namespace lockstep::clickhouse {
namespace {

// From ClickHouse's "Data types binary encoding specification".
constexpr std::array kFirstNames{"Nothing", "UInt8",   "UInt16",  "UInt32", "UInt64", "UInt128",
                                 "UInt256", "Int8",    "Int16",   "Int32",  "Int64",  "Int128",
                                 "Int256",  "Float32", "Float64", "Date",   "Date32", "DateTime"};
constexpr std::array kUnits{"Nanosecond", "Microsecond", "Millisecond", "Second",  "Minute", "Hour",
                            "Day",        "Week",        "Month",       "Quarter", "Year"};

enum Code : uint8_t {
  zoned_date_time = 0x12,
  date_time64 = 0x13,
  zoned_date_time64 = 0x14,
  string = 0x15,
  fixed_string = 0x16,
  enum8 = 0x17,
  enum16 = 0x18,
  decimal32 = 0x19,
  decimal64 = 0x1A,
  decimal128 = 0x1B,
  decimal256 = 0x1C,
  uuid = 0x1D,
  array = 0x1E,
  tuple = 0x1F,
  named_tuple = 0x20,
  interval = 0x22,
  nullable = 0x23,
  low_cardinality = 0x26,
  map = 0x27,
  ipv4 = 0x28,
  ipv6 = 0x29,
  variant = 0x2A,
  dynamic = 0x2B,
  custom = 0x2C,
  boolean = 0x2D,
  nested = 0x2F,
  json = 0x30,
  bfloat16 = 0x31,
  time = 0x32,
  time64 = 0x34,
};

constexpr std::array<std::pair<Code, const char*>, 7> kOtherNames{{{string, "String"},
                                                                   {uuid, "UUID"},
                                                                   {ipv4, "IPv4"},
                                                                   {ipv6, "IPv6"},
                                                                   {boolean, "Bool"},
                                                                   {bfloat16, "BFloat16"},
                                                                   {time, "Time"}}};

Error unknown_code(uint8_t code) {
  return unreadable(
      fmt::format("a value has the type code 0x{:02X}, which Lockstep has no decoder for", code));
}

// A count, and as many items.
template <typename Read>
std::string read_list(Cursor& cursor, const Read& read_item) {
  std::vector<std::string> items;
  for (uint64_t left = cursor.varint(); left > 0 && !cursor.ran_out(); --left) {
    items.push_back(read_item());
  }
  return '(' + join(items, ", ") + ')';
}

std::string read_parts(Cursor& cursor, bool are_named, int depth) {
  return read_list(cursor, [&] {
    const std::string name = are_named ? quote_name(cursor.sized()) + ' ' : "";
    return name + read_type_code(cursor, depth + 1);
  });
}

std::string read_labels(Cursor& cursor, size_t size) {
  return read_list(cursor, [&] {
    const std::string label = quote_text(cursor.sized());
    return fmt::format("{} = {}", label, small_integer(cursor.take(size), true));
  });
}

std::string read_json(Cursor& cursor, int depth) {
  if (cursor.byte() != 0) {  // The version of what follows.
    throw unknown_code(json);
  }
  cursor.varint();  // The limits on paths and on types.
  cursor.byte();
  const std::string typed_paths = read_parts(cursor, true, depth);
  for (int list = 0; list < 2; ++list) {  // The paths that it skips, by name and by pattern.
    read_list(cursor, [&] { return std::string(cursor.sized()); });
  }
  return "JSON" + typed_paths;
}

std::string read_container(uint8_t code, Cursor& cursor, int depth) {
  const auto part = [&] { return read_type_code(cursor, depth + 1); };
  switch (code) {
    case array:
      return "Array(" + part() + ')';
    case nullable:
      return "Nullable(" + part() + ')';
    case low_cardinality:
      return part();
    case map: {
      const std::string key = part();
      return fmt::format("Map({}, {})", key, part());
    }
    case tuple:
    case named_tuple:
      return "Tuple" + read_parts(cursor, code == named_tuple, depth);
    case nested:
      return "Nested" + read_parts(cursor, true, depth);
    case variant:
      return "Variant" + read_parts(cursor, false, depth);
    case dynamic:
      cursor.byte();  // Its limit on types.
      return "Dynamic";
    case json:
      return read_json(cursor, depth);
    default:
      throw unknown_code(code);
  }
}

}  // namespace

std::string read_type_code(Cursor& cursor, int depth) {
  check_depth(depth);
  const uint8_t code = cursor.byte();
  if (code < kFirstNames.size()) {
    return kFirstNames[code];
  }
  for (const auto& [known, name] : kOtherNames) {
    if (code == known) {
      return name;
    }
  }
  switch (code) {
    case zoned_date_time:
      cursor.sized();
      return "DateTime";
    case date_time64:
    case zoned_date_time64: {
      const int digits = cursor.byte();
      cursor.take(code == zoned_date_time64 ? cursor.varint() : 0);
      return fmt::format("DateTime64({})", digits);
    }
    case time64:
      return fmt::format("Time64({})", cursor.byte());
    case fixed_string:
      return fmt::format("FixedString({})", cursor.varint());
    case enum8:
      return "Enum8" + read_labels(cursor, 1);
    case enum16:
      return "Enum16" + read_labels(cursor, 2);
    case decimal32:
    case decimal64:
    case decimal128:
    case decimal256: {
      // The code, and not the precision that follows it, says how wide a value is.
      constexpr std::array kMostDigits{9, 18, 38, 76};
      cursor.byte();
      return fmt::format("Decimal({}, {})", kMostDigits.at(code - decimal32), cursor.byte());
    }
    case interval: {
      const uint8_t unit = cursor.byte();
      if (unit >= kUnits.size()) {
        throw unknown_code(code);
      }
      return std::string("Interval") + kUnits[unit];
    }
    case custom: {
      // Only a bare word: anything else could nest without limit.
      const std::string_view name = cursor.sized();
      if (contains(name, "(")) {
        throw unknown_code(code);
      }
      return std::string(name);
    }
    default:
      return read_container(code, cursor, depth);
  }
}

}  // namespace lockstep::clickhouse
