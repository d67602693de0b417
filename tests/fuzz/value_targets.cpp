#include "base/text.h"
#include "base/utf8.h"
#include "fuzz/targets.h"
#include "value/canonicalizer.h"
#include "value/geometry.h"
#include "value/key.h"
#include "value/packing.h"

namespace lockstep::fuzz {
namespace {

void require_canonical_json(const std::string& text) {
  JsonCanonicalizer json;
  require(json.read(text) && json.result() == text, "canonical JSON stays as it is");
}

void json_text(std::string_view input) {
  JsonCanonicalizer json;
  if (json.read(input)) {
    require_canonical_json(std::string(json.result()));
  }
  if (std::string array; array_literal_to_json(input, array) && json.read(array)) {
    require_canonical_json(std::string(json.result()));
  }
}

void require_key_round_trip(const Value& canonical) {
  Bytes key;
  append_key_part(canonical, key);
  const std::string packed = decode_key(key.view());
  Bytes again;
  append_key_part(unpack(packed).at(0), again);
  require(again.view() == key.view(), "a key decodes to values that encode to it");
}

void read_as(const ColumnType& other, const Value& text) {
  const ColumnType own{.kind = Kind::text};
  const ValueSettings loose{.trim_strings = true,
                            .zero_date_is_null = true,
                            .numeric_scale = 2,
                            .timestamp_precision = 3,
                            .round_timestamps = true};
  for (const ValueSettings& settings : {ValueSettings{}, loose}) {
    if (value_family(own, other)) {
      to_text(Canonicalizer(value_form(own, other, settings, {}))(text));
    }
  }
  if (key_family(own, other)) {
    require_key_round_trip(Canonicalizer(key_form(own, other, true, {}))(text));
  }
}

// Text as a value of each kind: numbers, dates, times, UUIDs, bits and arrays.
void typed_text(std::string_view input) {
  require(is_valid_utf8(printable(input)), "printable text is UTF-8");
  for (int number = 0; number <= static_cast<int>(Kind::unknown); ++number) {
    const auto element =
        std::make_shared<ColumnType>(ColumnType{.kind = static_cast<Kind>(number)});
    if (element->kind != Kind::array) {
      read_as(*element, Value::of_text(input));
      read_as({.kind = Kind::array, .element = element}, Value::of_text(input));
    }
  }
}

// Text, or bytes, in each syntax. What is written for a column must read back as it was.
void syntax_text(std::string_view input) {
  for (int number = 1; number <= static_cast<int>(Syntax::coordinates); ++number) {
    const ColumnType type{.syntax = static_cast<Syntax>(number)};
    Canonicalizer canonicalize(value_form(type, type, {}, {}));
    to_text(canonicalize(Value::of_bytes(Tag::binary, input)));
    to_text(canonicalize(Value::of_text(input)));
  }
  for (const auto& geometry : {read_wkt(input), read_wkb(input)}) {
    if (geometry && !contains(write_wkt(*geometry), "NaN")) {
      require(write_wkt(read_wkb(write_wkb(*geometry)).value()) == write_wkt(*geometry),
              "WKB loses nothing");
      require(write_wkt(read_wkt(write_wkt(*geometry)).value()) == write_wkt(*geometry),
              "WKT loses nothing");
    }
  }
}

// The form in which the store keeps keys.
void packed_row(std::string_view input) {
  const std::vector<Value> row = unpack(input);
  const std::string packed = pack(row);
  require(pack(unpack(packed)) == packed, "packing loses nothing");
  const std::vector<std::string> names(row.size(), "k");
  key_json(names, row);
  key_text(names, row);
}

}  // namespace

std::vector<Target> value_targets() {
  return {{"json_text", json_text},
          {"typed_text", typed_text},
          {"syntax_text", syntax_text},
          {"packed_row", packed_row}};
}

}  // namespace lockstep::fuzz
