#include "engines/postgres/reading.h"

#include "engines/postgres/decoder.h"
#include "engines/postgres/dialect.h"

namespace lockstep::postgres {

// Always COPY (SELECT ...): a plain COPY leaves out the rows of inheriting tables.
void read_rows(Client& client, const Select& select, const RowHandler& handler) {
  CopyDecoder decoder(select.columns);
  uint64_t received = 0;
  const uint64_t sent =
      client.copy_out("COPY (" + dialect().render(select) + ") TO STDOUT (FORMAT binary)",
                      [&](std::string_view message) {
                        if (decoder.decode(message)) {
                          ++received;
                          handler(decoder.row());
                        }
                      });
  if (sent != received) {
    throw make_error("PROTOCOL_ERROR", "the server sent {} rows but {} arrived", sent, received);
  }
}

}  // namespace lockstep::postgres
