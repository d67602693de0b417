#include "engines/mysql/replication.h"

#include "base/text.h"

namespace lockstep::mysql {
namespace {

uint64_t whole_number(std::string_view text) {
  return static_cast<uint64_t>(parse_integer(text).value_or(0));
}

std::string log_name(const std::string& server, std::string_view file) {
  return fmt::format("{} {}", server, file.substr(0, file.rfind('.')));
}

// A user without the privilege, or a server without the statement, tells nothing.
template <typename Read>
auto unless_refused(const Read& read) -> decltype(read()) {
  try {
    return read();
  } catch (const Error& error) {
    if (error.error_class() == ErrorClass::runtime) {
      throw;
    }
    return {};
  }
}

// The server's own message may quote a row, so only its number is given.
std::string why_stopped(Client::Record& status) {
  for (const std::string thread : {"SQL", "IO"}) {
    if (status["Replica_" + thread + "_Running"] != "Yes") {
      const uint64_t error = whole_number(status["Last_" + thread + "_Errno"]);
      return fmt::format("the replica's {} thread is not running{}", thread,
                         error == 0 ? "" : fmt::format(", after error {}", error));
    }
  }
  return "";
}

Upstream upstream_of(const Client::Record& as_named) {
  Client::Record status;
  for (const auto& [name, cell] : as_named) {
    status[replace_all(replace_all(name, "Master", "Source"), "Slave", "Replica")] = cell;
  }
  const std::string& file = status["Relay_Source_Log_File"];
  return {.log = log_name(status["Source_Server_Id"] + status["Source_UUID"], file),
          .applied = log_position(file, whole_number(status["Exec_Source_Log_Pos"])),
          .stopped = why_stopped(status),
          .behind = std::chrono::seconds(whole_number(status["Seconds_Behind_Source"]))};
}

}  // namespace

uint64_t log_position(std::string_view file, uint64_t offset) {
  constexpr int kOffsetBits = 36;
  return whole_number(file.substr(file.rfind('.') + 1)) << kOffsetBits | offset;
}

Client::Record read_log_status(Client& client) {
  constexpr unsigned long kFirstWithNewWords = 80200;
  const bool has_new_words = !client.is_mariadb() && client.server_version() >= kFirstWithNewWords;
  const auto records =
      client.query_records(has_new_words ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS");
  return records.empty() ? Client::Record() : records.front();
}

LogEnd read_log_end(Client& client) {
  Client::Record status = unless_refused([&] { return read_log_status(client); });
  if (status.empty()) {
    return {};
  }
  const std::string server = join(
      client.query(client.is_mariadb() ? "SELECT @@server_id" : "SELECT @@server_id, @@server_uuid")
          .at(0),
      "");
  const uint64_t position = log_position(status["File"], whole_number(status["Position"]));
  return {.names = {log_name(server, status["File"])}, .written = position, .sendable = position};
}

std::vector<Upstream> read_upstreams(Client& client) {
  std::vector<Upstream> upstreams;
  for (const Client::Record& status : unless_refused([&] {
         return client.query_records(client.is_mariadb() ? "SHOW ALL SLAVES STATUS"
                                                         : "SHOW REPLICA STATUS");
       })) {
    upstreams.push_back(upstream_of(status));
  }
  return upstreams;
}

}  // namespace lockstep::mysql
