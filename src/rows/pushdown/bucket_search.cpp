#include "rows/pushdown/bucket_search.h"

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "rows/pushdown/buckets.h"

namespace lockstep::inline rows {
namespace {

// A bucket costs about as much to send as a row. These sizes keep both the summaries and the rows
// read to a few thousandths of the table, for a hundred scattered differences.
constexpr uint64_t kRowsPerFirstBucket = 512;
constexpr uint64_t kRowsPerLastBucket = 32;
constexpr uint64_t kFewestBuckets = 256;
constexpr uint64_t kBucketsOfUnknownTable = 4096;
constexpr uint64_t kMostBuckets = 32768;

// Rows are read, not hashed once more, when they are this few or this small a part of the table.
constexpr uint64_t kFewRows = 2000;
constexpr uint64_t kSmallShare = 256;

// Their numbers fit ClickHouse's default limit on the length of a statement.
constexpr size_t kMostBucketsListed = 10'000;

// Keys are positions only if at least one in this many values of their range is taken.
constexpr uint64_t kSparsest = 64;
constexpr int64_t kHighestKey = int64_t{1} << 62;

struct KeyRange {
  int64_t lowest = kHighestKey;
  int64_t highest = 0;
  uint64_t rows = 0;
};

class BucketSearch {
 public:
  explicit BucketSearch(Snapshots& snapshots)
      : snapshots_(snapshots),
        plan_(snapshots.plan()),
        engines_{snapshots.pushdown(source_side), snapshots.pushdown(target_side)},
        hashed_(make_hash_plan(plan_, engines_)),
        expected_rows_(std::max(plan_.tables[source_side]->estimated_rows,
                                plan_.tables[target_side]->estimated_rows)) {}

  Suspects run() {
    const Digest digest = choose_digest();
    const std::optional<uint64_t> key_span = dense_key_span();
    write_sql(digest, key_span.has_value());

    const uint64_t width =
        std::bit_ceil((key_span.value_or(Pushdown::kPositions) - 1) / first_bucket_count() + 1);
    const Both<Buckets> buckets = summarize(width, nullptr);
    Suspects suspects{.totals = {totals_of(buckets[source_side]), totals_of(buckets[target_side])},
                      .highest_target_key = highest_target_key_};
    const uint64_t rows =
        std::max(suspects.totals[source_side].rows, suspects.totals[target_side].rows);

    Selection selection = select_differing(buckets, width);
    const bool reads_all =
        selection.rows() > rows / 2 || selection.buckets.size() > kMostBucketsListed;
    while (!reads_all && selection.rows() > std::max(kFewRows, rows / kSmallShare) &&
           narrow(selection)) {
    }
    for (const Side side : kSides) {
      suspects.rows[side] = (reads_all ? suspects.totals : selection.totals)[side].rows;
      if (!reads_all && !selection.buckets.empty()) {
        suspects.conditions[side] = {sql_[side].condition(selection)};
      }
    }
    return suspects;
  }

 private:
  // What one engine refuses must not cancel the other, whose snapshot streaming will need. An
  // engine without a snapshot loses nothing by failing either, as for lack of memory.
  void on_both(const std::function<void(Side)>& work) {
    Both<std::optional<Error>> refusals;
    snapshots_.on_both([&](Side side) {
      try {
        work(side);
      } catch (const Error& error) {
        if (error.error_class() == ErrorClass::runtime &&
            (error.code() != "SERVER_ERROR" || plan_.tables[side]->has_snapshot)) {
          throw;
        }
        refusals[side] = error;
      }
    });
    for (const Side side : kSides) {
      if (refusals[side]) {
        throw make_error(kPushdownUnavailable, "on the {}, {}", to_string(side),
                         refusals[side]->what());
      }
    }
  }

  Digest choose_digest() {
    std::string fault = "the engines share no hash function";
    for (const Digest digest : engines_[source_side]->digests()) {
      if (std::ranges::count(engines_[target_side]->digests(), digest) == 0) {
        continue;
      }
      Both<std::optional<std::string>> faults;
      on_both([&](Side side) { faults[side] = check_hash_vectors(connection(side), digest); });
      const Side side = faults[source_side] ? source_side : target_side;
      if (!faults[side]) {
        return digest;
      }
      fault = fmt::format("on the {}, {}", to_string(side), *faults[side]);
    }
    throw make_error(kPushdownUnavailable, "{}", fault);
  }

