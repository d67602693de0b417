#pragma once

#include <map>
#include <memory>
#include <optional>

#include "rows/difference_list.h"
#include "rows/result.h"
#include "rows/stream/key_filter.h"

namespace lockstep::inline rows {

// The differences that one table has now, as they open and close. Any number fit: they are a sorted
// list, which may be on disk, and changes wait beside it until they are merged in.
class OpenDifferences {
 public:
  // Gets each difference that opens or becomes another, and each that closes, as `resolved`.
  using Listener = DifferenceVisitor;

  explicit OpenDifferences(Workspace workspace);

  void open(const Difference& difference) { changes_[difference.key] = difference; }
  void close(const std::string& key);
  bool has_changes() const { return !changes_.empty(); }

  // These return whether they told the listener of anything. `differences` come in key order, and
  // take the place of the waiting changes too.
  bool merge_changes(const Listener& listener);
  bool replace(const DifferenceSource& differences, const Listener& listener);

  // As of the last merge. The source stays as it is, whatever follows.
  const Counts& counts() const { return counts_; }
  DifferenceSource source() const;

 private:
  Workspace workspace_;
  std::shared_ptr<DifferenceList> list_;
  KeyFilter listed_keys_{0};
  Counts counts_;
  std::map<std::string, std::optional<Difference>> changes_;
};

}  // namespace lockstep::inline rows
