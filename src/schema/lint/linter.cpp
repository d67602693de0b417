#include "schema/lint/linter.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include "base/error.h"
#include "base/text.h"

namespace lockstep::schema::lint {
namespace {

constexpr std::array<std::string_view, 5> kFindingCodes{kBreaksCode, kDataLoss, kLongLock, kMayFail,
                                                        kTableRewrite};

// The comments "-- lockstep: accept CODE, CODE" and "-- lockstep: accept-file CODE" of one file.
class Acceptances {
 public:
  explicit Acceptances(const SqlFile& file) {
    size_t number = 0;
    for (const std::string& line : split(file.text, '\n')) {
      read_line(line, ++number, file.name);
    }
  }

  // A comment counts for the statement that it stands in or after on one line, or else for the
  // next.
  bool cover(const std::string& code, size_t after_line, size_t last_line) const {
    return std::ranges::any_of(codes_, [&](const auto& each) {
      return each.second == code &&
             (each.first == kWholeFile || (each.first > after_line && each.first <= last_line));
    });
  }

 private:
  static constexpr size_t kWholeFile = 0;

  // Whatever follows the codes is the author's reason.
  void read_line(std::string_view line, size_t number, const std::string& file) {
    constexpr std::string_view kStart = "lockstep:";
    const size_t at = to_lower(line).find(kStart);
    if (at == std::string::npos || !trim(line.substr(0, at)).ends_with("--")) {
      return;
    }
    std::vector<std::string> words = split(
        replace_all(replace_all(trim(line.substr(at + kStart.size())), ",", " "), ":", " "), ' ');
    std::erase(words, "");
    if (words.empty() || (words[0] != "accept" && words[0] != "accept-file")) {
      return;
    }
    size_t count = 1;
    for (; count < words.size() && std::ranges::count(kFindingCodes, words[count]) > 0; ++count) {
      codes_.emplace(words[0] == "accept" ? number : kWholeFile, words[count]);
    }
    if (count == 1) {
      throw make_error("INVALID_MIGRATION", "{}:{}: accept one or more of {}", file, number,
                       join({kFindingCodes.begin(), kFindingCodes.end()}, ", "));
    }
  }

  std::set<std::pair<size_t, std::string>> codes_;  // By line.
};

// The columns of a table or view that is gone are not worth a word of their own.
void erase_restored(Witness& witness, Findings& findings) {
  std::erase_if(findings,
                [&](const Finding& each) { return each.is_removal && witness.has(each.object); });
  std::set<std::string> gone;
  for (const Finding& each : findings) {
    if (each.is_removal || each.code == kDataLoss) {
      gone.insert(each.object);
    }
  }
  std::erase_if(findings, [&](const Finding& each) {
    const size_t dot = each.object.rfind('.');
    return each.is_removal && dot != std::string::npos && gone.contains(each.object.substr(0, dot));
  });
}

}  // namespace

void lint(const migrate::Section& upgrade, Witness& witness, Report& report) {
  const Acceptances acceptances(upgrade.source);
  Findings findings;
  std::map<size_t, std::pair<size_t, size_t>>
      reach;  // Of the comments for the statement on a line.
  size_t last_line = 0;
  witness.start_migration();
  for (migrate::Statements rest = upgrade.statements; !rest.empty();) {
    const migrate::Statements batch = migrate::first_batch(rest);
    rest = rest.subspan(batch.size());
    if (batch.front().transactional) {
      witness.begin();
    }
    for (const migrate::Statement& statement : batch) {
      const size_t end =
          statement.line + static_cast<size_t>(std::ranges::count(statement.sql, '\n'));
      reach.try_emplace(statement.line, std::min(std::exchange(last_line, end), statement.line - 1),
                        end);
      for (Finding& finding : witness.run(
               {upgrade.source.name, std::string(statement.line - 1, '\n') + statement.sql})) {
        finding.file = upgrade.source.name;
        finding.line = statement.line;
        if (std::ranges::none_of(findings, [&](const Finding& each) {
              return each.line == finding.line && each.message == finding.message;
            })) {
          findings.push_back(std::move(finding));
        }
      }
    }
    if (batch.front().transactional) {
      witness.commit();
    }
  }
  erase_restored(witness, findings);
  for (Finding& finding : findings) {
    const auto [after, last] = reach.at(finding.line);
    (acceptances.cover(finding.code, after, last) ? report.accepted : report.findings)
        .push_back(std::move(finding));
  }
  ++report.files;
}

}  // namespace lockstep::schema::lint
