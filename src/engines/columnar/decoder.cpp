#include "engines/columnar/decoder.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <new>
#include <ranges>
#include "value/duration.h"
#include "value/fixed_point.h"
#include "value/json_scalar.h"
#include "value/temporal.h"

namespace lockstep::columnar {
namespace {

// Below, `row` counts from an array's offset, and `slot` from the start of its buffers.

[[gnu::always_inline]] inline const char* buffer(const ArrowArray& array, int64_t index) {
  return static_cast<const char*>(array.buffers[index]);
}

template <typename T>
[[gnu::always_inline]] inline T item(const char* items, int64_t slot) {
  T number;
  std::memcpy(&number, items + slot * sizeof number, sizeof number);
  return number;
}

[[gnu::always_inline]] inline bool has_bit(const char* bits, int64_t slot) {
  return (bits[slot >> 3] >> (slot & 7) & 1) != 0;
}

[[gnu::always_inline]] inline std::string_view fixed(const Field& field, const ArrowArray& array,
                                                     int64_t slot) {
  return {buffer(array, 1) + slot * field.size, field.size};
}

// Offsets and ticks are of four bytes or of eight.
[[gnu::always_inline]] inline int64_t word(const Field& field, const char* words, int64_t slot) {
  return field.size == sizeof(int32_t) ? item<int32_t>(words, slot) : item<int64_t>(words, slot);
}

[[gnu::always_inline]] inline bool is_null(const Field& field, const ArrowArray& array,
                                           int64_t slot) {
  const bool has_no_bitmap =
      field.layout >= Layout::run_ends && field.layout <= Layout::dense_union;
  return field.layout == Layout::null ||
         (array.null_count != 0 && !has_no_bitmap && array.buffers[0] != nullptr &&
          !has_bit(buffer(array, 0), slot));
}

float from_half(uint16_t bits) {
  const int exponent = bits >> 10 & 0x1F;
  const int fraction = bits & 0x3FF;
  float magnitude = std::ldexp(static_cast<float>(fraction + (exponent == 0 ? 0 : 0x400)),
                               std::max(exponent, 1) - 25);
  if (exponent == 0x1F) {
    magnitude = fraction == 0 ? INFINITY : NAN;
  }
  return bits >> 15 == 0 ? magnitude : -magnitude;
}

// A length, and then the bytes themselves or else their start, their buffer and their place in it.
std::string_view viewed_bytes(const ArrowArray& array, const char* view) {
  constexpr int32_t kLongestInPlace = 12;
  const auto size = item<int32_t>(view, 0);
  return {size <= kLongestInPlace
              ? view + sizeof size
              : buffer(array, 2 + item<int32_t>(view, 2)) + item<int32_t>(view, 3),
          static_cast<size_t>(size)};
}

// The nanoseconds of a Julian day. Spark counts in microseconds and lets them wrap around.
Value from_int96(const char* bytes) {
  constexpr int64_t kJulianDayOf1970 = 2'440'588;
  const auto nanoseconds = item<int64_t>(bytes, 0);
  const int64_t rest = (nanoseconds % 1000 + 1000) % 1000;
  const uint64_t microseconds =
      static_cast<uint64_t>(item<int32_t>(bytes, 2) - kJulianDayOf1970) * kSecondsPerDay *
          1'000'000 +
      static_cast<uint64_t>(nanoseconds / 1000 - (nanoseconds % 1000 < 0 ? 1 : 0));
  Value time = Value::of_microseconds(Tag::timestamp, static_cast<int64_t>(microseconds));
  time.picoseconds += rest * 1000;
  return time;
}

Value from_raw(const RawLeaf& raw, std::string_view bytes, std::string& storage) {
  if (raw.kind == RawLeaf::Kind::int96) {
    return from_int96(bytes.data());
  }
  if (raw.kind == RawLeaf::Kind::interval) {
    const auto part = [&](int index) { return int64_t{item<uint32_t>(bytes.data(), index)}; };
    return Duration::of(part(0), part(1), part(2) * 1'000'000).to_value(storage);
  }
  std::string little_endian(bytes.rbegin(), bytes.rend());
  const bool is_negative = !bytes.empty() && (bytes[0] & 0x80) != 0;
  little_endian.append(sizeof(int64_t), is_negative ? '\xFF' : '\0');
  return exact_number(little_endian, true, raw.scale, storage);
}

[[gnu::always_inline]] inline Value from_bytes(const Field& field, std::string_view bytes,
                                               std::string& storage) {
  return field.raw.kind == RawLeaf::Kind::none ? Value::of_bytes(field.tag, bytes)
                                               : from_raw(field.raw, bytes, storage);
}

// DuckDB writes infinity as the largest number. In nanoseconds that is a day of 2262 to others.
Value from_time(const Field& field, int64_t ticks) {
  if ((ticks == kEndOfTime || ticks == -kEndOfTime) && field.tag != Tag::time && field.scale < 9) {
    return {.tag = field.tag, .integer = ticks > 0 ? kEndOfTime : kStartOfTime};
  }
  return from_ticks(field.tag, ticks, field.scale);
}

Value from_days(int64_t days) {
  if (std::abs(days) == std::numeric_limits<int32_t>::max()) {
    return {.tag = Tag::date, .integer = days > 0 ? kEndOfTime : kStartOfTime};
  }
  return {.tag = Tag::date, .integer = days * kSecondsPerDay};
}

Duration interval_at(const Field& field, const char* bytes) {
  const int64_t first = item<int32_t>(bytes, 0);
  if (field.layout == Layout::months) {
    return {first};
  }
  const int64_t second = item<int32_t>(bytes, 1);
  return field.layout == Layout::days_and_milliseconds
             ? Duration::of(0, first, second * 1'000'000)
             : Duration::of(first, second, item<int64_t>(bytes, 1));
}

[[gnu::always_inline]] inline Value from_number(const Field& field, const ArrowArray& array,
                                                int64_t slot, std::string& storage) {
  if (field.type.kind == Kind::integer && field.is_signed && field.size >= sizeof(int32_t) &&
      field.size <= sizeof(int64_t)) {
    return Value::of_integer(word(field, buffer(array, 1), slot));
  }
  const Value number =
      exact_number(fixed(field, array, slot), field.is_signed, field.scale, storage);
  return field.type.kind == Kind::boolean ? Value::of_boolean(number.integer != 0) : number;
}

[[gnu::always_inline]] inline Value scalar_at(const Field& field, const ArrowArray& array,
                                              int64_t slot, std::string& storage) {
  const char* const items = buffer(array, 1);
  switch (field.layout) {
    case Layout::bit:
      return Value::of_boolean(has_bit(items, slot));
    case Layout::number:
      return from_number(field, array, slot, storage);
    case Layout::floating:
      return field.size == sizeof(double)
                 ? Value::of_double(item<double>(items, slot))
                 : Value::of_float(field.size == sizeof(float)
                                       ? item<float>(items, slot)
                                       : from_half(item<uint16_t>(items, slot)));
    case Layout::bytes: {
      const int64_t start = word(field, items, slot);
      const auto size = static_cast<size_t>(word(field, items, slot + 1) - start);
      return from_bytes(field, {buffer(array, 2) + start, size}, storage);
    }
    case Layout::byte_views:
      return from_bytes(field, viewed_bytes(array, fixed(field, array, slot).data()), storage);
    case Layout::fixed_bytes:
      return from_bytes(field, fixed(field, array, slot), storage);
    case Layout::ticks:
      return from_time(field, word(field, items, slot));
    case Layout::period:
      return Value::of_text(
          storage = fmt::format("{} of {}", item<int64_t>(items, slot), field.type.name));
    case Layout::days:
      return from_days(item<int32_t>(items, slot));
    default:
      return interval_at(field, fixed(field, array, slot).data()).to_value(storage);
  }
}

// One value of an array.
struct Place {
  const Field* field;
  const ArrowArray* array;
  int64_t row;

