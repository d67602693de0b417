#include "engines/sqlite/writer.h"

#include "engines/sqlite/reading.h"

namespace lockstep::sqlite {
namespace {

class SqliteWriter : public Writer {
 public:
  SqliteWriter(const Location& location, const SessionOptions& options)
      : client_(location.path, options, Access::read_write) {}

  uint64_t execute(const std::string& sql) override {
    client_.prepare(sql).step();
    return client_.affected_rows();
  }

  void read(const Select& select, const RowHandler& handler) override {
    read_rows(client_, select, handler);
  }

 private:
  Client client_;
};

}  // namespace

std::unique_ptr<Writer> open_writer(const Location& location, const SessionOptions& options) {
  return std::make_unique<SqliteWriter>(location, options);
}

}  // namespace lockstep::sqlite
