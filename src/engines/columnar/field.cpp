#include "engines/columnar/field.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <utility>
#include "base/error.h"
#include "base/text.h"

namespace lockstep::columnar {
namespace {

struct Format {
  std::string_view code;  // One that ends in a colon has parameters after it.
  const char* name;
  Kind kind;
  Layout layout;
  size_t size = 0;
  Tag tag = Tag::null;
  int scale = 0;
};

constexpr auto kFormats = std::to_array<Format>({
    {"n", "null", Kind::unknown, Layout::null},
    {"b", "bool", Kind::boolean, Layout::bit},
    {"c", "int8", Kind::integer, Layout::number, 1},
    {"C", "uint8", Kind::integer, Layout::number, 1},
    {"s", "int16", Kind::integer, Layout::number, 2},
    {"S", "uint16", Kind::integer, Layout::number, 2},
    {"i", "int32", Kind::integer, Layout::number, 4},
    {"I", "uint32", Kind::integer, Layout::number, 4},
    {"l", "int64", Kind::integer, Layout::number, 8},
    {"L", "uint64", Kind::integer, Layout::number, 8},
    {"d:", "decimal", Kind::decimal, Layout::number, 16},
    {"e", "float16", Kind::float32, Layout::floating, 2},
    {"f", "float", Kind::float32, Layout::floating, 4},
    {"g", "double", Kind::float64, Layout::floating, 8},
    {"z", "binary", Kind::binary, Layout::bytes, 4, Tag::binary},
    {"Z", "binary", Kind::binary, Layout::bytes, 8, Tag::binary},
    {"vz", "binary", Kind::binary, Layout::byte_views, 16, Tag::binary},
    {"w:", "binary", Kind::binary, Layout::fixed_bytes, 0, Tag::binary},
    {"u", "string", Kind::text, Layout::bytes, 4, Tag::text},
    {"U", "string", Kind::text, Layout::bytes, 8, Tag::text},
    {"vu", "string", Kind::text, Layout::byte_views, 16, Tag::text},
    {"tdD", "date", Kind::date, Layout::days, 4},
    {"tdm", "date", Kind::date, Layout::ticks, 8, Tag::timestamp, 3},
    {"tts", "time(0)", Kind::time, Layout::ticks, 4, Tag::time, 0},
    {"ttm", "time(3)", Kind::time, Layout::ticks, 4, Tag::time, 3},
    {"ttu", "time(6)", Kind::time, Layout::ticks, 8, Tag::time, 6},
    {"ttn", "time(9)", Kind::time, Layout::ticks, 8, Tag::time, 9},
    {"tss:", "timestamp(0)", Kind::timestamp, Layout::ticks, 8, Tag::timestamp, 0},
    {"tsm:", "timestamp(3)", Kind::timestamp, Layout::ticks, 8, Tag::timestamp, 3},
    {"tsu:", "timestamp(6)", Kind::timestamp, Layout::ticks, 8, Tag::timestamp, 6},
    {"tsn:", "timestamp(9)", Kind::timestamp, Layout::ticks, 8, Tag::timestamp, 9},
    {"tDs", "duration", Kind::other, Layout::ticks, 8, Tag::time, 0},
    {"tDm", "duration", Kind::other, Layout::ticks, 8, Tag::time, 3},
    {"tDu", "duration", Kind::other, Layout::ticks, 8, Tag::time, 6},
    {"tDn", "duration", Kind::other, Layout::ticks, 8, Tag::time, 9},
    {"tiM", "month_interval", Kind::other, Layout::months, 4},
    {"tiD", "day_time_interval", Kind::other, Layout::days_and_milliseconds, 8},
    {"tin", "month_day_nano_interval", Kind::other, Layout::months_days_and_nanoseconds, 16},
    {"+l", "list", Kind::array, Layout::list, 4},
    {"+L", "list", Kind::array, Layout::list, 8},
    {"+vl", "list", Kind::array, Layout::list_view, 4},
    {"+vL", "list", Kind::array, Layout::list_view, 8},
    {"+w:", "list", Kind::array, Layout::fixed_list},
    {"+s", "struct", Kind::json, Layout::record},
    {"+m", "map", Kind::json, Layout::map, 4},
    {"+us:", "union", Kind::unknown, Layout::sparse_union},
    {"+ud:", "union", Kind::unknown, Layout::dense_union},
    {"+r", "", Kind::unknown, Layout::run_ends},
});

// A count, and then each name and value after its length.
std::map<std::string, std::string> read_metadata(const char* at) {
  const auto take_count = [&at] {
    int32_t count = 0;
    std::memcpy(&count, std::exchange(at, at + sizeof count), sizeof count);
    return count;
  };
  const auto take_text = [&] {
    const int32_t size = take_count();
    return std::string(std::exchange(at, at + size), size);
  };
  std::map<std::string, std::string> metadata;
  for (int32_t left = at == nullptr ? 0 : take_count(); left > 0; --left) {
    std::string name = take_text();
    metadata[name] = take_text();
  }
  return metadata;
}

void apply_parameters(std::string_view parameters, Field& field) {
  std::vector<int64_t> numbers;
  for (const std::string& each : split(parameters, ',')) {
    numbers.push_back(parse_integer(each).value_or(0));
  }
  if (field.type.kind == Kind::decimal) {
    constexpr int64_t kWidestScale = 1000;
    if (std::abs(numbers.at(1)) > kWidestScale) {
      throw make_error("UNREADABLE_COLUMN", "'{}' is a decimal with a scale of over {}", field.name,
                       kWidestScale);
    }
    field.type.scale = field.scale = static_cast<int>(numbers[1]);
    field.type.name += fmt::format("({},{})", numbers[0], numbers[1]);
    field.size = numbers.size() > 2 ? numbers[2] / 8 : field.size;
  } else if (field.type.kind == Kind::timestamp && !parameters.empty()) {
    field.type.kind = Kind::instant;
    field.type.name += " with time zone";
    field.tag = Tag::instant;
  } else if (field.layout == Layout::fixed_bytes || field.layout == Layout::fixed_list) {
    field.size = numbers.at(0);
  } else {
    field.union_codes = numbers;
  }
}

// DuckDB has its 128-bit integers as "opaque".
void apply_extension(std::map<std::string, std::string> metadata, Field& field) {
  const std::string& name = metadata["ARROW:extension:name"];
  const std::string& details = metadata["ARROW:extension:metadata"];
  const bool is_wide = field.layout == Layout::fixed_bytes && field.size == 16;
  if (name == "arrow.uuid" && is_wide) {
    field.type = {.kind = Kind::uuid, .name = "uuid"};
    field.tag = Tag::uuid;
  } else if (name == "arrow.json" && field.tag == Tag::text) {
    field.type = {.kind = Kind::json, .name = "json"};
  } else if (name == "pandas.period" && field.layout == Layout::number &&
             field.size == sizeof(int64_t)) {
    field.type = {.kind = Kind::text, .name = "period " + details};
    field.layout = Layout::period;
  } else if (name == "arrow.bool8" && field.layout == Layout::number) {
    field.type = {.kind = Kind::boolean, .name = "bool"};
  } else if (name == "arrow.opaque" && is_wide && contains(details, "hugeint\"")) {
    field.is_signed = !contains(details, "uhugeint\"");
    field.type = {.kind = Kind::integer, .name = field.is_signed ? "int128" : "uint128"};
    field.layout = Layout::number;
  }
}

void apply_raw(const RawLeaf& raw, Field& field) {
  constexpr size_t kRawTimeSize = 12;
  if (raw.kind == RawLeaf::Kind::none || field.tag != Tag::binary) {
    return;
  }
  if (raw.kind == RawLeaf::Kind::decimal) {
    field.type = {.kind = Kind::decimal, .name = "decimal", .scale = raw.scale};
  } else if (field.size != kRawTimeSize) {
    return;
  } else if (raw.kind == RawLeaf::Kind::int96) {
    field.type = {.kind = Kind::timestamp, .name = "int96", .scale = 9};
  } else {
    field.type = {.kind = Kind::other, .name = "INTERVAL", .syntax = Syntax::duration};
  }
  field.raw = raw;
}

// Lists of lists are one array, and a list of anything else that has parts is JSON.
void derive_type(Field& field) {
  if (field.layout == Layout::run_ends) {
    field.type = field.parts.at(1).type;
  } else if (field.type.kind == Kind::array) {
    const ColumnType& part = field.parts.at(0).type;
    field.type.name += '<' + part.name + '>';
    if (part.kind == Kind::json && part.name != "json") {
      field.type.kind = Kind::json;
    } else {
      field.type.element = part.element ? part.element : std::make_shared<ColumnType>(part);
    }
  }
}

Field read_field(const ArrowSchema& schema, std::span<const RawLeaf>& raw_leaves) {
  const std::string_view code = schema.format;
  const auto* const format = std::ranges::find_if(kFormats, [&](const Format& each) {
    return each.code.ends_with(':') ? code.starts_with(each.code) : code == each.code;
  });
  const std::string name = schema.name == nullptr ? "" : schema.name;
  if (format == kFormats.end()) {
    throw make_error("UNREADABLE_COLUMN", "'{}' has the unknown Arrow type '{}'", name, code);
  }
  Field field{.name = name,
              .type = {.kind = format->kind,
                       .name = format->name,
                       .dynamic = format->kind == Kind::unknown,
                       .syntax = format->kind == Kind::other ? Syntax::duration : Syntax::none},
              .layout = format->layout,
              .size = format->size,
              .is_signed = format->name[0] != 'u',
              .scale = format->scale,
              .tag = format->tag};
  if (format->kind == Kind::timestamp || format->kind == Kind::time) {
    field.type.scale = format->scale;
  }
  if (format->code.ends_with(':')) {
    apply_parameters(code.substr(format->code.size()), field);
  }
  if (schema.dictionary != nullptr) {
    field.type = field.parts.emplace_back(read_field(*schema.dictionary, raw_leaves)).type;
    field.layout = Layout::dictionary;
    return field;
  }
  for (const ArrowSchema* child : std::span(schema.children, schema.child_count)) {
    field.parts.push_back(read_field(*child, raw_leaves));
  }
  derive_type(field);
  apply_extension(read_metadata(schema.metadata), field);
  if (field.parts.empty() && !raw_leaves.empty()) {
    apply_raw(raw_leaves.front(), field);
    raw_leaves = raw_leaves.subspan(1);
  }
  return field;
}

}  // namespace

std::vector<Field> read_fields(const ArrowSchema& table, std::span<const RawLeaf> raw_leaves) {
  return read_field(table, raw_leaves).parts;
}

}  // namespace lockstep::columnar
