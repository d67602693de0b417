#pragma once

#include <memory>
#include <vector>
#include "source/row_source.h"

namespace lockstep::inline source {

struct UnionMember {
  RowSource* source;  // Several members may share one. It must outlive the union.
  TableName name;
  std::string label;
};

inline constexpr const char* kSeveralTables = "SEVERAL_TABLES";

// Reads tables with the same columns as one, whatever name it is asked for. A source has one table
// open at a time, so only a table that has its source to itself is read in one snapshot.
std::unique_ptr<RowSource> open_union(std::vector<UnionMember> members);

}  // namespace lockstep::inline source
