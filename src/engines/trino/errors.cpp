#include "engines/trino/errors.h"

namespace lockstep::trino {

Error classify(std::string_view type, std::string_view name, std::string_view message) {
  const std::string text = fmt::format("{} ({})", message, name);
  if (name == "PERMISSION_DENIED") {
    return make_error("ACCESS_DENIED", "{}; grant the privilege, or connect as another user", text);
  }
  if (name == "CATALOG_NOT_FOUND" || name == "SCHEMA_NOT_FOUND") {
    return make_error("UNKNOWN_DATABASE", "{}; check the URL's /catalog/schema", text);
  }
  if (name == "EXCEEDED_TIME_LIMIT") {
    return make_error("STATEMENT_CANCELLED", "{}; raise --statement-timeout", text);
  }
  // The server counts these as the user's errors, though the statement is not at fault.
  if (name == "USER_CANCELED" || name == "ADMINISTRATIVELY_KILLED" || name == "ABANDONED_QUERY") {
    return make_error("STATEMENT_CANCELLED", "{}", text);
  }
  // The session has a property for every catalog, and one was dropped. A new session will do.
  if (message.starts_with("Session property catalog does not exist")) {
    return make_error("SERVER_ERROR", "{}", text);
  }
  return type == "USER_ERROR" ? make_error("SQL_ERROR", "{}", text)
                              : make_error("SERVER_ERROR", "{}", text);
}

}  // namespace lockstep::trino
