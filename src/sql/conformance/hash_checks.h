#pragma once

#include "sql/conformance/check.h"
#include "sql/conformance/scratch_table.h"

namespace lockstep::conformance {

inline constexpr std::string_view kHashes = "hash vectors";

// One check for each hash function that the engine offers for pushdown.
void check_hashes(Server& server, const CheckHandler& handler);

// Fails unless the engine writes each value of the column as every other engine would for hashing.
void expect_spellings(Connection& connection, const Table& table, const Column& column);

}  // namespace lockstep::conformance
