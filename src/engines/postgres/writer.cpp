#include "engines/postgres/writer.h"

#include "base/text.h"
#include "engines/postgres/reading.h"

namespace lockstep::postgres {
namespace {

class PostgresWriter : public Writer {
 public:
  PostgresWriter(const Location& location, const SessionOptions& options)
      : client_(location, options, Access::read_write) {}

  uint64_t execute(const std::string& sql) override { return client_.query(sql).affected_rows(); }

  // The client sends a BEGIN of its own, with all of its pins, in place of the opening's.
  void begin(std::span<const std::string> opening) override {
    client_.begin_transaction(join({opening.begin() + 1, opening.end()}, "; "));
  }

  void read(const Select& select, const RowHandler& handler) override {
    read_rows(client_, select, handler);
  }

 private:
  Client client_;
};

}  // namespace

std::unique_ptr<Writer> open_writer(const Location& location, const SessionOptions& options) {
  return std::make_unique<PostgresWriter>(location, options);
}

}  // namespace lockstep::postgres
