#include "value/key.h"

#include <array>
#include <charconv>
#include <numeric>

#include "base/byte_order.h"
#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "value/decimal.h"
#include "value/packing.h"

namespace lockstep::inline value {
namespace {

// The first byte of a part. Those of numbers are in numeric order; any other value's is kFirstTag
// plus its tag.
enum Mark : uint8_t {
  null_mark = 1,
  minus_infinity,
  negative,
  zero,
  positive,
  plus_infinity,
  not_a_number,
};
constexpr uint8_t kFirstTag = 16;

// A number's point takes one byte where it is near, and else one of these and eight more.
constexpr int64_t kNearPoint = 100;
constexpr uint8_t kFarLeft = 0;
constexpr uint8_t kFarRight = 255;

// A zero byte inside a string is followed by 0xFF, which sorts it after the end.
constexpr std::string_view kEndOfString{"\0\1", 2};
constexpr std::string_view kEscapedZero{"\0\xFF", 2};
constexpr std::string_view kZeroByte{"\0", 1};

constexpr uint64_t kSignBit = uint64_t{1} << 63;

void put_ordered(int64_t number, Bytes& key) {
  key.put_fixed(big_endian(static_cast<uint64_t>(number) ^ kSignBit));
}

int64_t take_ordered(ByteReader& reader) {
  return static_cast<int64_t>(big_endian(reader.fixed<uint64_t>()) ^ kSignBit);
}

// Inverting a negative number's bytes reverses their order.
void invert(char* first, char* last) {
  std::transform(first, last, first, [](char byte) { return static_cast<char>(~byte); });
}

void put_number(bool is_negative, int64_t point, std::string_view digits, Bytes& key) {
  if (digits.empty()) {
    key.put_fixed(zero);
    return;
  }
  key.put_fixed(is_negative ? negative : positive);
  const size_t start = key.size();
  if (std::abs(point) <= kNearPoint) {
    key.put(static_cast<char>(128 + point));
  } else {
    key.put_fixed(point < 0 ? kFarLeft : kFarRight);
    put_ordered(point, key);
  }
  key.put(digits);
  key.put('\0');
  if (is_negative) {
    invert(key.data() + start, key.data() + key.size());
  }
}

void put_integer(int64_t number, Bytes& key) {
  std::array<char, 24> text{};
  const char* const first = text.data() + (number < 0 ? 1 : 0);
  const std::string_view digits(first, std::to_chars(text.begin(), text.end(), number).ptr);
  put_number(number < 0, std::ssize(digits), trim_end(digits, '0'), key);
}

void put_decimal(std::string_view text, Bytes& key) {
  thread_local Decimal number;
  if (!number.read(text)) {
    key.put_fixed(text == "NaN" ? not_a_number
                                : (text.starts_with('-') ? minus_infinity : plus_infinity));
    return;
  }
  if (number.is_whole()) {
    number.drop_trailing_zeros();
  }
  put_number(number.negative, number.point, number.digits, key);
}

void put_string(std::string_view bytes, Bytes& key) {
  for (size_t at = bytes.find('\0'); at != std::string_view::npos; at = bytes.find('\0')) {
    key.put(bytes.substr(0, at));
    key.put(kEscapedZero);
    bytes.remove_prefix(at + 1);
  }
  key.put(bytes);
  key.put(kEndOfString);
}

void take_number(ByteReader& reader, bool is_negative, std::string& text) {
  const char end = is_negative ? '\xFF' : '\0';
  const bool far = reader.rest()[0] == '\0' || reader.rest()[0] == '\xFF';
  std::string bytes(reader.take(reader.rest().find(end, far ? 9 : 1)));
  reader.take(1);
  if (is_negative) {
    invert(bytes.data(), bytes.data() + bytes.size());
  }
  ByteReader number(bytes);
  const int64_t near_point = number.fixed<uint8_t>() - 128;
  const int64_t point = far ? take_ordered(number) : near_point;
  Decimal{is_negative, std::string(number.rest()), point}.write(text);
}

Value take_tagged(ByteReader& reader, Tag tag, std::string& storage) {
  Value value{.tag = tag};
  if (tag >= Tag::date) {
    value.integer = take_ordered(reader);
    value.picoseconds = take_ordered(reader);
    return value;
  }
  value.bytes = reader.take(reader.rest().find(kEndOfString));
  reader.take(kEndOfString.size());
  if (contains(value.bytes, kZeroByte)) {
    storage = replace_all(value.bytes, kEscapedZero, kZeroByte);
    value.bytes = storage;
  }
  return value;
}

Value take_part(ByteReader& reader, std::string& storage) {
  const auto mark = reader.fixed<uint8_t>();
  switch (mark) {
    case null_mark:
      return {};
    case zero:
      return Value::of_integer(0);
    case minus_infinity:
      return Value::of_bytes(Tag::decimal, "-Infinity");
    case plus_infinity:
      return Value::of_bytes(Tag::decimal, "Infinity");
    case not_a_number:
      return Value::of_bytes(Tag::decimal, "NaN");
    case negative:
    case positive: {
      take_number(reader, mark == negative, storage);
      const auto integer = parse_integer(storage);
      return integer ? Value::of_integer(*integer) : Value::of_bytes(Tag::decimal, storage);
    }
    default:
      return take_tagged(reader, static_cast<Tag>(mark - kFirstTag), storage);
  }
}

std::string part_json(const Value& value) {
  if (value.is_null()) {
    return "null";
  }
  if (is_finite_number(value) || value.tag == Tag::boolean) {
    return to_text(value);
  }
  std::string json;
  append_json_string(to_text(value), json);
  return json;
}

}  // namespace

std::string_view to_string(KeyIdentity identity) {
  return identity == KeyIdentity::exact ? "exact-v1" : "exact-v1-trim-ws";
}

KeyIdentity parse_key_identity(std::string_view name) {
  for (const KeyIdentity identity : {KeyIdentity::exact, KeyIdentity::trim_whitespace}) {
    if (name == to_string(identity)) {
      return identity;
    }
  }
  throw make_error("INVALID_OPTION",
                   "'{}' is not a key identity profile; there are exact-v1 and exact-v1-trim-ws",
                   name);
}

void append_key_part(const Value& canonical, Bytes& key) {
  if (canonical.is_null()) {
    key.put_fixed(null_mark);
  } else if (canonical.tag == Tag::integer) {
    put_integer(canonical.integer, key);
  } else if (canonical.tag == Tag::decimal) {
    put_decimal(canonical.bytes, key);
  } else {
    key.put(static_cast<char>(kFirstTag + static_cast<uint8_t>(canonical.tag)));
    if (canonical.tag >= Tag::date) {
      put_ordered(canonical.integer, key);
      put_ordered(canonical.picoseconds, key);
    } else {
      put_string(canonical.bytes, key);
    }
  }
}

std::string decode_key(std::string_view key) {
  Bytes packed;
  std::string storage;
  for (ByteReader reader(key); !reader.done();) {
    pack(take_part(reader, storage), packed);
  }
  return std::string(packed.view());
}

std::string_view less_slack(const Value& canonical, Slack slack) {
  const std::string_view bytes = canonical.bytes;
  if (canonical.tag == Tag::text && slack != Slack::none) {
    return slack == Slack::padding ? trim_end(bytes, ' ') : trim(bytes);
  }
  const bool has_scale = canonical.tag == Tag::decimal && slack == Slack::format &&
                         contains(bytes, ".") && !contains(bytes, "e");
  return has_scale ? trim_end(bytes, '0') : bytes;
}

void relax_key(std::string_view key, std::span<const Slack> slack, Bytes& out) {
  out.clear();
  std::string storage;
  ByteReader reader(key);
  for (size_t part = 0; !reader.done(); ++part) {
    Value value = take_part(reader, storage);
    value.bytes = less_slack(value, slack[std::min(part, slack.size() - 1)]);
    append_key_part(value, out);
  }
}

std::string key_json(const std::vector<std::string>& names, Row values) {
  std::vector<size_t> order(values.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::ranges::sort(order, {}, [&](size_t i) -> const std::string& { return names[i]; });
  JsonWriter json;
  json.begin_object();
  for (const size_t i : order) {
    json.key(names[i]).raw(part_json(values[i]));
  }
  return json.end_object().take();
}

std::string key_text(const std::vector<std::string>& names, Row values) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < values.size(); ++i) {
    parts.push_back(names[i] + '=' +
                    (values[i].tag == Tag::text ? part_json(values[i]) : to_text(values[i])));
  }
  return join(parts, ", ");
}

}  // namespace lockstep::inline value
