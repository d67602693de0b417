#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "value/type.h"

namespace lockstep::trino {

// The protocol replaces bytes that are not UTF-8, which a file behind Hive may well hold, with
// this.
inline constexpr std::string_view kReplacement = "\uFFFD";

// SQL for a varchar. One with such bytes, or with kReplacement itself, becomes kReplacement and all
// its bytes in hex.
std::string exact_text(const std::string& text);

struct Type {
  std::string name;    // Such as decimal(10, 2).
  std::string family;  // Such as decimal.
  Kind kind = Kind::other;
  std::vector<int64_t> numbers;  // Its length, or its precision and scale.
  std::vector<Type> parts;       // Of an array, a map or a row.
  std::vector<std::string> part_names;

  ColumnType described() const;

  // The protocol writes a map's key as Java's text, which is [a, b] for both ['a, b'] and ['a',
  // 'b'].
  bool is_readable() const;

  // SQL for `value` in a form that the protocol carries whole. Zoned timestamps are moved to UTC: a
  // clock reading and a zone's name are ambiguous in the hour that is repeated each autumn. Text is
  // written as `exact_text` does.
  std::string exact(const std::string& value, int depth = 0) const;
};

struct ResultColumn {
  std::string name;
  Type type;
};

// From an entry of a page's `columns`.
ResultColumn read_column(const nlohmann::json& column);

}  // namespace lockstep::trino
