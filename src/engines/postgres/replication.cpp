#include "engines/postgres/replication.h"

#include "engines/postgres/dialect.h"

namespace lockstep::postgres {
namespace {

// A standby knows its primary's log by the cluster's identifier, and a subscriber by its slot.
constexpr const char* kLogEnd = R"(
SELECT name, coalesce(replayed, pg_catalog.pg_current_wal_insert_lsn()) - '0/0',
  coalesce(replayed, pg_catalog.pg_current_wal_flush_lsn()) - '0/0'
FROM (SELECT system_identifier || '/' || current_database() FROM pg_catalog.pg_control_system()
      UNION ALL SELECT 'slot ' || slot_name FROM pg_catalog.pg_replication_slots
      WHERE database = current_database()) AS names (name),
  (SELECT CASE WHEN pg_catalog.pg_is_in_recovery() THEN pg_catalog.pg_last_wal_replay_lsn() END
   AS replayed) AS standby)";

// A standby that has never streamed is fed from an archive.
constexpr std::string_view kUpstreams = R"(
SELECT system_identifier || '/' || current_database(), pg_catalog.pg_last_wal_replay_lsn() - '0/0',
  CASE WHEN pg_catalog.pg_is_wal_replay_paused() THEN 'the standby''s replay is paused'
    WHEN pg_catalog.pg_last_wal_receive_lsn() IS NOT NULL
      AND NOT EXISTS (SELECT FROM pg_catalog.pg_stat_wal_receiver)
    THEN 'the standby is not connected to its primary' END,
  (1000 * extract(epoch FROM now() - pg_catalog.pg_last_xact_replay_timestamp()))::bigint, true
FROM pg_catalog.pg_control_system() WHERE pg_catalog.pg_is_in_recovery()
UNION ALL
SELECT 'slot ' || s.subslotname, max(w.latest_end_lsn - '0/0'),
  CASE WHEN NOT s.subenabled THEN format('the subscription %I is disabled', s.subname)
    WHEN count(w.pid) = 0
    THEN format('the subscription %I has no worker; the target''s log says why', s.subname) END,
  (1000 * extract(epoch FROM now() - max(w.last_msg_send_time)))::bigint, false
FROM pg_catalog.pg_subscription s JOIN pg_catalog.pg_stat_subscription w ON w.subname = s.subname
WHERE s.subdbid = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())
  AND w.relid IS NULL AND NOT pg_catalog.pg_is_in_recovery()
  AND (SELECT bool_and(srsubstate = 'r') FROM pg_catalog.pg_subscription_rel
       WHERE srsubid = w.subid AND (srrelid = pg_catalog.to_regclass({0}) OR srrelid IN
         (SELECT relid FROM pg_catalog.pg_partition_tree(pg_catalog.to_regclass({0})))))
GROUP BY s.subname, s.subslotname, s.subenabled)";

// Some hosted servers forbid or lack these functions. The answer is then empty.
Result ask(Client& client, const std::string& sql) {
  std::vector<Result> results = client.try_begin_transaction(sql + "; ROLLBACK");
  if (!results.back().failed()) {
    return std::move(results.front());
  }
  client.execute("ROLLBACK");
  return {};
}

// At the start of a page, the place for the next record is past the page's header, where no
// record has ended.
uint64_t before_page_header(uint64_t position) {
  constexpr uint64_t kPageSize = 8192;
  const uint64_t offset = position % kPageSize;
  return offset == 24 || offset == 40 ? position - offset : position;
}

}  // namespace

LogEnd read_log_end(Client& client) {
  const Result result = ask(client, kLogEnd);
  LogEnd end;
  for (int row = 0; row < result.rows(); ++row) {
    end.names.push_back(result.text(row, 0));
    end.written = before_page_header(static_cast<uint64_t>(result.integer(row, 1)));
    end.sendable = static_cast<uint64_t>(result.integer(row, 2));
  }
  return end;
}

std::vector<Upstream> read_upstreams(Client& client, const TableName& table) {
  const Result result =
      ask(client, fmt::format(kUpstreams, quote_text(dialect().table_name(table))));
  std::vector<Upstream> upstreams;
  for (int row = 0; row < result.rows(); ++row) {
    upstreams.push_back({.log = result.text(row, 0),
                         .applied = static_cast<uint64_t>(result.integer(row, 1)),
                         .stopped = result.text(row, 2),
                         .behind = std::chrono::milliseconds(result.integer(row, 3)),
                         .is_only_writer = result.boolean(row, 4)});
  }
  return upstreams;
}

}  // namespace lockstep::postgres
