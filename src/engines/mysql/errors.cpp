#include "engines/mysql/errors.h"

#include <errmsg.h>
#include <mysqld_error.h>

namespace lockstep::mysql {
namespace {

// MySQL's own numbers, which MariaDB's headers lack.
constexpr unsigned kQueryTimeout = 3024;
constexpr unsigned kAccountLocked = 3118;
constexpr unsigned kInteractionTimeout = 4031;

}  // namespace

Error classify(unsigned number, std::string_view message) {
  const std::string cause = fmt::format("{} (error {})", message, number);
  switch (number) {
    case ER_ACCESS_DENIED_ERROR:
    case ER_ACCESS_DENIED_NO_PASSWORD_ERROR:
    case ER_HOST_NOT_PRIVILEGED:
    case kAccountLocked:
    case CR_AUTH_PLUGIN_CANNOT_LOAD:
      return make_error("AUTHENTICATION_FAILED",
                        "{}; check the user and password in the URL or ~/.my.cnf", cause);
    case ER_DBACCESS_DENIED_ERROR:
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_SPECIFIC_ACCESS_DENIED_ERROR:
    case ER_PROCACCESS_DENIED_ERROR:
      return make_error("ACCESS_DENIED", "{}; grant the privilege, or connect as another user",
                        cause);
    case ER_BAD_DB_ERROR:
      return make_error("UNKNOWN_DATABASE", "{}; check the name after the last / of the URL",
                        cause);
    case ER_CANT_EXECUTE_IN_READ_ONLY_TRANSACTION:
    case ER_OPTION_PREVENTS_STATEMENT:
      return make_error("READ_ONLY", "{}", cause);
    case CR_CONNECTION_ERROR:
    case CR_CONN_HOST_ERROR:
    case CR_UNKNOWN_HOST:
    case ER_CON_COUNT_ERROR:
    case ER_TOO_MANY_USER_CONNECTIONS:
    case ER_USER_LIMIT_REACHED:
      return make_error("CONNECTION_FAILED", "{}; check the host, the port and the server", cause);
    case ER_TABLE_DEF_CHANGED:
    case ER_NEED_REPREPARE:
      return make_error("DATA_CHANGED", "{}; run again", cause);
    case ER_QUERY_INTERRUPTED:
    case ER_STATEMENT_TIMEOUT:
    case ER_FILSORT_ABORT:
    case kQueryTimeout:
      return make_error("STATEMENT_CANCELLED", "{}; if it timed out, raise --statement-timeout",
                        cause);
    case ER_LOCK_WAIT_TIMEOUT:
    case ER_LOCK_DEADLOCK:
    case ER_OUTOFMEMORY:
    case ER_OUT_OF_RESOURCES:
    case ER_OUT_OF_SORTMEMORY:
    case ER_DISK_FULL:
    case ER_RECORD_FILE_FULL:
    case ER_ERROR_ON_READ:
    case ER_ERROR_ON_WRITE:
    case ER_GET_ERRNO:
      return make_error("SERVER_ERROR", "{}", cause);
    default:
      break;
  }
  if (number == 0 || (number >= CR_MIN_ERROR && number <= CR_MAX_ERROR) ||
      (number >= ER_ABORTING_CONNECTION && number <= ER_NET_WRITE_INTERRUPTED) ||
      number == ER_SERVER_SHUTDOWN || number == ER_CONNECTION_KILLED ||
      number == kInteractionTimeout) {
    return make_error("CONNECTION_LOST", "{}; check the server and the network, then run again",
                      cause);
  }
  return make_error("SQL_ERROR", "{}", cause);
}

}  // namespace lockstep::mysql
