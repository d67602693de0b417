#pragma once

#include <map>
#include <string>
#include <vector>

#include "engines/http/client.h"
#include "engines/trino/heartbeat.h"
#include "engines/trino/types.h"
#include "source/location.h"
#include "sql/connection.h"

namespace lockstep::trino {

// A session over the REST protocol, pinned to UTC and to timestamps of full precision. A call runs
// exactly one statement, and cancels it on the server if it ends early. The client stays usable
// after an error. For one thread at a time.
class Client {
 public:
  using TextRow = std::vector<std::string>;  // NULL is empty.

  struct Outcome {
    std::vector<ResultColumn> columns;
    uint64_t changed_rows = 0;
  };

  // `access` is the caller's promise: the protocol has no read-only session.
  Client(const Location& location, SessionOptions options, Access access);

  // Passes on every row, or throws.
  Outcome read(const std::string& sql, const RowHandler& handler);

  // For small results: it holds them whole.
  std::vector<TextRow> query(const std::string& sql);

  // Returns the number of rows that the statement changed.
  uint64_t execute(const std::string& sql);

  // For all later statements.
  void set_property(const std::string& name, const std::string& value) {
    properties_[name] = value;
  }
  void clear_property(const std::string& name) { properties_.erase(name); }

  const std::string& catalog() const { return catalog_; }
  const std::string& schema() const { return schema_; }  // May be empty.
  const std::string& origin() const { return http_.endpoint().origin; }
  void set_stop(std::stop_token stop) { http_.set_stop(std::move(stop)); }

 private:
  void read_options();
  http::Headers identity_headers() const;
  http::Headers session_headers() const;
  nlohmann::json fetch(const http::Request& request);
  void note_session_changes();
  void follow_pages(const std::string& sql, const RowHandler& handler, std::string& next,
                    Outcome& outcome);

  http::Client http_;
  Heartbeat heartbeat_;
  std::string catalog_;
  std::string schema_;
  std::map<std::string, std::string> properties_;
  http::Headers extra_headers_;
  std::string transaction_ = "NONE";
};

std::string quote_text(std::string_view text);

}  // namespace lockstep::trino
