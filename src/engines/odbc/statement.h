#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "engines/odbc/errors.h"
#include "engines/odbc/handles.h"
#include "engines/odbc/link.h"
#include "source/session.h"

namespace lockstep::odbc {

// A connection's handles. Shared, since a driver that does not return must not lose them.
struct Session {
  Session() = default;
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  OdbcHandle<SQL_HANDLE_ENV> environment;
  OdbcHandle<SQL_HANDLE_DBC> connection;
  SessionOptions options;
  bool uses_narrow_calls = false;
};

class Statement {
 public:
  using Work = std::function<void(Statement&)>;

  // Executes `sql` and does `work` on a second thread, while this one waits and cancels on a stop
  // request or a stall. Not every driver heeds a cancel, so after a moment this throws regardless;
  // the other thread is then inside `call`, and only unwinds.
  static void run(const std::shared_ptr<Session>& session, const std::string& sql,
                  Patience patience, const Work& work);

  explicit Statement(std::shared_ptr<Session> session);

  SQLHSTMT handle() const { return handle_.get(); }

  // Makes a call that may wait for the server, and throws unless it succeeds or finds no data.
  template <typename Call>
  SQLRETURN call(Stage stage, const Call& driver_call) {
    beats_.store(beats_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
    const SQLRETURN result = driver_call();
    beats_.store(beats_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
    // After a cancel, a driver may report the end of the data.
    if (interrupted_ || (!SQL_SUCCEEDED(result) && result != SQL_NO_DATA)) [[unlikely]] {
      fail(stage);
    }
    return result;
  }

  // `length` is in characters, and unset where the driver does not know it.
  std::vector<Described> columns();

  uint64_t changed_rows();

 private:
  void execute(const std::string& sql);
  std::string attribute(SQLUSMALLINT column, SQLUSMALLINT field);
  Error interruption() const;
  [[noreturn]] void fail(Stage stage) const;

  std::shared_ptr<Session> session_;
  OdbcHandle<SQL_HANDLE_STMT> handle_;
  std::atomic<uint64_t> beats_ = 0;  // Odd while a call is in the driver.
  std::atomic<bool> interrupted_ = false;
};

}  // namespace lockstep::odbc
