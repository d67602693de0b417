#pragma once

#include <map>
#include <optional>
#include <string>
#include "rows/side.h"

namespace lockstep::inline rows {

// Finds rows without a partner whose keys differ only in letter case, or in how a UUID is written.
// Of very many it keeps a sample that their order plays no part in, and its counts are then too
// low.
class KeyTwins {
 public:
  struct Found {
    uint64_t count = 0;
    Both<std::string> keys;  // Of the first pair.
  };

  void add(Side side, std::string_view key);

  Found in_case() const { return find(false); }
  Found as_uuids() const { return find(true); }
  bool is_sample() const { return is_sample_; }

 private:
  struct Twins {
    Both<std::string> keys;
    bool has_uuid = false;
  };

  Found find(bool has_uuid) const;

  std::map<uint64_t, Twins> by_folded_key_;  // The lowest hashes.
  bool is_sample_ = false;
};

}  // namespace lockstep::inline rows
