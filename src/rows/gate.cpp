#include "rows/gate.h"

#include <algorithm>

#include "base/text.h"

namespace lockstep {
namespace {

// Every notice that `diff` or `run` can give.
const std::vector<std::string>& notice_codes() {
  static const std::vector<std::string> codes{
      "ACCESS_NOT_CHECKED",
      "COLUMNS_MAY_BE_HIDDEN",
      "COLUMN_MISSING_IN_SOURCE",
      "COLUMN_MISSING_IN_TARGET",
      "COMPARED_AS_TEXT",
      "DELETED_ROWS_INCLUDED",
      "ENGINE_NOT_VERIFIED",
      "FILE_SKIPPED",
      "KEY_FORMAT_MISMATCH",
      "LOCAL_SPELLING",
      "NOT_FOUND_AGAIN",
      "NO_KEY",
      "NO_ROWS_SELECTED",
      "OPTION_UNUSED",
      "PARTIAL_RUN",
      "PUSHDOWN_UNAVAILABLE",
      "RECHECK_NEEDS_KEY",
      "RESUMED",
      "RETRIED",
      "SEQUENCE_BEHIND",
      "TABLES_MAY_BE_HIDDEN",
      "TABLE_MISSING_IN_SOURCE",
      "TABLE_MISSING_IN_TARGET",
      "TABLE_NOT_MAPPED",
      "TITLE_SKIPPED",
      "TYPE_MISMATCH",
      "VIEWS_SKIPPED",
  };
  return codes;
}

}  // namespace

void Gate::add(const std::vector<std::string>& codes) {
  for (const std::string& code : codes) {
    if (std::ranges::count(notice_codes(), code) == 0) {
      const std::string hint = suggest(to_upper(code), notice_codes());
      throw config_error("INVALID_OPTION", "'{}' is not the code of a notice{}", code,
                         hint.empty() ? "; the codes are " + join(notice_codes(), ", ") : hint);
    }
    if (!std::ranges::binary_search(codes_, code)) {
      codes_.insert(std::ranges::lower_bound(codes_, code), code);
    }
  }
}

std::vector<std::string> Gate::given_in(const std::vector<Notice>& notices) const {
  std::vector<std::string> given;
  std::ranges::copy_if(codes_, std::back_inserter(given), [&](const std::string& code) {
    return std::ranges::count(notices, code, &Notice::code) > 0;
  });
  return given;
}

void Gate::judge(TableResult& table) const {
  table.failed_on = given_in(table.notices);
  if (!table.failed_on.empty()) {
    table.verdict = std::max(table.verdict, Verdict::mismatch);
  }
}

void Gate::judge(RunResult& run) const { run.failed_on = given_in(run.notices); }

}  // namespace lockstep
