#include "engines/duckdb/scratch.h"

#include "engines/duckdb/client.h"

namespace lockstep::duckdb {
namespace {

// A reader sees only what has reached the file, so each statement opens and closes it.
class DuckdbWriter : public Writer {
 public:
  DuckdbWriter(std::string path, SessionOptions options)
      : path_(std::move(path)), options_(std::move(options)) {}

  uint64_t execute(const std::string& sql) override {
    Client(path_, options_, Access::read_write).query(sql);
    return 0;
  }

 private:
  std::string path_;
  SessionOptions options_;
};

}  // namespace

std::unique_ptr<Writer> open_writer(const Location& location, const SessionOptions& options) {
  return std::make_unique<DuckdbWriter>(location.path, options);
}

ScratchSql scratch_sql(Connection& /*connection*/) {
  return {
      .engine = "duckdb",
      .version_query = "SELECT ltrim(version(), 'v') AS v",
      .create_index = "CREATE INDEX {name}_i ON {table} ({columns})",
      .padded = "",
      .hostile = {{"VARCHAR COLLATE NOCASE"}, {"VARCHAR COLLATE NOCASE.NOACCENT"}},
      .samples =
          {
              {Kind::boolean, {"BOOLEAN"}, "{}"},
              {Kind::integer, {"BIGINT"}, "'{}'"},
              {Kind::integer,
               {"HUGEINT"},
               "'{}'",
               {"-170141183460469231731687303715884105727", "1"}},
              {Kind::decimal, {"DECIMAL(38, 10)"}, "'{}'"},
              {Kind::float32, {"FLOAT"}, "'{}'"},
              {Kind::float64, {"DOUBLE"}, "'{}'"},
              {Kind::text, {"VARCHAR"}},
              {Kind::binary, {"BLOB"}, "from_hex('{}')"},
              {Kind::uuid, {"UUID"}, "'{}'"},
              {Kind::date, {"DATE"}, "'{}'"},
              {Kind::timestamp, {"TIMESTAMP"}, "'{}'"},
              {Kind::instant, {"TIMESTAMPTZ"}, "'{}'"},
              {Kind::time, {"TIME"}, "'{}'"},
          },
  };
}

}  // namespace lockstep::duckdb
