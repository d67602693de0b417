#include "rows/gate.h"

#include <algorithm>

#include "base/codes.h"
#include "base/text.h"

namespace lockstep::inline rows {
namespace {

std::vector<std::string> notice_codes() {
  std::vector<std::string> names;
  for (const Code& code : all_codes()) {
    if (code.kind == CodeKind::comparison_notice) {
      names.emplace_back(code.name);
    }
  }
  return names;
}

}  // namespace

void Gate::add(const std::vector<std::string>& codes) {
  for (const std::string& code : codes) {
    if (std::ranges::count(notice_codes(), code) == 0) {
      const std::string hint = suggest(to_upper(code), notice_codes());
      throw make_error("INVALID_OPTION", "'{}' is not the code of a notice{}", code,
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
    table.accepted = false;
  }
}

void Gate::judge(RunResult& run) const { run.failed_on = given_in(run.notices); }

}  // namespace lockstep::inline rows
