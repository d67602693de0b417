#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <array>
#include "rows/side.h"
#include "value/hash.h"
#include "value/value.h"

namespace lockstep::inline rows {

enum class DifferenceKind : uint8_t {
  missing_in_target,
  missing_in_source,
  changed,
  duplicate_key
};

inline constexpr std::array kDifferenceKinds{
    DifferenceKind::missing_in_target, DifferenceKind::missing_in_source, DifferenceKind::changed,
    DifferenceKind::duplicate_key};

std::string_view to_string(DifferenceKind kind);

// The kind of a row that only this side has.
constexpr DifferenceKind only_in(Side side) {
  return side == source_side ? DifferenceKind::missing_in_target
                             : DifferenceKind::missing_in_source;
}

struct FieldDifference {
  std::string column;
  bool has_values = false;                  // False where values are withheld.
  Both<std::optional<std::string>> values;  // Unset is NULL.
};

struct Difference {
  DifferenceKind kind = DifferenceKind::changed;
  std::string key;             // Encoded identity key.
  Both<std::string> raw_keys;  // Packed. Empty for a side without the row, and without a key.
  std::vector<FieldDifference> fields;

  // The row changed between rechecks, so it is neither known to differ nor known to match.
  bool unsettled = false;
  bool resolved = false;  // Since it was stored, a recheck has proved that the rows agree.
  // Each side's row hash, to tell whether the row changes later, or zero for a side without it.
  // Both are zero if they are not known.
  Both<Hash128> versions{};

  // The key as reports show it, packed: canonical, but with text as this side holds it. A side
  // without the row gives the other's.
  std::string shown_key(Side side) const;
};

using DifferenceVisitor = std::function<void(const Difference&)>;

// Visits differences in key order. May be called again.
using DifferenceSource = std::function<void(const DifferenceVisitor&)>;

}  // namespace lockstep::inline rows
