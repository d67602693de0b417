#include "engines/mysql/writer.h"

#include "engines/mysql/client.h"
#include "engines/mysql/dialect.h"

namespace lockstep::mysql {
namespace {

class MysqlWriter : public Writer {
 public:
  MysqlWriter(const Location& location, const SessionOptions& options)
      : client_(location, options, Access::read_write) {}

  uint64_t execute(const std::string& sql) override { return client_.execute(sql); }

  void read(const Select& select, const RowHandler& handler) override {
    client_.read(dialect().render(select), handler);
  }

 private:
  Client client_;
};

}  // namespace

std::unique_ptr<Writer> open_writer(const Location& location, const SessionOptions& options) {
  return std::make_unique<MysqlWriter>(location, options);
}

}  // namespace lockstep::mysql
