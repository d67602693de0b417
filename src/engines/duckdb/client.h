#pragma once

#include <vector>
#include "base/files.h"
#include "engines/columnar/field.h"
#include "engines/duckdb/api.h"
#include "source/row_source.h"
#include "source/session.h"

namespace lockstep::duckdb {

// One open database file. It reaches no other file and downloads nothing. For one thread at a time.
class Client {
 public:
  using TextRow = std::vector<std::string>;

  Client(const std::string& path, SessionOptions options, Access access);

  // Each takes exactly one statement.
  void check_syntax(const std::string& sql) const;
  std::vector<columnar::Field> read(const std::string& sql, const RowHandler& handler) const;
  std::vector<TextRow> query(const std::string& sql) const;

  void set_stop(std::stop_token stop) { options_.stop = std::move(stop); }

 private:
  void prepare(const std::string& sql, Owned& statement) const;
  Error error(std::string_view message) const;
  void check(Object failure) const;
  std::vector<columnar::Field> fields_of(Result& result, Object arrow_options) const;

  SessionOptions options_;
  TemporaryFolder spill_;
  Owned database_{api().close};
  Owned connection_{api().disconnect};
};

}  // namespace lockstep::duckdb
