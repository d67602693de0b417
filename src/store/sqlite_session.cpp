#include <fcntl.h>

#include <array>
#include <filesystem>
#include <map>

#include "base/handle.h"
#include "base/text.h"
#include "engines/sqlite/client.h"
#include "store/session.h"

namespace lockstep::inline store {
namespace {

std::string with_folder(const std::string& path) {
  std::error_code reported_by_sqlite;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(),
                                      reported_by_sqlite);
  return path;
}

class SqliteSession : public StoreSession {
 public:
  // The locks are in a file of their own: closing a descriptor of the database would drop SQLite's.
  SqliteSession(const std::string& path, const SessionOptions& options)
      : client_(with_folder(path), options, Access::read_write, sqlite::Client::IfMissing::create),
        locks_(open((std::filesystem::canonical(path).string() + "-locks").c_str(),
                    O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    if (!locks_.valid()) {
      throw make_error("ACCESS_DENIED", "cannot open {}-locks: {}", path, errno_text());
    }
    // With a write-ahead log this loses no more than the last commits, and those only in a power
    // cut.
    client_.execute("PRAGMA synchronous = NORMAL");
  }

  std::vector<Record> query(const std::string& sql, Row parameters) override {
    sqlite::Statement& statement = prepared(sql);
    statement.bind(parameters);
    std::vector<Record> records;
    while (statement.step()) {
      Record& record = records.emplace_back();
      for (int i = 0; i < statement.columns(); ++i) {
        const Value value = statement.value(i);
        record.cells.push_back(value.tag == Tag::binary ? std::string(value.bytes)
                                                        : to_optional_text(value));
      }
    }
    // The statement is kept, and would keep its copies of the parameters.
    statement.bind(std::vector<Value>(parameters.size()));
    return records;
  }

  void define(const std::string& script) override {
    std::string sql = replace_all(script, "{id}", "INTEGER PRIMARY KEY AUTOINCREMENT");
    client_.execute(
        replace_all(replace_all(sql, "{bytes}", "BLOB"), "{clustered}", "WITHOUT ROWID"));
  }

  bool has_table(const std::string& name) override {
    return !query("SELECT 1 FROM sqlite_schema WHERE name = $1", std::array{Value::of_text(name)})
                .empty();
  }

  // The log lets readers go on beside a writer.
  void begin_writing() override { client_.execute("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE"); }

  bool try_lock(int64_t number) override {
    return control(F_OFD_SETLK, F_WRLCK, number).has_value();
  }
  void unlock(int64_t number) override { control(F_OFD_SETLK, F_UNLCK, number); }
  bool is_locked_elsewhere(int64_t number) override {
    return control(F_OFD_GETLK, F_WRLCK, number) != F_UNLCK;
  }

 private:
  sqlite::Statement& prepared(const std::string& sql) {
    constexpr size_t kMostKept = 64;
    if (const auto found = statements_.find(sql); found != statements_.end()) {
      return found->second;
    }
    if (statements_.size() == kMostKept) {
      statements_.clear();
    }
    return statements_.emplace(sql, client_.prepare(replace_all(sql, "$", "?"))).first->second;
  }

  // Returns the lock's type as the call leaves it, or nothing if the call failed.
  std::optional<short> control(int command, short type, int64_t number) const {
    struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = number, .l_len = 1};
    return fcntl(locks_.get(), command, &range) == 0 ? std::optional(range.l_type) : std::nullopt;
  }

  sqlite::Client client_;
  FileDescriptor locks_;
  std::map<std::string, sqlite::Statement> statements_;
};

}  // namespace

std::unique_ptr<StoreSession> open_sqlite_store(const std::string& path,
                                                const SessionOptions& options) {
  return std::make_unique<SqliteSession>(path, options);
}

}  // namespace lockstep::inline store
