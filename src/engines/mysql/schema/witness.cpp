#include "engines/mysql/schema/witness.h"

#include <algorithm>
#include <array>
#include "base/error.h"
#include "base/text.h"
#include "engines/mysql/schema/engine.h"
#include "schema/lint/snapshot_witness.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

// The value that the statement itself gives to ALGORITHM or LOCK, in capitals.
std::string stated(Span tokens, std::string_view option) {
  Cursor cursor(tokens);
  if (!cursor.skip_past(option)) {
    return "";
  }
  cursor.accept("=");
  return cursor.sees("DEFAULT") ? "" : to_upper(cursor.take_value());
}

// In an ALTER TABLE it comes first, since nothing may follow a clause on partitions.
std::string with_option(std::string_view sql, std::string_view option) {
  const Tokens tokens = tokenize(sql);
  Cursor cursor(tokens);
  if (!cursor.sees("ALTER") || !cursor.skip_past("TABLE")) {
    return fmt::format("{}\n{}", sql, option);
  }
  cursor.accept("IF EXISTS");
  const std::string_view table = text_of(cursor.take());
  const bool has_no_list =
      cursor.at_end() || cursor.sees("PARTITION BY") || cursor.sees("REMOVE PARTITIONING");
  return splice(sql, table, fmt::format("{} {}{}", table, option, has_no_list ? "" : ","));
}

// These copy no row. MariaDB takes no LOCK for them, and so would seem to block.
bool moves_whole_partitions(Span tokens) {
  return std::ranges::any_of(
      std::array{"ADD PARTITION (", "DROP PARTITION", "TRUNCATE PARTITION", "EXCHANGE PARTITION"},
      [&](const char* words) { return Cursor(tokens).skip_past(words); });
}

class AlgorithmWitness : public lint::SnapshotWitness {
 public:
  AlgorithmWitness(Scratch& scratch, std::function<std::unique_ptr<Client>()> connect,
                   std::function<bool(const SqlFile&)> may_run)
      : SnapshotWitness(engine(), scratch, kRules),
        connect_(std::move(connect)),
        may_run_(std::move(may_run)) {}

  void start_migration() override {
    SnapshotWitness::start_migration();
    client_ = connect_();
  }

 private:
  lint::Findings execute(const SqlFile& statement, Span tokens, const std::string& table) override {
    if (!may_run_(statement)) {
      return {};
    }
    try {
      const std::string sql = without_definer(trim(statement.text));
      if (tokens[0].is("CALL")) {
        return call(sql);
      }
      if (table.empty() || moves_whole_partitions(tokens) ||
          Cursor(tokens).sees("CREATE OR REPLACE TABLE") || tokens[0].is("REPLACE")) {
        client_->execute(sql);
        return {};
      }
      return alter(sql, tokens, table);
    } catch (const Error& error) {
      throw error.within(place_of(statement.name, statement.text, trim(statement.text)));
    }
  }

  // The procedure's statements cannot be given a LOCK, but their rebuilds show.
  lint::Findings call(const std::string& sql) {
    const std::map<std::string, std::string> before = table_ids();
    client_->execute(sql);
    lint::Findings findings;
    for (const auto& [path, id] : table_ids()) {
      const std::string table = display(path.substr(path.find('/') + 1));
      if (before.contains(path) && before.at(path) != id && is_old(table)) {
        findings.push_back({lint::kTableRewrite, table, "rebuilds " + table + " in a procedure",
                            "write its ALTER TABLE into the migration, to learn what it blocks"});
      }
    }
    return findings;
  }

  lint::Findings alter(const std::string& sql, Span tokens, const std::string& table) {
    const std::map<std::string, std::string> before = table_ids();
    const std::string why_blocked = run_gently(sql, tokens);
    const bool is_rebuilt = std::ranges::any_of(table_ids(), [&](const auto& entry) {
      return before.contains(entry.first) && before.at(entry.first) != entry.second;
    });
    if (!why_blocked.empty()) {
      return {{is_rebuilt ? lint::kTableRewrite : lint::kLongLock, table,
               fmt::format("{} {} while it blocks writes: {}", is_rebuilt ? "copies" : "works on",
                           table, why_blocked),
               "add a new column or table and fill it in batches, or use a tool such as gh-ost"}};
    }
    if (is_rebuilt) {
      return {{lint::kTableRewrite, table,
               fmt::format("rebuilds {}; writers go on, but each replica falls behind for as long",
                           table),
               "keep what is instant in a statement of its own, run the rest at a quiet hour, and "
               "accept this"}};
    }
    return {};
  }

  // Returns why writers have to wait, or nothing.
  std::string run_gently(const std::string& sql, Span tokens) {
    const std::string algorithm = stated(tokens, "ALGORITHM");
    const std::string lock = stated(tokens, "LOCK");
    if (!lock.empty() || algorithm == "INSTANT" || tokens[0].is("OPTIMIZE")) {
      client_->execute(sql);
      return lock.empty() || lock == "NONE" ? "" : "it asks for LOCK=" + lock;
    }
    const bool was_instant =
        algorithm.empty() && !refusal_of(with_option(sql, "ALGORITHM=INSTANT"));
    const std::optional<std::string> refusal =
        was_instant ? std::nullopt : refusal_of(with_option(sql, "LOCK=NONE"));
    if (!refusal) {
      return "";
    }
    client_->execute(sql);
    const size_t start = refusal->find("Reason: ");
    const std::string reason = refusal->substr(
        start == std::string::npos ? 0 : start + std::string_view("Reason: ").size());
    return reason.substr(0, reason.find(". Try "));
  }

  std::optional<std::string> refusal_of(const std::string& sql) {
    try {
      client_->execute(sql);
      return std::nullopt;
    } catch (const Error& error) {
      if (error.code() != "SQL_ERROR") {
        throw;
      }
      return error.what();
    }
  }

  // InnoDB numbers a table or a partition anew when it rebuilds it.
  std::map<std::string, std::string> table_ids() {
    std::map<std::string, std::string> ids;
    for (const auto& row : client_->query(
             fmt::format("SELECT NAME, TABLE_ID FROM information_schema.{} WHERE NAME LIKE "
                         "CONCAT(DATABASE(), '/%')",
                         client_->is_mariadb() ? "INNODB_SYS_TABLES" : "INNODB_TABLES"))) {
      ids[row.at(0)] = row.at(1);
    }
    return ids;
  }

  std::function<std::unique_ptr<Client>()> connect_;
  std::function<bool(const SqlFile&)> may_run_;
  std::unique_ptr<Client> client_;
};

}  // namespace

std::unique_ptr<lint::Witness> open_witness(Scratch& scratch,
                                            std::function<std::unique_ptr<Client>()> connect,
                                            std::function<bool(const SqlFile&)> may_run) {
  return std::make_unique<AlgorithmWitness>(scratch, std::move(connect), std::move(may_run));
}

}  // namespace lockstep::schema::mysql
