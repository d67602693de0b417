#include "engines/sqlite/client.h"

#include <sqlite3.h>
#include <sys/stat.h>

#include "base/cancellation.h"
#include "engines/sqlite/errors.h"

namespace lockstep::sqlite {
namespace {

constexpr int kStepsBetweenStopChecks = 10'000;
constexpr int kMillisecondsBetweenAttempts = 10;

int bind_one(sqlite3_stmt* statement, int position, const Value& value) {
  switch (value.tag) {
    case Tag::null:
      return sqlite3_bind_null(statement, position);
    case Tag::integer:
      return sqlite3_bind_int64(statement, position, value.integer);
    case Tag::float64:
      return sqlite3_bind_double(statement, position, value.real);
    case Tag::binary:
      // A null pointer would bind NULL.
      return sqlite3_bind_blob64(statement, position, value.bytes.empty() ? "" : value.bytes.data(),
                                 value.bytes.size(), SQLITE_TRANSIENT);
    default:
      const std::string text = to_text(value);
      return sqlite3_bind_text64(statement, position, text.data(), text.size(), SQLITE_TRANSIENT,
                                 SQLITE_UTF8);
  }
}

int ignore_pragmas(void* /*context*/, int action, const char* /*name*/, const char* /*argument*/,
                   const char* /*database*/, const char* /*trigger*/) {
  return action == SQLITE_PRAGMA ? SQLITE_IGNORE : SQLITE_OK;
}

void allow_everything(sqlite3* database) { sqlite3_set_authorizer(database, nullptr, nullptr); }

void require_file(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    throw make_error("FILE_NOT_FOUND",
                     "{}; check the path (an absolute one takes four slashes: sqlite:////...)",
                     errno_text());
  }
  if (!S_ISREG(status.st_mode)) {
    throw make_error("NOT_A_DATABASE", "it is not a file; name a SQLite database");
  }
}

// SQLite would join half a pair with whatever follows it, and so make two texts one.
void refuse_lone_surrogate(sqlite3_value* value, const std::string& column) {
  const auto* const first = static_cast<const char16_t*>(sqlite3_value_text16(value));
  const std::u16string_view units(first, sqlite3_value_bytes16(value) / sizeof(char16_t));
  const auto is_half = [&](size_t i, char16_t half) {
    return i < units.size() && (units[i] & 0xFC00) == half;
  };
  for (size_t i = 0; i < units.size(); ++i) {
    if (is_half(i, 0xD800) && is_half(i + 1, 0xDC00)) {
      ++i;
    } else if (is_half(i, 0xD800) || is_half(i, 0xDC00)) {
      throw make_error("INVALID_TEXT",
                       "the column '{0}' holds half of a UTF-16 surrogate pair, which cannot be "
                       "read exactly; select hex({0}) in a query",
                       column);
    }
  }
}

}  // namespace

void Statement::finalize(sqlite3_stmt* statement) { sqlite3_finalize(statement); }

Statement& Statement::bind(Row parameters) {
  sqlite3_reset(statement_.get());
  int position = 0;
  for (const Value& parameter : parameters) {
    if (bind_one(statement_.get(), ++position, parameter) != SQLITE_OK) {
      throw client_->error();
    }
  }
  return *this;
}

bool Statement::step() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) {
    throw client_->error();
  }
  return status == SQLITE_ROW;
}

int Statement::columns() const { return sqlite3_column_count(statement_.get()); }

std::string Statement::column_name(int column) const {
  return sqlite3_column_name(statement_.get(), column);
}

std::string Statement::declared_type(int column) const {
  const char* const type = sqlite3_column_decltype(statement_.get(), column);
  return type == nullptr ? "" : type;
}

Value Statement::value(int column) const {
  // Reading an unprotected value is safe, since no other thread uses the connection.
  sqlite3_value* const value = sqlite3_column_value(statement_.get(), column);
  const auto with_bytes = [&](Tag tag, const void* data) {
    const auto size = static_cast<size_t>(sqlite3_value_bytes(value));
    if (data == nullptr && (size > 0 || tag == Tag::text)) {
      throw std::bad_alloc();
    }
    return Value::of_bytes(tag, {static_cast<const char*>(data), size});
  };
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
      return Value::of_integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
      return Value::of_double(sqlite3_value_double(value));
    case SQLITE_TEXT:
      if (sqlite3_value_encoding(value) != SQLITE_UTF8) {
        refuse_lone_surrogate(value, column_name(column));
      }
      return with_bytes(Tag::text, sqlite3_value_text(value));
    case SQLITE_BLOB:
      return with_bytes(Tag::binary, sqlite3_value_blob(value));
    default:
      return {};
  }
}

