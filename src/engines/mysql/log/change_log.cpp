#include "engines/mysql/log/change_log.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/utf8.h"
#include "engines/mysql/log/binlog_stream.h"
#include "engines/mysql/log/event_reader.h"
#include "engines/mysql/log/table_layout.h"
#include "engines/mysql/schema/catalog.h"

namespace lockstep::mysql {
namespace {

enum ChangeEvent : uint8_t {
  statement = 2,
  load_data = 18,
  table_map = 19,
  first_insert = 23,  // An update and a delete follow each insert.
  incident = 26,
  second_insert = 30,
  partial_update = 39,
  compressed_transaction = 40,
  compressed_statement = 165,
  first_compressed_rows = 166,
  last_compressed_rows = 171,
};

enum class RowWrite { insert, update, remove, unreadable };

struct LoggedStatement {
  std::string_view database;  // The session's.
  Tokens tokens;
};

LoggedStatement statement_in(std::string_view body) {
  EventReader event(body);
  event.take(8);  // A thread and a duration.
  const uint64_t database_size = event.little(1);
  event.take(2);
  event.take(event.little(2));  // Settings.
  const std::string_view database = event.take(database_size + 1).substr(0, database_size);
  return {database, schema::mysql::tokenize(event.rest())};
}

// The rows of an XA transaction are logged when it is prepared, before they can be seen.
bool leaves_rows_alone(Span tokens) {
  const schema::ddl::Cursor cursor(tokens);
  return tokens.empty() || (cursor.sees("XA") && !cursor.sees("XA COMMIT")) ||
         tokens[0].is_any({"BEGIN", "COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE", "ANALYZE",
                           "OPTIMIZE", "FLUSH", "GRANT", "REVOKE"});
}

// The statement is in its session's character set, so only a plain name can be ruled out.
bool may_mention(Span tokens, const std::string& name) {
  return count_code_points(name) != name.size() ||
         std::ranges::any_of(
             tokens, [&](const Token& token) { return equal_ignoring_case(token.value(), name); });
}

bool may_define(const LoggedStatement& logged, const TableName& table) {
  const Span start = Span(logged.tokens).first(std::min<size_t>(logged.tokens.size(), 4));
  const bool is_of_database = std::ranges::any_of(
      start, [](const Token& token) { return token.is_any({"DATABASE", "SCHEMA"}); });
  return (equal_ignoring_case(logged.database, table.schema) ||
          may_mention(logged.tokens, table.schema)) &&
         (is_of_database || may_mention(logged.tokens, table.name));
}

bool changes_referenced(const Cascade& cascade, RowImage before, RowImage after) {
  return cascade.referenced.empty() || std::ranges::any_of(cascade.referenced, [&](size_t place) {
           return place >= after.size() ||
                  (after[place].is_present && after[place] != before[place]);
         });
}

// An update's second image may leave out the columns that it did not change.
std::string key_in(RowImage image, RowImage earlier, const TableMap& map,
                   const std::vector<KeyColumn>& key) {
  std::string packed;
  for (const KeyColumn& column : key) {
    const size_t place = column.position;
    const std::string part =
        place >= image.size()
            ? ""
            : pack_logged_cell(image[place].is_present ? image[place] : earlier[place],
                               map.types[place], column);
    if (part.empty()) {
      return "";
    }
    packed += part;
  }
  return packed;
}

class BinaryLog : public ChangeLog {
 public:
  BinaryLog(const Location& location, const SessionOptions& options,
            std::vector<LoggedTable> tables)
      : tables_(std::move(tables)),
        catalog_(location, options, Access::read_only),
        stream_(catalog_, location, options) {
    for (size_t table = 0; table < tables_.size(); ++table) {
      coverage_.push_back(layouts_.emplace_back(layout_of(table)).coverage);
    }
  }

  const std::vector<LogCoverage>& coverage() const override { return coverage_; }

  // Keys that are read by a layout that is out of date are of no account: their table is compared
  // in full, in snapshots that are later than all of them.
  void catch_up(const Handler& handler) override {
    stream_.catch_up([&](uint8_t type, std::string_view body) { take_event(type, body, handler); });
    for (const size_t table : std::exchange(redefined_, {})) {
      layouts_[table] = layout_of(table);
      if (layouts_[table].coverage != coverage_[table]) {
        throw coverage_changed_error();
      }
      handler(table, "");
    }
  }