  // Nothing if a key lies outside the range of positions.
  std::optional<KeyRange> key_range(Side side) {
    const std::string key = key_reference(side);
    const ColumnType integer{.kind = Kind::integer};
    const Column lowest{.type = integer, .expression = "MIN(" + key + ")"};
    const Column highest{.type = integer, .expression = "MAX(" + key + ")"};
    const Column count{.type = integer, .expression = "COUNT(*)"};
    Select select{.table = plan_.tables[side], .columns = {&lowest, &highest}};
    if (expected_rows_ == 0) {
      select.columns.push_back(&count);
    }
    std::vector<int64_t> numbers;
    connection(side).read_summary(select, [&](Row row) {
      for (size_t i = 0; i < row.size() && !row[0].is_null(); ++i) {
        numbers.push_back(parse_integer(to_text(row[i])).value_or(-1));
      }
    });
    if (numbers.empty()) {
      return KeyRange{};
    }
    if (numbers[0] < 0 || numbers[1] < 0 || numbers[1] >= kHighestKey) {
      return std::nullopt;
    }
    return {{numbers[0], numbers[1], numbers.size() > 2 ? static_cast<uint64_t>(numbers[2]) : 0}};
  }

  // How many values lie between the lowest and the highest key, if ranges of them make good
  // buckets.
  std::optional<uint64_t> dense_key_span() {
    if (plan_.key_size != 1 || std::ranges::any_of(plan_.columns[0].columns, [](const Column* key) {
          return key->type.kind != Kind::integer;
        })) {
      return std::nullopt;
    }
    Both<std::optional<KeyRange>> ranges;
    on_both([&](Side side) { ranges[side] = key_range(side); });
    const auto& [source, target] = ranges;
    if (!source || !target) {
      return std::nullopt;
    }
    if (target->lowest <= target->highest) {
      highest_target_key_ = target->highest;
    }
    expected_rows_ = std::max({expected_rows_, source->rows, target->rows});
    const int64_t span =
        std::max(source->highest, target->highest) - std::min(source->lowest, target->lowest) + 1;
    return span > 0 && static_cast<uint64_t>(span) / kSparsest <= expected_rows_
               ? std::optional<uint64_t>(span)
               : std::nullopt;
  }

  // Equal buckets hold equal keys, so one side's check or index serves both.
  void write_sql(Digest digest, bool position_is_key) {
    const bool is_unique =
        plan_.key_size == 0 || (!hashed_.merges_keys && (plan_.key_is_enforced[source_side] ||
                                                         plan_.key_is_enforced[target_side]));
    const Side checker = engines_[source_side]->scales_out() ? source_side : target_side;
    for (const Side side : kSides) {
      const Pushdown& engine = *engines_[side];
      sql_[side] = {.engine = &engine,
                    .position = position_is_key ? key_reference(side)
                                                : engine.position(digest, hashed_.key[side]),
                    .position_is_key = position_is_key,
                    .row_hash = engine.hash(digest, engine.encode(digest, hashed_.row[side])),
                    .checks_keys = !is_unique && side == checker};
    }
  }

  uint64_t first_bucket_count() const {
    return expected_rows_ == 0 ? kBucketsOfUnknownTable
                               : std::clamp(std::bit_floor(expected_rows_ / kRowsPerFirstBucket),
                                            kFewestBuckets, kMostBuckets);
  }

  Both<Buckets> summarize(uint64_t width, const Selection* within) {
    Both<Buckets> buckets;
    on_both([&](Side side) {
      std::vector<std::string> conditions;
      if (within != nullptr) {
        conditions.push_back(sql_[side].condition(*within));
      }
      buckets[side] =
          sql_[side].summarize(connection(side), *plan_.tables[side], width, conditions);
      const Totals totals = totals_of(buckets[side]);
      if (within == nullptr) {
        snapshots_.workspace().progress->rows_read += totals.rows;
      } else if (totals != within->totals[side]) {
        throw changed_between_passes();
      }
    });
    return buckets;
  }

  // Splits the selected buckets and keeps the parts that differ. False if no more can be gained.
  bool narrow(Selection& selection) {
    const uint64_t count = selection.buckets.size();
    const uint64_t parts = std::bit_floor(std::min(
        {selection.rows() / count / kRowsPerLastBucket, kMostBuckets / count, selection.width}));
    if (parts < 4) {
      return false;
    }
    const uint64_t width = selection.width / parts;
    Selection narrower = select_differing(summarize(width, &selection), width);
    const bool halved = narrower.rows() <= selection.rows() / 2;
    if (narrower.buckets.size() > kMostBucketsListed) {
      return false;
    }
    selection = std::move(narrower);
    return halved;
  }

  Connection& connection(Side side) const { return snapshots_.sql(side); }

  std::string key_reference(Side side) const {
    return connection(side).dialect().reference(*plan_.columns[0].columns[side]);
  }

  Snapshots& snapshots_;
  const Plan& plan_;
  Both<const Pushdown*> engines_;
  HashPlan hashed_;
  uint64_t expected_rows_;
  std::optional<int64_t> highest_target_key_;
  Both<BucketSql> sql_;
};

}  // namespace

Suspects find_suspects(Snapshots& snapshots) { return BucketSearch(snapshots).run(); }

Error changed_between_passes() {
  return make_error("DATA_CHANGED",
                    "the rows changed between two passes over them; run again while nothing "
                    "writes to them, or leave out the newest with --where");
}

}  // namespace lockstep::inline rows
