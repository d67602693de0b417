#pragma once

#include <string>

#include "rows/result.h"

namespace lockstep::inline report {

// Phrases that the text, JUnit and HTML reports share.

// "orders", or "orders -> stage.orders" where the names differ.
std::string table_heading(const TableResult& table);

// "2 changed, 1 missing in target". Empty if there is nothing to count.
std::string describe_counts(const Counts& counts);

// The counts, and whatever else qualifies the verdict.
std::string describe_remarks(const TableResult& table);

// "the target is off by +12.5 in all, and by +10 at most".
std::string describe_numeric_differences(const NumericDifferences& differences);

// "1,000 rows", or "1,000 / 999 rows".
std::string describe_rows(const TableResult& table);

// "2 of 3 tables differ."
std::string describe_outcome(const RunResult& result);

// "run 7", "recheck of run 7" or "extract of run 7". The result must have a record.
std::string describe_subject(const RunResult& result);

// For a run of `follow`: up to when its results hold, and whether it goes on.
std::string describe_following(const RunResult& result);

// What a recheck or an extract is, when it was made, and what the run's own verdict is.
std::string describe_derivation(const RunResult& result);

// The key, as in id=7, with the target's spelling if that is another.
std::string describe_key(const Difference& difference, const TableResult& table);

std::string_view describe_kind(DifferenceKind kind);

// " (unsettled)", " (resolved)" or nothing.
std::string_view describe_status(const Difference& difference);

// RFC 3339, to the second, of milliseconds from 1970.
std::string describe_time(int64_t milliseconds);

}  // namespace lockstep::inline report
