#include "base/output.h"
#include "base/text.h"
#include "engines/clickhouse/client.h"
#include "engines/clickhouse/schema/engine.h"
#include "engines/clickhouse/schema/syntax/tokens.h"
#include "schema/migrate/driver.h"

namespace lockstep::schema::migrate {
namespace {

constexpr std::string_view kLockTable = "lockstep_migrations_lock";

Tokens tokens_of(std::string_view sql) {
  size_t offset = 0;
  return clickhouse::read_statement({"", sql}, offset);
}

class ClickHouseSession : public Session {
 public:
  ClickHouseSession(const Location& location, const SessionOptions& options, Access access)
      : client_(location, options, access) {}
  ClickHouseSession(const ClickHouseSession&) = delete;
  ClickHouseSession& operator=(const ClickHouseSession&) = delete;

  ~ClickHouseSession() override {
    try {
      if (holds_lock_) {
        drop_lock();
      }
    } catch (const Error& error) {
      print_message(fmt::format(
          "lockstep: the lock is left behind; give the next run --break-lock: {}", error.what()));
    }
  }

  // The server keeps nothing between statements, so settings travel with each.
  void execute(const std::string& sql) override {
    const auto tokens = tokens_of(sql);
    if (!tokens.front().is("SET")) {
      client_.execute(sql, settings_);
      return;
    }
    client_.execute(sql);
    for (size_t i = 2; i + 1 < tokens.size(); ++i) {
      if (tokens[i].is("=")) {
        settings_[tokens[i - 1].value()] =
            tokens[i + 1].is("-") ? '-' + tokens[i + 2].value() : tokens[i + 1].value();
      }
    }
  }

  Rows query(const std::string& sql) override { return client_.query(sql); }
  std::string quote_text(std::string_view text) const override {
    return lockstep::clickhouse::quote_text(text);
  }
  std::string history_table() const override { return std::string(kHistoryTable); }
  bool has_history() override {
    return query("EXISTS TABLE " + history_table()).at(0).at(0) == "1";
  }

  void create_history() override {
    execute(
        fmt::format("CREATE TABLE {} (id Int64, format Int32, number Int64, file String, checksum "
                    "String, direction String, status String, "
                    "statements Int32, statements_checksum String, recorded_at String) ENGINE = "
                    "MergeTree ORDER BY id",
                    kHistoryTable));
  }

  // The server has no locks to offer, but only one creation of a table succeeds.
  bool try_lock() override {
    try {
      execute(fmt::format("CREATE TABLE {} (held Bool) ENGINE = Memory", kLockTable));
    } catch (const Error& error) {
      if (contains(error.what(), "TABLE_ALREADY_EXISTS")) {
        return false;
      }
      throw;
    }
    return holds_lock_ = true;
  }

  void break_lock() override { drop_lock(); }
  std::string lock_advice() const override { return "; if that run was killed, give --break-lock"; }

 private:
  void drop_lock() { client_.execute(fmt::format("DROP TABLE IF EXISTS {}", kLockTable)); }

  lockstep::clickhouse::Client client_;
  bool holds_lock_ = false;

  // A statement must have taken effect by the time that the history says so.
  lockstep::clickhouse::Client::Settings settings_{
      {"async_insert", "0"}, {"mutations_sync", "2"}, {"alter_sync", "2"}};
};

class ClickHouseDriver : public Driver {
 public:
  std::vector<std::string_view> split(const SqlFile& file) const override {
    std::vector<std::string_view> statements;
    for (size_t offset = 0; offset < file.text.size();) {
      if (const auto tokens = clickhouse::read_statement({file.name, file.text}, offset);
          tokens.size() > 1) {
        statements.emplace_back(tokens.front().text.begin(), tokens[tokens.size() - 2].text.end());
      }
    }
    return statements;
  }

  Role role_of(std::string_view sql) const override {
    const Token verb = tokens_of(sql).front();
    return verb.is("USE")   ? Role::refused
           : verb.is("SET") ? Role::solitary_setting
                            : Role::solitary;
  }

  bool has_transactional_ddl() const override { return false; }

  std::unique_ptr<Session> connect(const Location& location, const SessionOptions& options,
                                   Access access) const override {
    return std::make_unique<ClickHouseSession>(location, options, access);
  }
};

}  // namespace

const Driver& clickhouse_driver() {
  static const ClickHouseDriver instance;
  return instance;
}

}  // namespace lockstep::schema::migrate
