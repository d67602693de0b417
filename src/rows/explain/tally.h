#pragma once

#include <cstdint>
#include <string>
#include "rows/difference.h"

namespace lockstep::inline rows {

// How many differences of one sort there are, with the first by key for an example.
struct Tally {
  uint64_t count = 0;
  std::string key;
  FieldDifference example;

  bool is_preceded_by(std::string_view other_key) const { return count == 0 || other_key < key; }

  void absorb(const Tally& other) {
    if (other.count > 0 && is_preceded_by(other.key)) {
      key = other.key;
      example = other.example;
    }
    count += other.count;
  }
};

}  // namespace lockstep::inline rows
