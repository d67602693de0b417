#pragma once

#include <string>
#include <vector>
#include "base/verdict.h"

namespace lockstep::schema::lint {

// The codes of findings. They are stable.
inline constexpr const char* kLongLock = "LONG_LOCK";
inline constexpr const char* kTableRewrite = "TABLE_REWRITE";
inline constexpr const char* kDataLoss = "DATA_LOSS";
inline constexpr const char* kMayFail = "MAY_FAIL";
inline constexpr const char* kBreaksCode = "BREAKS_CODE";

// What one statement does that can hurt a database in use.
struct Finding {
  std::string code;
  std::string object;
  std::string message;
  std::string advice;  // The safe way.
  // The object's name is gone. That is no finding if the migration brings it back.
  bool is_removal = false;
  std::string file;
  size_t line = 0;
};

using Findings = std::vector<Finding>;

// Those that are the same on every engine.
Finding dropped_with_data(std::string_view kind, const std::string& name);
Finding name_removed(std::string_view kind, const std::string& name);
Finding emptied(const std::string& table);
Finding default_dropped(const std::string& column);
Finding required_without_default(const std::string& column);

struct Report {
  size_t files = 0;
  Findings findings;
  Findings accepted;  // By a comment in the file.
  std::vector<Notice> notices;

  Verdict verdict() const { return findings.empty() ? Verdict::match : Verdict::mismatch; }
};

}  // namespace lockstep::schema::lint
