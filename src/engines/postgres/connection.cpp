#include "engines/postgres/connection.h"

#include "engines/postgres/catalog.h"
#include "engines/postgres/client.h"
#include "engines/postgres/dialect.h"
#include "engines/postgres/pushdown.h"
#include "engines/postgres/reading.h"
#include "engines/postgres/repair.h"
#include "engines/postgres/replication.h"
#include "engines/postgres/sequences.h"

namespace lockstep::postgres {
namespace {

// The snapshot sees pg_class as it was, and pg_relation_filenode as it is now.
constexpr const char* kRewrittenTables = R"(
SELECT l.relation::regclass FROM pg_catalog.pg_locks l
LEFT JOIN pg_catalog.pg_class c ON c.oid = l.relation
WHERE l.pid = pg_catalog.pg_backend_pid() AND l.locktype = 'relation' AND (c.oid IS NULL
  OR c.relkind IN ('r', 'm') AND c.relfilenode NOT IN (0, pg_catalog.pg_relation_filenode(c.oid))))";

// Planning a statement locks all that it reads, through views, partitions and inheritance.
constexpr std::string_view kReachesForeignTable = R"(
SELECT FROM {} LIMIT 0;
SELECT FROM pg_catalog.pg_locks l JOIN pg_catalog.pg_foreign_table f ON f.ftrelid = l.relation
WHERE l.pid = pg_catalog.pg_backend_pid() AND l.locktype = 'relation')";

// From version 14 a range of row addresses is read without the rest of the table.
constexpr int kFirstWithRangeScans = 140000;

constexpr const char* kSplittableBlocks = R"(
SELECT pg_catalog.pg_relation_size(oid) / pg_catalog.current_setting('block_size')::int
FROM pg_catalog.pg_class WHERE oid = $1::regclass AND relkind = 'r' AND NOT relhassubclass
  AND relam = (SELECT oid FROM pg_catalog.pg_am WHERE amname = 'heap'))";

// The last range has no end.
std::string block_range(int64_t blocks, size_t part, size_t count) {
  const auto start_of = [&](size_t index) {
    return fmt::format("'({},0)'", blocks * index / count);
  };
  return "ctid >= " + start_of(part) +
         (part + 1 < count ? " AND ctid < " + start_of(part + 1) : "");
}

class PostgresConnection : public Connection {
 public:
  PostgresConnection(const Location& location, const SessionOptions& options)
      : location_(location),
        options_(options),
        client_(location, options, Access::read_only),
        catalog_(client_) {}

  const Dialect& dialect() const override { return postgres::dialect(); }
  const Pushdown* pushdown() const override { return &postgres::pushdown(); }

  std::string identity() override { return client_.identity(); }
  bool is_pooled() const override { return client_.is_pooled(); }

  Catalog catalog(const std::string& schema) override { return catalog_.list(schema); }

  Table begin_snapshot(const Relation& relation) override {
    Table table = lock_and_describe(relation);
    if (table.has_snapshot && reads_other_tables_) {
      const std::string sql = fmt::format(kReachesForeignTable, dialect().from_item(relation));
      table.has_snapshot = client_.execute(sql).back().rows() == 0;
    }
    table.address = client_.address() + '/' + relation.name.schema;
    return table;
  }

  void read(const Select& select, const RowHandler& handler) override {
    read_rows(client_, select, handler);
  }

  // Without the savepoint, an error would end the snapshot.
  void read_summary(const Select& select, const RowHandler& handler) override {
    client_.execute("SAVEPOINT summary");
    in_savepoint_ = true;
    client_.allow_silence(time_to_hash(*select.table));
    try {
      read(select, handler);
    } catch (const Error& error) {
      if (error.error_class() == ErrorClass::config) {
        client_.allow_silence({});
        client_.execute("ROLLBACK TO summary");
      }
      throw;
    }
    client_.allow_silence({});
  }

