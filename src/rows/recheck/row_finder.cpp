#include "rows/recheck/row_finder.h"

#include <algorithm>

#include "rows/recheck/key_lookup.h"
#include "rows/recheck/key_sift.h"
#include "value/packing.h"

namespace lockstep::inline rows {
namespace {

// A scan proves an absence that a lookup may not, so batches must not depend on the memory given.
constexpr size_t kMostKeysPerBatch = 2000;
constexpr size_t kMostKeyBytesPerBatch = size_t{100} << 10;

// Without an index every statement reads the table, so past a few statements a scan is cheaper.
constexpr size_t kMostKeysWithoutIndex = 500;

// A lookup that cannot spell all of a key brings other rows too. So many for each key are harmless.
constexpr uint64_t kRowsPerKey = 16;

// Gives each key to a lookup or to the scan. Once a scan is needed, it takes all later keys too.
class RowSearch {
 public:
  // For presence alone, duplicates are no fault and no absence may stay uncertain.
  enum class Goal { rows, certain_rows, presence };

  // The row is packed, and empty for an uncertain absence. A certain absence is not passed on.
  using Handler = std::function<void(uint64_t ordinal, std::string_view row)>;

  RowSearch(Snapshots& snapshots, Side side, Goal goal, Handler handler)
      : snapshots_(snapshots),
        side_(side),
        table_(snapshots.tables()[side]),
        goal_(goal),
        handler_(std::move(handler)) {}

  // Returns the ordinals of the keys that several rows have.
  std::set<uint64_t> run(const DifferenceSource& wanted) {
    wanted([this](const Difference& difference) { add(difference); });
    settle_batch(count_ == batch_.size());
    if (sift_) {
      scan();
    }
    return std::move(duplicated_);
  }

 private:
  void add(const Difference& difference) {
    // A lookup may find one of a key's rows and miss another that is spelt otherwise.
    const bool was_duplicate = difference.kind == DifferenceKind::duplicate_key;
    if (was_duplicate || batch_.size() == kMostKeysPerBatch ||
        batch_bytes_ > kMostKeyBytesPerBatch) {
      settle_batch(false);
    }
    const uint64_t ordinal = count_++;
    if (sift_ || was_duplicate || snapshots_.source(side_).looks_up_by_scan() ||
        lookups_cost_a_scan_) {
      leave_to_scan(ordinal, difference.key);
      return;
    }
    batch_.push_back({.key = difference.key, .raw_keys = difference.raw_keys});
    batch_bytes_ += std::max({difference.key.size(), difference.raw_keys[source_side].size(),
                              difference.raw_keys[target_side].size()});
  }

  void settle_batch(bool is_only_batch) {
    if (batch_.empty()) {
      return;
    }
    const uint64_t first = count_ - batch_.size();
    KeyLookup lookup(snapshots_, side_, batch_);
    const bool is_few = is_only_batch && batch_.size() <= kMostKeysWithoutIndex;
    if (lookup.is_possible() && (is_few || lookup.has_index())) {
      look_up(lookup, first);
    } else {
      for (size_t i = 0; i < batch_.size(); ++i) {
        leave_to_scan(first + i, batch_[i].key);
      }
    }
    batch_.clear();
    batch_bytes_ = 0;
  }

  void look_up(KeyLookup& lookup, uint64_t first) {
    rows_looked_up_ +=
        lookup.run([&](size_t position, Row row) { handler_(first + position, pack(row)); });
    lookups_cost_a_scan_ = rows_looked_up_ > std::max(table_.estimated_rows, count_ * kRowsPerKey);
    for (const size_t position :
         goal_ == Goal::presence ? std::vector<size_t>() : lookup.duplicates()) {
      if (refuses_duplicates()) {
        throw duplicate_key_error(snapshots_.plan(), batch_[position].key);
      }
      duplicated_.insert(first + position);
    }
    for (size_t i = 0; i < batch_.size(); ++i) {
      if (lookup.is_unsure(i) && goal_ == Goal::rows) {
        handler_(first + i, "");
      } else if (lookup.is_unsure(i)) {
        leave_to_scan(first + i, batch_[i].key);
      }
    }
  }