  int64_t slot() const { return array->offset + row; }
  Place part(size_t index, int64_t part_row) const {
    return {&field->parts[index], array->children[index], part_row};
  }
};

int64_t run_of(const Place& place) {
  const Place ends = place.part(0, 0);
  const auto runs = std::views::iota(int64_t{0}, ends.array->length);
  return *std::ranges::partition_point(runs, [&](int64_t run) {
    return small_integer(fixed(*ends.field, *ends.array, ends.array->offset + run), true) <=
           place.slot();
  });
}

// Follows dictionaries, runs and unions to where the value itself is, or to a NULL.
Place resolve(const Place& place) {
  const Field& field = *place.field;
  const ArrowArray& array = *place.array;
  const int64_t slot = place.slot();
  if (field.layout < Layout::dictionary || field.layout >= Layout::list ||
      is_null(field, array, slot)) {
    return place;
  }
  if (field.layout == Layout::dictionary) {
    return resolve({field.parts.data(), array.dictionary,
                    small_integer(fixed(field, array, slot), field.is_signed)});
  }
  if (field.layout == Layout::run_ends) {
    return resolve(place.part(1, run_of(place)));
  }
  const size_t part = std::ranges::find(field.union_codes, item<int8_t>(buffer(array, 0), slot)) -
                      field.union_codes.begin();
  return resolve(place.part(
      part, field.layout == Layout::dense_union ? item<int32_t>(buffer(array, 1), slot) : slot));
}

// The rows of the child that belong to a list or a map.
auto element_rows(const Place& list) {
  const Field& field = *list.field;
  const int64_t slot = list.slot();
  const auto size = static_cast<int64_t>(field.size);
  if (field.layout == Layout::fixed_list) {
    return std::views::iota(slot * size, (slot + 1) * size);
  }
  const int64_t start = word(field, buffer(*list.array, 1), slot);
  return std::views::iota(start, field.layout == Layout::list_view
                                     ? start + word(field, buffer(*list.array, 2), slot)
                                     : word(field, buffer(*list.array, 1), slot + 1));
}

void write_json(const Place& given, std::string& out);

void write_map(const Place& map, std::string& out) {
  std::vector<std::pair<std::string, std::string>> entries;
  for (const int64_t row : element_rows(map)) {
    const Place entry = map.part(0, row);
    auto& [key, value] = entries.emplace_back();
    write_json(entry.part(0, entry.slot()), key);
    write_json(entry.part(1, entry.slot()), value);
  }
  append_json_map(entries, out);
}

void write_json(const Place& given, std::string& out) {
  const Place place = resolve(given);
  const Field& field = *place.field;
  const size_t start = out.size();
  if (is_null(field, *place.array, place.slot())) {
    out += "null";
  } else if (field.layout < Layout::dictionary) {
    std::string storage;
    append_json_scalar(scalar_at(field, *place.array, place.slot(), storage), out);
  } else if (field.layout == Layout::map) {
    write_map(place, out);
  } else if (field.layout == Layout::record) {
    out += '{';
    for (size_t i = 0; i < field.parts.size(); ++i) {
      append_json_scalar(Value::of_text(field.parts[i].name), out += i > 0 ? "," : "");
      write_json(place.part(i, place.slot()), out += ':');
    }
    out += '}';
  } else {
    out += '[';
    for (const int64_t row : element_rows(place)) {
      write_json(place.part(0, row), out += out.size() > start + 1 ? "," : "");
    }
    out += ']';
  }
}

// In a union, the list [1] must not be the string '[1]'.
Value value_with_parts(const Place& given, std::string& storage) {
  const Place place = resolve(given);
  if (is_null(*place.field, *place.array, place.slot())) {
    return {};
  }
  if (place.field->layout < Layout::dictionary) {
    return scalar_at(*place.field, *place.array, place.slot(), storage);
  }
  storage.clear();
  write_json(place, storage);
  return Value::of_bytes(given.field->type.dynamic ? Tag::json : Tag::text, storage);
}

}  // namespace

// Built in place: copying a value that was just written stalls the processor.
void decode(const Field& field, const ArrowArray& array, int64_t row, std::string& storage,
            Value& out) {
  if (field.layout >= Layout::dictionary) {
    new (&out) Value(value_with_parts({&field, &array, row}, storage));
  } else if (is_null(field, array, array.offset + row)) {
    new (&out) Value();
  } else {
    new (&out) Value(scalar_at(field, array, array.offset + row, storage));
  }
}

}  // namespace lockstep::columnar
