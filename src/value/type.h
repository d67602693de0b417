#pragma once

#include <memory>
#include <optional>
#include <string>

namespace lockstep::inline value {

// What a column holds, in terms that every engine shares.
enum class Kind {
  boolean,
  integer,
  decimal,
  float32,
  float64,
  bits,  // Arrives as text of 0 and 1.
  text,
  binary,
  uuid,
  json,   // Arrives as text.
  array,  // Arrives as the text of a JSON array.
  date,
  timestamp,  // A reading of a wall clock, without a zone.
  instant,
  time,
  other,    // Arrives as the engine's own text.
  unknown,  // The column declares no type.
};

struct ColumnType {
  Kind kind = Kind::other;
  std::string name;  // As the engine spells it.

  // The kind is only a declaration: any value may be stored, as in SQLite.
  bool dynamic = false;

  // CHAR(n) whose values the driver returns with their padding.
  bool padded = false;

  // Text of a fixed number of bytes, filled up with zeros. They count only where it faces bytes.
  bool zero_filled = false;

  std::optional<int> length;  // Of text, in characters; of binary, in bytes; of bits, in bits.
  std::optional<int> scale;   // Digits after the point, of a decimal or of seconds.
  std::shared_ptr<const ColumnType> element;  // Of an array.
};

constexpr bool is_number(Kind kind) { return kind <= Kind::float64; }
constexpr bool is_float(Kind kind) { return kind == Kind::float32 || kind == Kind::float64; }
constexpr bool is_moment(Kind kind) { return kind >= Kind::date && kind <= Kind::instant; }

}  // namespace lockstep::inline value