std::string Statement::text(int column) const {
  return to_optional_text(value(column)).value_or("");
}

int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

Client::Client(const std::string& path, SessionOptions options, Access access, IfMissing if_missing)
    : options_(std::move(options)) {
  if (if_missing == IfMissing::refuse) {
    require_file(path);
  }
  // SQLite gives names such as ":memory:" and "file:..." a meaning that a path must not have.
  open(path.starts_with('/') ? path : "./" + path,
       (access == Access::read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
           (if_missing == IfMissing::create ? SQLITE_OPEN_CREATE : 0));
  if (access == Access::read_only) {
    // Otherwise a misspelt "column" in a filter would be taken for a string.
    sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    // With these, a function in a filter could load a library or hand SQLite a pointer.
    sqlite3_enable_load_extension(database_.get(), 0);
    sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, nullptr);
  }
  execute("PRAGMA schema_version");
}

Client::Client(SessionOptions options) : options_(std::move(options)) {
  open(":memory:", SQLITE_OPEN_READWRITE);
}

void Client::close(sqlite3* database) { sqlite3_close_v2(database); }

void Client::open(const std::string& name, int flags) {
  sqlite3* database = nullptr;
  const int status = sqlite3_open_v2(name.c_str(), &database, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  database_.reset(database);
  if (status != SQLITE_OK) {
    throw error();
  }
  sqlite3_busy_handler(database, keep_waiting, this);
  sqlite3_progress_handler(
      database, kStepsBetweenStopChecks,
      [](void* client) {
        return static_cast<Client*>(client)->options_.stop.stop_requested() ? 1 : 0;
      },
      this);
}

int Client::keep_waiting(void* client, int attempts) {
  const SessionOptions& options = static_cast<Client*>(client)->options_;
  const int64_t limit = options.stall_timeout.count();
  sqlite3_sleep(kMillisecondsBetweenAttempts);
  const bool out_of_time = limit > 0 && int64_t{attempts} * kMillisecondsBetweenAttempts >= limit;
  return options.stop.stop_requested() || out_of_time ? 0 : 1;
}

Statement Client::prepare(const std::string& sql, Row parameters) const {
  throw_if_cancelled(options_.stop);
  options_.log(sql);
  const char* rest = sql.c_str();
  const auto next_statement = [&] {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(database_.get(), rest, -1, &prepared, &rest) != SQLITE_OK) {
      throw error();
    }
    return Statement(*this, prepared);
  };
  Statement statement = next_statement();
  if (!statement.statement_ || next_statement().statement_ || rest != sql.c_str() + sql.size()) {
    throw make_error("SQL_ERROR", "the text is not exactly one statement");
  }
  statement.bind(parameters);
  return statement;
}

// SQLite carries out many a PRAGMA while it parses it, and some of them bind the whole process.
void Client::check_syntax(const std::string& sql) const {
  const Handle<sqlite3, allow_everything> guard(database_.get());
  sqlite3_set_authorizer(database_.get(), ignore_pragmas, nullptr);
  prepare(sql);
}

void Client::execute(const std::string& script) const {
  options_.log(script);
  if (sqlite3_exec(database_.get(), script.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw error();
  }
}

uint64_t Client::affected_rows() const {
  return static_cast<uint64_t>(sqlite3_changes64(database_.get()));
}

Error Client::error() const {
  if (sqlite3_errcode(database_.get()) == SQLITE_NOTADB) {
    return not_a_database(sqlite3_db_filename(database_.get(), "main"));
  }
  return options_.stop.stop_requested()
             ? cancelled_error()
             : classify(sqlite3_errcode(database_.get()), sqlite3_errmsg(database_.get()));
}

}  // namespace lockstep::sqlite