  // A pool may have no more connections, and those that it has are the application's.
  std::vector<ScanPart> split(const Table& table, size_t count) override {
    if (!all_locked_first_ || in_savepoint_ || client_.is_pooled() ||
        client_.server_version() < kFirstWithRangeScans) {
      return {};
    }
    const std::string name = dialect().table_name(table.relation.name);
    const Result blocks = client_.query(kSplittableBlocks, {name});
    if (blocks.rows() == 0) {
      return {};
    }
    const std::string snapshot = client_.query("SELECT pg_catalog.pg_export_snapshot()").text(0, 0);
    std::vector<ScanPart> parts;
    try {
      for (size_t part = 0; part < count; ++part) {
        parts.push_back({block_range(blocks.integer(0, 0), part, count),
                         part == 0 ? nullptr : join_snapshot(snapshot, name)});
      }
    } catch (const Error& error) {
      options_.log(fmt::format("-- reading in one part, after: {}", error.what()));
      parts.clear();
    }
    return parts;
  }

  void end_snapshot() override {
    if (!all_locked_first_) {
      if (const Result rewritten = client_.query(kRewrittenTables); rewritten.rows() > 0) {
        throw make_error("DATA_CHANGED", "{} was rewritten after the snapshot began; run again",
                         rewritten.view(0, 0));
      }
    }
    client_.execute("ROLLBACK");
  }

  void check_syntax(const std::string& sql) override { client_.describe(sql); }

  std::vector<Notice> cutover_notices(const Table& table) override {
    return lagging_sequences(client_, table);
  }

  RepairTarget repair_target(const Table& table) override {
    return describe_repair(client_, table);
  }

  LogEnd log_end() override { return read_log_end(client_); }
  std::vector<Upstream> upstreams(const TableName& table) override {
    return read_upstreams(client_, table);
  }

  void set_stop(std::stop_token stop) override { client_.set_stop(std::move(stop)); }

 private:
  // A table that is rewritten after the snapshot began reads as empty. LOCK takes no snapshot, so
  // it shuts that out. What it cannot reach is checked by end_snapshot.
  Table lock_and_describe(const Relation& relation) {
    all_locked_first_ = false;
    in_savepoint_ = false;
    reads_other_tables_ = true;
    if (!relation.query.empty()) {
      client_.begin_transaction();
      return catalog_.describe_query(relation);
    }
    const std::string describe = catalog_.describing_statements(relation.name);
    const std::vector<Result> results = client_.try_begin_transaction(fmt::format(
        "LOCK TABLE {} IN ACCESS SHARE MODE; {}", dialect().table_name(relation.name), describe));
    if (!results.back().failed()) {
      const Result& facts = results.end()[-3];
      const bool is_view = facts.view(0, 0) == "v";
      all_locked_first_ = relation.filter.empty() && !is_view;
      reads_other_tables_ = is_view || facts.boolean(0, 1);
      return catalog_.describe(relation, results);
    }
    // LOCK refuses materialized views, foreign tables and users with only column privileges.
    if (results.back().sqlstate() != "42809" && results.back().sqlstate() != "42501") {
      throw results.back().error();
    }
    return catalog_.describe(relation, client_.begin_transaction(describe));
  }

  // Without NOWAIT it could queue behind a writer that waits for this session, for ever.
  std::unique_ptr<Connection> join_snapshot(const std::string& snapshot, const std::string& table) {
    auto other = std::make_unique<PostgresConnection>(location_, options_);
    if (other->identity() != identity()) {
      throw make_error("CONNECTION_FAILED", "the location led to another server");
    }
    other->client_.begin_transaction(
        fmt::format("SET TRANSACTION SNAPSHOT {}; LOCK TABLE {} IN ACCESS SHARE MODE NOWAIT",
                    quote_text(snapshot), table));
    return other;
  }

  Location location_;
  SessionOptions options_;
  Client client_;
  CatalogReader catalog_;
  bool all_locked_first_ = false;
  bool reads_other_tables_ = false;
  bool in_savepoint_ = false;  // From which no snapshot can be exported.
};

}  // namespace

std::unique_ptr<RowSource> open_connection(const Location& location,
                                           const SessionOptions& options) {
  return std::make_unique<PostgresConnection>(location, options);
}

}  // namespace lockstep::postgres
