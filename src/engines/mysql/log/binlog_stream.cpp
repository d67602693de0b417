#include "engines/mysql/log/binlog_stream.h"

#include <algorithm>
#include <random>

#include "base/cancellation.h"
#include "base/text.h"
#include "engines/mysql/log/event_reader.h"
#include "engines/mysql/replication.h"
#include "source/change_log.h"

namespace lockstep::mysql {
namespace {

using std::chrono::milliseconds;

enum StreamEvent : uint8_t {
  rotation = 4,
  format_description = 15,
  heartbeat = 27,
  gtid = 33,
  anonymous_gtid = 34,
  second_heartbeat = 41,
  tagged_gtid = 42,
};

constexpr size_t kTypeOffset = 4;
constexpr size_t kChecksumBytes = 4;

// A reader that stops for a minute is dropped, since it keeps its file from being purged. A
// heartbeat, here in nanoseconds, lets the server notice one that has gone.
constexpr const char* kReplicaSettings =
    "SET @master_binlog_checksum = @@global.binlog_checksum, "
    "@source_binlog_checksum = @@global.binlog_checksum, @mariadb_slave_capability = 4, "
    "@master_heartbeat_period = 5000000000, @source_heartbeat_period = 5000000000, "
    "SESSION net_write_timeout = 60";

bool is_heartbeat(std::string_view event) {
  const auto type = static_cast<uint8_t>(EventReader(event).take(kTypeOffset + 1).back());
  return type == heartbeat || type == second_heartbeat;
}

uint64_t position_in(Client::Record& status) {
  return log_position(status["File"],
                      static_cast<uint64_t>(parse_integer(status["Position"]).value_or(0)));
}

void require_row_log(Client& catalog) {
  const Client::TextRow settings =
      catalog.query("SELECT @@global.log_bin, @@global.binlog_format").at(0);
  if (settings.at(0) != "1") {
    throw make_error("LOG_UNAVAILABLE",
                     "start the server with the options log_bin and binlog_format = ROW");
  }
  if (settings.at(1) != "ROW") {
    throw make_error("LOG_UNAVAILABLE",
                     "run SET GLOBAL binlog_format = 'ROW', and put that in the server's options");
  }
}

// A MariaDB user may be denied the replica's status, but not what it has applied.
bool is_replica(Client& catalog) {
  return catalog.is_mariadb() && catalog.is_denied("SHOW ALL SLAVES STATUS")
             ? !catalog.query("SELECT @@gtid_slave_pos").at(0).at(0).empty()
             : !read_upstreams(catalog).empty();
}

bool logs_replication(Client& catalog) {
  return catalog
      .query(
          "SHOW VARIABLES WHERE Variable_name IN ('log_slave_updates', "
          "'log_replica_updates') AND Value = 'OFF'")
      .empty();
}

Error grant_error(Client& catalog) {
  const std::string user = catalog.query("SELECT CURRENT_USER()").at(0).at(0);
  const size_t at = user.rfind('@');
  return make_error("LOG_UNAVAILABLE",
                    "run GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO {}@{}",
                    enclose(user.substr(0, at), '\''), enclose(user.substr(at + 1), '\''));
}

// A server drops the replica whose id another takes, and real ones have small ids.
uint32_t random_server_id() { return std::random_device()() | uint32_t{1} << 31; }

}  // namespace

BinlogStream::BinlogStream(Client& catalog, const Location& location, const SessionOptions& options)
    : catalog_(catalog), options_(options), stream_(location, options, Access::read_only) {
  const std::string server = "SELECT @@hostname, @@port, @@server_id";
  if (stream_.query(server) != catalog.query(server)) {
    throw make_error("CONNECTION_FAILED", "two connections to the location led to two servers");
  }
  require_row_log(catalog);
  leaves_out_replication_ = !logs_replication(catalog) && is_replica(catalog);
  if (!catalog.is_mariadb() && catalog.query("SELECT @@gtid_mode").at(0).at(0) != "ON") {
    gap_ =
        "without gtid_mode = ON, a commit that takes long to be seen may be looked for too early";
  }
  stream_.execute(kReplicaSettings);
  has_checksums_ = stream_.query("SELECT @master_binlog_checksum").at(0).at(0) != "NONE";
  try {
    start_ = read_log_status(catalog);
    Client::Record end = read_end();
    position_ = last_end_ = position_in(end);
    stream_.request_log(end["File"], static_cast<uint32_t>(position_), random_server_id());
    take_event(stream_.next_event(), [](uint8_t, std::string_view) {});
  } catch (const Error& error) {
    throw error.code() == "ACCESS_DENIED" || error.code() == "AUTHENTICATION_FAILED"
        ? grant_error(catalog)
        : error;
  }
  if (!catalog.is_mariadb()) {
    await_earlier_transactions();
  }
}

// One that was logged just before the start may not be visible yet. Its session still owns its
// GTID, which is listed as in "SERVER:5#THREAD:6#THREAD".
void BinlogStream::await_earlier_transactions() {
  const auto owned = [&] {
    std::vector<std::string> parts =
        split(replace_all(catalog_.query("SELECT @@global.gtid_owned").at(0).at(0), ",", ":"), ':');
    std::erase_if(parts, [](const std::string& part) { return !contains(part, "#"); });
    return parts;
  };
  const std::vector<std::string> earlier = owned();
  await_commits(options_,
                [&] { return std::ranges::find_first_of(earlier, owned()) == earlier.end(); });
}

bool BinlogStream::leaves_out(const std::string& database) const {
  const auto lists = [&](const char* option) {
    return std::ranges::count(split(start_.at(option), ','), database) > 0;
  };
  return start_.at("Binlog_Do_DB").empty() ? lists("Binlog_Ignore_DB") : !lists("Binlog_Do_DB");
}

// MariaDB tells up to where commits can be seen. MySQL tells only up to where they are logged.
Client::Record BinlogStream::read_end() {
  if (!catalog_.is_mariadb()) {
    return read_log_status(catalog_);
  }
  Client::Record end;
  for (const Client::TextRow& row : catalog_.query("SHOW STATUS LIKE 'binlog_snapshot_%'")) {
    end[row.at(0).ends_with("file") ? "File" : "Position"] = row.at(1);
  }
  return end;
}

void BinlogStream::catch_up(const Consumer& consume) {
  Client::Record status = read_end();
  const uint64_t end = position_in(status);
  if (end < std::exchange(last_end_, end)) {
    throw make_error("LOG_LOST", "the binary log has been reset");
  }
  if (position_ < end && !early_event_.empty()) {
    take_event(std::exchange(early_event_, {}), consume);
  }
  while (position_ < end) {
    take_event(stream_.next_event(), consume);
  }
  // Heartbeats would fill the connection in the end, and its loss would go unnoticed.
  while (early_event_.empty() && stream_.has_event()) {
    const std::string_view event = stream_.next_event();
    early_event_ = is_heartbeat(event) ? "" : event;
  }
  await_transactions();
}

// The header has a time, the type, a server, the size, the next event's offset, and flags.
void BinlogStream::take_event(std::string_view event, const Consumer& consume) {
  EventReader reader(event);
  reader.take(kTypeOffset);
  const auto type = static_cast<uint8_t>(reader.little(1));
  reader.take(8);
  const auto next_offset = static_cast<uint32_t>(reader.little(4));
  reader.take(2);
  std::string_view body = reader.rest();
  if (type == format_description) {
    has_checksums_ = reader.take(body.size() - kChecksumBytes).ends_with('\1');
  }
  body = EventReader(body).take(body.size() - (has_checksums_ ? kChecksumBytes : 0));
  if (type == rotation) {
    EventReader place(body);
    const uint64_t offset = place.little(8);
    position_ = log_position(place.rest(), offset);
  } else if (next_offset != 0 && type != second_heartbeat && type != format_description) {
    position_ += next_offset - static_cast<uint32_t>(position_);  // Offsets wrap at 4 GiB.
  }
  if (type == gtid) {
    note_transaction(body);
  }
  has_unnamed_transaction_ |= type == anonymous_gtid || type == tagged_gtid;
  consume(type, body);
}

void BinlogStream::note_transaction(std::string_view body) {
  EventReader event(body);
  event.take(1);
  auto& runs = transactions_[to_text(Value::of_bytes(Tag::uuid, event.take(16)))];
  const uint64_t number = event.little(8);
  if (runs.empty() || runs.back().second + 1 != number) {
    runs.emplace_back(number, number);
  }
  runs.back().second = number;
}

void BinlogStream::await_transactions() {
  std::vector<std::string> sets;
  for (const auto& [server, runs] : std::exchange(transactions_, {})) {
    std::string& set = sets.emplace_back(server);
    for (const auto& [first, last] : runs) {
      set += fmt::format(":{}-{}", first, last);
    }
  }
  if (std::exchange(has_unnamed_transaction_, false)) {
    sleep_unless_cancelled(milliseconds(250), options_.stop);
  }
  const std::string sql =
      fmt::format("SELECT GTID_SUBSET('{}', @@global.gtid_executed)", join(sets, ","));
  await_commits(options_, [&] { return sets.empty() || catalog_.query(sql).at(0).at(0) == "1"; });
}

}  // namespace lockstep::mysql