 private:
  TableLayout layout_of(size_t table) {
    const std::string& database = tables_[table].name.schema;
    if (stream_.leaves_out(database)) {
      return {.coverage = {LogCoverage::Kind::none,
                           "binlog_do_db or binlog_ignore_db leaves out " + database}};
    }
    TableLayout layout = read_layout(catalog_, tables_[table]);
    layout.coverage.gap = layout.coverage.gap.empty() ? stream_.gap() : layout.coverage.gap;
    if (stream_.leaves_out_replication()) {
      layout.coverage = {LogCoverage::Kind::none,
                         "the server is a replica, and needs the option log_slave_updates to log "
                         "what it applies"};
    }
    return layout;
  }

  void take_event(uint8_t type, std::string_view body, const Handler& handler) {
    const auto is_rows = [&](uint8_t insert) { return type >= insert && type <= insert + 2; };
    if (type == table_map) {
      TableMap map = read_table_map(body);
      maps_[map.id] = std::move(map);
    } else if (is_rows(first_insert) || is_rows(second_insert)) {
      const bool is_second = type >= second_insert;
      take_rows(static_cast<RowWrite>(type - (is_second ? second_insert : first_insert)), is_second,
                body, handler);
    } else if (type == partial_update ||
               (type >= first_compressed_rows && type <= last_compressed_rows)) {
      take_rows(RowWrite::unreadable, false, body, handler);
    } else if (type == statement) {
      take_statement(statement_in(body));
    } else if (type == load_data || type == incident || type == compressed_transaction ||
               type == compressed_statement) {
      redefine_if([](const TableName&) { return true; });
    }
  }

  // A session may log its writes as statements, whose triggers can reach any table.
  void take_statement(const LoggedStatement& logged) {
    const Tokens& tokens = logged.tokens;
    if (!leaves_rows_alone(tokens)) {
      const bool defines = tokens[0].is_any({"CREATE", "ALTER", "DROP", "RENAME", "TRUNCATE"});
      redefine_if([&](const TableName& name) { return !defines || may_define(logged, name); });
    }
  }

  void redefine_if(const std::function<bool(const TableName&)>& is_meant) {
    for (size_t table = 0; table < tables_.size(); ++table) {
      if (is_meant(tables_[table].name) ||
          std::ranges::any_of(layouts_[table].cascades, is_meant, &Cascade::parent)) {
        redefined_.insert(table);
      }
    }
  }

  void take_rows(RowWrite write, bool has_extra_data, std::string_view body,
                 const Handler& handler) {
    constexpr uint8_t kEndsStatement = 1;
    const auto found = maps_.find(table_id_of(body));
    if (found != maps_.end()) {
      const TableMap& map = found->second;
      for (size_t table = 0; table < tables_.size(); ++table) {
        pass_on(table, map.types.empty() ? RowWrite::unreadable : write,
                {has_extra_data, write == RowWrite::update}, map, body, handler);
      }
    }
    if ((EventReader(body).take(7).back() & kEndsStatement) != 0) {
      maps_.clear();
    }
  }

  void pass_on(size_t table, RowWrite write, RowsFormat format, const TableMap& map,
               std::string_view body, const Handler& handler) const {
    const TableLayout& layout = layouts_[table];
    if (map.name == tables_[table].name && write == RowWrite::unreadable) {
      handler(table, "");
    } else if (map.name == tables_[table].name) {
      for_each_row(body, format, map, [&](RowImage first, RowImage second) {
        handler(table, key_in(first, first, map, layout.key));
        if (write == RowWrite::update) {
          handler(table, key_in(second, first, map, layout.key));
        }
      });
    }
    for (const Cascade& cascade : layout.cascades) {
      if (cascade.parent == map.name && sets_off(cascade, write, format, map, body)) {
        handler(table, "");
      }
    }
  }

  // REPLACE of a parent is logged as a delete and an insert, never as an update.
  static bool sets_off(const Cascade& cascade, RowWrite write, RowsFormat format,
                       const TableMap& map, std::string_view body) {
    bool acts = write == RowWrite::unreadable || (write == RowWrite::remove && cascade.on_delete);
    if (write == RowWrite::update && cascade.on_update) {
      for_each_row(body, format, map, [&](RowImage before, RowImage after) {
        acts = acts || changes_referenced(cascade, before, after);
      });
    }
    return acts;
  }

  std::vector<LoggedTable> tables_;
  Client catalog_;
  BinlogStream stream_;
  std::vector<TableLayout> layouts_;
  std::vector<LogCoverage> coverage_;
  std::map<uint64_t, TableMap> maps_;  // Of the statement that is being read.
  std::set<size_t> redefined_;         // In this round.
};

}  // namespace

std::unique_ptr<ChangeLog> open_log(const Location& location, const SessionOptions& options,
                                    std::vector<LoggedTable> tables) {
  return std::make_unique<BinaryLog>(location, options, std::move(tables));
}

}  // namespace lockstep::mysql
