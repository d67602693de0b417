#include "engines/odbc/statement.h"

#include <algorithm>
#include <array>
#include <climits>
#include <future>
#include <thread>

#include "base/abandoned_threads.h"
#include "base/cancellation.h"

namespace lockstep::odbc {
namespace {

constexpr auto kWatchInterval = std::chrono::milliseconds(100);
constexpr auto kPatienceAfterCancel = std::chrono::seconds(2);
constexpr size_t kLongestName = 1024;

using Name = std::array<Unit, kLongestName>;

std::string text_of(const Name& name) {
  std::string text;
  narrow({name.begin(), std::ranges::find(name, 0)}, text);
  return text;
}

bool is_dead(SQLHDBC connection) {
  SQLULEN dead = SQL_CD_FALSE;
  SQLGetConnectAttrW(connection, SQL_ATTR_CONNECTION_DEAD, &dead, 0, nullptr);
  return dead == SQL_CD_TRUE;
}

}  // namespace

// A driver refuses to disconnect inside a transaction.
Session::~Session() {
  SQLEndTran(SQL_HANDLE_DBC, connection.get(), SQL_ROLLBACK);
  SQLDisconnect(connection.get());
}

Statement::Statement(std::shared_ptr<Session> session) : session_(std::move(session)) {
  SQLHDBC connection = session_->connection.get();
  SQLHANDLE allocated = nullptr;
  if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_STMT, connection, &allocated))) {
    throw classify(Stage::executing, "08003", failure(SQL_HANDLE_DBC, connection).message);
  }
  handle_.reset(allocated);
  // The text is the engine's own SQL, with no ODBC escapes for the driver to rewrite.
  SQLSetStmtAttrW(handle(), SQL_ATTR_NOSCAN, as_attribute(SQL_NOSCAN_ON), 0);
  if (const auto timeout = session_->options.statement_timeout; timeout.count() > 0) {
    SQLSetStmtAttrW(handle(), SQL_ATTR_QUERY_TIMEOUT,
                    as_attribute(std::chrono::ceil<std::chrono::seconds>(timeout).count()), 0);
  }
}

void Statement::execute(const std::string& sql) {
  if (sql.find('\0') != std::string::npos) {
    throw make_error("INVALID_TEXT", "a key or query holds a zero byte, which ODBC cannot send");
  }
  if (session_->uses_narrow_calls) {
    std::vector<SQLCHAR> text(sql.c_str(), sql.c_str() + sql.size() + 1);
    call(Stage::executing, [&] { return SQLExecDirect(handle(), text.data(), SQL_NTS); });
  } else {
    std::vector<Unit> text = widen(sql);
    call(Stage::executing, [&] { return SQLExecDirectW(handle(), text.data(), SQL_NTS); });
  }
}

void Statement::run(const std::shared_ptr<Session>& session, const std::string& sql,
                    Patience patience, const Work& work) {
  const SessionOptions& options = session->options;
  throw_if_cancelled(options.stop);
  options.log(sql);
  const auto statement = std::make_shared<Statement>(session);
  std::packaged_task<void()> task([statement, sql, work] {
    statement->execute(sql);
    work(*statement);
  });
  std::future<void> done = task.get_future();
  std::jthread worker(std::move(task));

  const bool may_stall = patience == Patience::until_stalled && options.stall_timeout.count() > 0;
  uint64_t last_beats = 0;
  std::chrono::milliseconds silence{0};
  while (done.wait_for(kWatchInterval) == std::future_status::timeout) {
    const uint64_t beats = statement->beats_;
    const bool is_stuck = beats % 2 == 1 && beats == std::exchange(last_beats, beats);
    silence = is_stuck ? silence + kWatchInterval : std::chrono::milliseconds(0);
    if (statement->interrupted_ && silence >= kPatienceAfterCancel) {
      abandon_thread(std::move(worker));
      throw statement->interruption();
    }
    if (!statement->interrupted_ &&
        (options.stop.stop_requested() || (may_stall && silence >= options.stall_timeout))) {
      statement->interrupted_ = true;
      silence = {};
      // The cancel may get stuck behind the call that it is meant to end.
      abandon_thread(std::jthread([statement] { SQLCancel(statement->handle()); }));
    }
  }
  done.get();
}

Error Statement::interruption() const {
  const SessionOptions& options = session_->options;
  return options.stop.stop_requested() ? cancelled_error() : stalled_error(options);
}

void Statement::fail(Stage stage) const {
  if (interrupted_) {
    throw interruption();
  }
  const Diagnostic cause = failure(SQL_HANDLE_STMT, handle());
  const bool is_lost = cause.sqlstate == "HY000" && is_dead(session_->connection.get());
  throw classify(stage, is_lost ? "08S01" : cause.sqlstate, cause.message);
}

std::string Statement::attribute(SQLUSMALLINT column, SQLUSMALLINT field) {
  Name text{};
  SQLSMALLINT size = 0;
  const auto get = session_->uses_narrow_calls ? SQLColAttribute : SQLColAttributeW;
  call(Stage::executing,
       [&] { return get(handle(), column, field, text.data(), kLongestName, &size, nullptr); });
  return session_->uses_narrow_calls ? reinterpret_cast<const char*>(text.data()) : text_of(text);
}

std::vector<Described> Statement::columns() {
  SQLSMALLINT count = 0;
  call(Stage::executing, [&] { return SQLNumResultCols(handle(), &count); });
  std::vector<Described> columns;
  for (int number = 1; number <= count; ++number) {
    SQLSMALLINT unused = 0;
    SQLULEN size = 0;
    Name name{};
    call(Stage::executing, [&] {
      return SQLDescribeColW(handle(), number, name.data(), name.size() - 1, &unused, &unused,
                             &size, &unused, &unused);
    });
    columns.push_back(
        {.name = session_->uses_narrow_calls ? attribute(number, SQL_DESC_NAME) : text_of(name),
         .type = attribute(number, SQL_DESC_TYPE_NAME),
         .length = size > 0 && size < INT_MAX ? std::optional<int>(size) : std::nullopt});
  }
  return columns;
}

uint64_t Statement::changed_rows() {
  SQLLEN count = 0;
  SQLRowCount(handle(), &count);
  return std::max<SQLLEN>(count, 0);
}

}  // namespace lockstep::odbc
