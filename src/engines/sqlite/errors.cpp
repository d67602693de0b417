#include "engines/sqlite/errors.h"

#include <sqlite3.h>
#include <fstream>
#include "source/file_kinds.h"

namespace lockstep::sqlite {

Error not_a_database(const char* path) {
  std::string head(kFileHeadSize, '\0');
  head.resize(std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head)).gcount());
  const FileKind* const kind = file_kind(head);
  return make_error(
      "NOT_A_DATABASE", "{}",
      kind != nullptr && kind->scheme != "sqlite"
          ? kind->explain()
          : "the file is not a SQLite database, or is encrypted; a text file needs an "
            "ending such as .csv or .jsonl");
}

Error classify(int result_code, std::string_view message) {
  switch (result_code & 0xFF) {
    case SQLITE_CORRUPT:
      return make_error("DAMAGED_DATA", "{}; restore the file from a backup", message);
    case SQLITE_CANTOPEN:
    case SQLITE_PERM:
      return make_error("ACCESS_DENIED", "{}; check the permissions of the file and its folder",
                        message);
    case SQLITE_READONLY:
      return make_error("READ_ONLY", "{}", message);
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
      return make_error("SERVER_STALLED", "{}; let the writer finish, or raise --stall-timeout",
                        message);
    case SQLITE_FULL:
    case SQLITE_IOERR:
    case SQLITE_NOMEM:
    case SQLITE_PROTOCOL:
      return make_error("SERVER_ERROR", "{}", message);
    default:
      return make_error("SQL_ERROR", "{}", message);
  }
}

}  // namespace lockstep::sqlite