  void leave_to_scan(uint64_t ordinal, std::string_view key) {
    if (!sift_) {
      sift_.emplace(snapshots_, side_);
    }
    sift_->add(ordinal, key);
  }

  void scan() {
    std::optional<std::string> lowest_duplicate;
    sift_->run([&](const KeySift::Match& match) {
      if (match.rows > 1 && (!lowest_duplicate || match.key < *lowest_duplicate)) {
        lowest_duplicate = match.key;
      }
      if (match.rows > 1 && !refuses_duplicates()) {
        duplicated_.insert(match.ordinal);
      }
      handler_(match.ordinal, match.packed_row);
    });
    if (lowest_duplicate && refuses_duplicates()) {
      throw duplicate_key_error(snapshots_.plan(), *lowest_duplicate);
    }
  }

  bool refuses_duplicates() const {
    return goal_ != Goal::presence && !snapshots_.plan().reports_duplicates;
  }

  Snapshots& snapshots_;
  Side side_;
  const Table& table_;
  Goal goal_;
  Handler handler_;
  uint64_t count_ = 0;
  std::vector<Difference> batch_;  // The latest keys.
  size_t batch_bytes_ = 0;
  uint64_t rows_looked_up_ = 0;
  bool lookups_cost_a_scan_ = false;
  std::optional<KeySift> sift_;
  std::set<uint64_t> duplicated_;
};

DifferenceSource each_of(std::span<const Difference> differences) {
  return
      [differences](const DifferenceVisitor& visit) { std::ranges::for_each(differences, visit); };
}

}  // namespace

Error duplicate_key_error(const Plan& plan, std::string_view key) {
  const std::string values = decode_key(key);
  return make_error(
      "DUPLICATE_KEYS",
      "the key ({}) is held more than once; change the key or the filter so that each "
      "row has its own",
      key_text(plan.key_names(), unpack(values)));
}

FoundRows::FoundRows(Snapshots& snapshots, Side side, const DifferenceSource& wanted, Doubts doubts)
    : spill_(snapshots.workspace().shared->spill_folder),
      rows_(snapshots.workspace().search_memory(), spill_, snapshots.workspace().stop) {
  const auto goal = doubts == Doubts::kept ? RowSearch::Goal::rows : RowSearch::Goal::certain_rows;
  duplicated_ = RowSearch(snapshots, side, goal, [this](uint64_t ordinal, std::string_view row) {
                  rows_.add(ordinal_key(ordinal), row);
                }).run(wanted);
  rows_.finish();
  has_more_ = reader_.emplace(rows_).advance();
}

FoundRow FoundRows::next() {
  if (const std::string key = ordinal_key(ordinal_++); !has_more_ || reader_->key() != key) {
    return {};
  }
  FoundRow found{.is_certain = !reader_->payload().empty(),
                 .is_duplicated = duplicated_.contains(ordinal_ - 1)};
  if (found.is_certain) {
    found.packed = reader_->payload();
  }
  has_more_ = reader_->advance();
  return found;
}

std::vector<FoundRow> find_rows(Snapshots& snapshots, Side side,
                                std::span<const Difference> wanted) {
  FoundRows rows(snapshots, side, each_of(wanted));
  std::vector<FoundRow> found(wanted.size());
  std::ranges::generate(found, [&] { return rows.next(); });
  return found;
}

std::vector<bool> find_presence(Snapshots& snapshots, Side side,
                                std::span<const Difference> wanted) {
  std::vector<bool> present(wanted.size());
  RowSearch(snapshots, side, RowSearch::Goal::presence, [&](uint64_t ordinal, std::string_view) {
    present[ordinal] = true;
  }).run(each_of(wanted));
  return present;
}

}  // namespace lockstep::inline rows
