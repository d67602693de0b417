#include <fcntl.h>
#include <sys/file.h>

#include "base/text.h"
#include "engines/sqlite/schema/catalog.h"
#include "engines/sqlite/schema/engine.h"
#include "engines/sqlite/schema/scratch.h"
#include "schema/migrate/driver.h"

namespace lockstep::schema::migrate {
namespace {

class SqliteSession : public Session {
 public:
  SqliteSession(const std::string& path, const SessionOptions& options, Access access)
      : path_(path),
        client_(path, options, access,
                access == Access::read_write ? sqlite::Client::IfMissing::create
                                             : sqlite::Client::IfMissing::refuse) {
    // A rebuild drops its table, which must not cascade.
    client_.execute("PRAGMA foreign_keys = OFF");
  }

  void execute(const std::string& sql) override { sqlite::run_statement(client_, sql); }
  void begin() override { execute("BEGIN IMMEDIATE"); }

  Rows query(const std::string& sql) override {
    Rows rows;
    for (auto statement = client_.prepare(sql); statement.step();) {
      rows.emplace_back();
      for (int column = 0; column < statement.columns(); ++column) {
        rows.back().push_back(statement.text(column));
      }
    }
    return rows;
  }

  std::string quote_text(std::string_view text) const override { return enclose(text, '\''); }
  std::string history_table() const override { return fmt::format("main.{}", kHistoryTable); }
  bool has_history() override {
    return !query(fmt::format("SELECT 1 FROM sqlite_master WHERE name = '{}'", kHistoryTable))
                .empty();
  }
  void create_history() override {
    execute(fmt::format("CREATE TABLE {} ({}) WITHOUT ROWID", history_table(), kHistoryColumns));
  }

  // SQLite's own locks are of the other kind, fcntl's, and end with each transaction.
  bool try_lock() override {
    lock_ = FileDescriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
    if (flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) {
      return true;
    }
    if (errno != EWOULDBLOCK) {
      throw make_error("SERVER_ERROR", "cannot lock {}: {}", path_, errno_text());
    }
    return false;
  }

 private:
  std::string path_;
  FileDescriptor lock_;  // Closed after the client: closing it would release the client's locks.
  sqlite::Client client_;
};

class SqliteDriver : public Driver {
 public:
  std::vector<std::string_view> split(const SqlFile& file) const override {
    return split_statements(file.name, file.text, sqlite::kRules);
  }

  Role role_of(std::string_view sql) const override {
    const Tokens tokens = sqlite::tokenize(sql);
    ddl::Cursor cursor(tokens);
    if (cursor.peek().is_any({"BEGIN", "COMMIT", "END"})) {
      return Role::boundary;
    }
    if (cursor.sees("ROLLBACK")) {
      return cursor.skip_past("TO") ? Role::transactional : Role::refused;
    }
    if (cursor.sees("PRAGMA foreign_keys") || cursor.sees("PRAGMA synchronous")) {
      return Role::solitary_setting;
    }
    if (cursor.sees("PRAGMA legacy_alter_table") || cursor.sees("PRAGMA recursive_triggers")) {
      return Role::setting;
    }
    return cursor.sees("VACUUM") || cursor.sees("PRAGMA journal_mode") ? Role::solitary
                                                                       : Role::transactional;
  }

  bool has_transactional_ddl() const override { return true; }

  std::unique_ptr<Session> connect(const Location& location, const SessionOptions& options,
                                   Access access) const override {
    if (access == Access::read_only && ::access(location.path.c_str(), F_OK) != 0) {
      return nullptr;
    }
    return std::make_unique<SqliteSession>(location.path, options, access);
  }
};

}  // namespace

const Driver& sqlite_driver() {
  static const SqliteDriver instance;
  return instance;
}

}  // namespace lockstep::schema::migrate
