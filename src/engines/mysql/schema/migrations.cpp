#include "engines/mysql/schema/catalog.h"
#include "engines/mysql/schema/engine.h"
#include "engines/mysql/schema/statements.h"
#include "schema/migrate/driver.h"

namespace lockstep::schema::migrate {
namespace {

class MysqlSession : public Session {
 public:
  MysqlSession(const Location& location, const SessionOptions& options, Access access)
      : client_(location, options, access),
        database_(client_.query("SELECT DATABASE()").at(0).at(0)) {
    if (database_.empty()) {
      throw make_error("INVALID_LOCATION", "name the database, as in mysql://host/shop");
    }
    client_.execute("SET autocommit = 1");
  }

  void execute(const std::string& sql) override { client_.execute(sql); }
  Rows query(const std::string& sql) override { return client_.query(sql); }
  std::string quote_text(std::string_view text) const override {
    return lockstep::mysql::quote_text(text);
  }

  std::string history_table() const override {
    return fmt::format("{}.{}", mysql::quote_name(database_), kHistoryTable);
  }

  bool has_history() override {
    return !query(fmt::format("SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = "
                              "DATABASE() AND TABLE_NAME = '{}'",
                              kHistoryTable))
                .empty();
  }

  void create_history() override {
    execute(fmt::format("CREATE TABLE {} ({}) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4",
                        history_table(), kHistoryColumns));
  }

  // A lock's name holds 64 characters, and so may a database's.
  bool try_lock() override {
    return query("SELECT GET_LOCK(CONCAT('lockstep_', LEFT(SHA2(DATABASE(), 256), 48)), 0)")
               .at(0)
               .at(0) == "1";
  }

 private:
  mysql::Client client_;
  std::string database_;
};

class MysqlDriver : public Driver {
 public:
  std::vector<std::string_view> split(const SqlFile& file) const override {
    return mysql::statements_in(file);
  }

  Role role_of(std::string_view sql) const override {
    const Tokens tokens = mysql::tokenize(sql);
    ddl::Cursor cursor(tokens);
    if (cursor.sees("START TRANSACTION") || cursor.sees("COMMIT") ||
        (cursor.sees("BEGIN") && tokens.size() <= 2)) {
      return Role::boundary;
    }
    if (cursor.sees("USE") || (cursor.sees("ROLLBACK") && !cursor.skip_past("TO"))) {
      return Role::refused;
    }
    const Token verb = ddl::Cursor(tokens).peek();
    if (verb.is("SET") && !cursor.peek(1).is_any({"STATEMENT", "PASSWORD", "DEFAULT"})) {
      return Role::setting;
    }
    return verb.is_any({"INSERT", "REPLACE", "UPDATE", "DELETE", "SELECT", "WITH", "SAVEPOINT",
                        "ROLLBACK", "RELEASE"})
               ? Role::transactional
               : Role::solitary;
  }

  std::string terminated(const std::string& sql) const override { return mysql::terminated(sql); }
  bool has_transactional_ddl() const override { return false; }

  std::unique_ptr<Session> connect(const Location& location, const SessionOptions& options,
                                   Access access) const override {
    return std::make_unique<MysqlSession>(location, options, access);
  }
};

}  // namespace

const Driver& mysql_driver() {
  static const MysqlDriver instance;
  return instance;
}

}  // namespace lockstep::schema::migrate
