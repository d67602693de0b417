#include "support/pooler.h"

#include <fmt/format.h>
#include <unistd.h>

#include <random>

#include "base/text.h"
#include "source/location.h"
#include "support/paths.h"

namespace lockstep::test {

Pooler::Pooler(const std::string& settings) {
  std::vector<std::string> command{required_variable("LOCKSTEP_TEST_PGBOUNCER"),
                                   folder_.file("pgbouncer.ini")};
  if (geteuid() == 0) {
    command.emplace_back("--user=nobody");  // It refuses to run as root.
  }
  const std::string server = parse_location(required_variable("LOCKSTEP_TEST_POSTGRES")).port;
  write_file(folder_.file("users.txt"), "\"postgres\" \"\"\n");
  // It cannot choose a free port, and ends at once if this one is taken.
  wait_until([&] {
    const unsigned port = 20000 + std::random_device()() % 12000;
    url_ = fmt::format("postgresql://postgres@127.0.0.1:{}/", port);
    write_file(command[1],
               fmt::format("[databases]\n* = host=127.0.0.1 port={}\n[pgbouncer]\n"
                           "listen_addr = 127.0.0.1\nlisten_port = {}\nunix_socket_dir =\n"
                           "auth_type = trust\nauth_file = {}\npool_mode = transaction\n"
                           "default_pool_size = 1\nquery_wait_timeout = 60\n{}\n",
                           server, port, folder_.file("users.txt"), settings));
    process_.emplace(command);
    std::string log;
    wait_until([&] {
      log = process_->err_so_far();
      return contains(log, "process up") || contains(log, "FATAL");
    });
    return contains(log, "listening on 127.0.0.1");
  });
}

std::vector<std::string> Pooler::client(const Database& database) const {
  std::vector<std::string> command = database.client();
  command.back() = url(database);
  return command;
}

std::string Pooler::execute(const Database& database, const std::string& sql) const {
  return std::string(trim_end(run_checked(client(database), {.input = sql}), '\n'));
}

}  // namespace lockstep::test
