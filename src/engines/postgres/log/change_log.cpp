#include "engines/postgres/log/change_log.h"

#include <algorithm>

#include "base/text.h"
#include "engines/postgres/log/decoded_change.h"
#include "engines/postgres/log/logged_tables.h"
#include "engines/postgres/log/slot.h"

namespace lockstep::postgres {
namespace {

uint32_t short_id(std::string_view transaction) {
  return static_cast<uint32_t>(parse_integer(transaction).value_or(0));
}

// `snapshot` reads "FIRST:END:RUNNING,RUNNING". Ids wrap around.
bool sees_all(std::string_view snapshot, const std::vector<uint32_t>& transactions) {
  const std::vector<std::string> parts = split(snapshot, ':');
  const uint32_t end = short_id(parts.at(1));
  std::vector<uint32_t> running;
  std::ranges::transform(split(parts.at(2), ','), std::back_inserter(running), short_id);
  return std::ranges::none_of(transactions, [&](uint32_t id) {
    return static_cast<int32_t>(id - end) >= 0 || std::ranges::count(running, id) > 0;
  });
}

class LogicalLog : public ChangeLog {
 public:
  LogicalLog(const Location& location, const SessionOptions& options,
             std::vector<LoggedTable> tables)
      : options_(options),
        tables_(std::move(tables)),
        catalog_(location, options, Access::read_only),
        is_utf8_(catalog_.server_encoding() == "UTF8"),
        slot_(catalog_, location, options),
        logged_(read_logged_tables(catalog_, tables_)) {}

  const std::vector<LogCoverage>& coverage() const override { return logged_.coverage; }

  void catch_up(const Handler& handler) override {
    transactions_.clear();
    slot_.catch_up([&](std::string_view line) { take_line(line, handler); });
    if (!transactions_.empty()) {
      await_transactions();
      check_definitions(handler);
    }
  }

 private:
  void take_line(std::string_view line, const Handler& handler) {
    if (line.starts_with("BEGIN ")) {
      transactions_.push_back(short_id(line.substr(line.find(' ') + 1)));
    } else if (const std::optional<DecodedChange> change = read_decoded_change(line)) {
      for (const std::string_view name : change->tables) {
        for (auto [at, end] = logged_.by_logged_name.equal_range(name); at != end; ++at) {
          pass_on(at->second, change->tuples, handler);
        }
      }
    }
  }

  void pass_on(size_t table, std::string_view tuples, const Handler& handler) const {
    const std::vector<Column>& key = tables_[table].key;
    const bool has_keys = !key.empty() && logged_.coverage[table].kind == LogCoverage::Kind::keys;
    const auto keys = has_keys ? decoded_keys(tuples, key, is_utf8_) : std::nullopt;
    for (const std::string& raw_key : keys.value_or(std::vector<std::string>(1))) {
      handler(table, raw_key);
    }
  }

  void await_transactions() {
    await_commits(options_, [&] {
      return sees_all(catalog_.query("SELECT pg_catalog.txid_current_snapshot()").view(0, 0),
                      transactions_);
    });
  }

  // A transaction that only changes a definition is in the log too, as an empty one.
  void check_definitions(const Handler& handler) {
    LoggedTables now = read_logged_tables(catalog_, tables_);
    if (now.coverage != logged_.coverage) {
      throw coverage_changed_error();
    }
    for (size_t table = 0; table < tables_.size(); ++table) {
      if (now.versions[table] != logged_.versions[table]) {
        handler(table, "");
      }
    }
    logged_ = std::move(now);
  }

  SessionOptions options_;
  std::vector<LoggedTable> tables_;
  Client catalog_;
  bool is_utf8_;  // The plugin writes in the server's encoding.
  Slot slot_;
  LoggedTables logged_;
  std::vector<uint32_t> transactions_;  // Those of this round.
};

}  // namespace

std::unique_ptr<ChangeLog> open_log(const Location& location, const SessionOptions& options,
                                    std::vector<LoggedTable> tables) {
  return std::make_unique<LogicalLog>(location, options, std::move(tables));
}

}  // namespace lockstep::postgres
