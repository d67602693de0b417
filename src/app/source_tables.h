#pragma once

#include "app/runner.h"
#include "source/union_source.h"

namespace lockstep::inline app {

// The connections from which a job reads its source: one table, or several tables or shards as one.
// Unless they are given back, they are closed.
class SourceTables {
 public:
  // `options` has the names of the job's tables.
  SourceTables(Databases& databases, const TableJob& job, const CompareOptions& options);

  RowSource& rows() { return union_ ? *union_ : *connections_[0].second; }
  bool is_in_target_database() const { return is_in_target_database_; }
  void give_back();

 private:
  std::vector<UnionMember> members_in(const std::string& location, const TableJob& job,
                                      const CompareOptions& options);

  Databases& databases_;
  std::vector<std::pair<std::string, std::unique_ptr<RowSource>>> connections_;  // By location.
  std::unique_ptr<RowSource> union_;
  bool is_in_target_database_ = false;
};

}  // namespace lockstep::inline app
