#include "engines/trino/connection.h"

#include <algorithm>

#include "base/text.h"
#include "engines/trino/client.h"
#include "engines/trino/dialect.h"
#include "engines/trino/pushdown.h"

namespace lockstep::trino {
namespace {

constexpr const char* kUnsupportedTypes = "SHOW SESSION LIKE '%.unsupported_type_handling'";
constexpr const char* kShowAsText = "CONVERT_TO_VARCHAR";

class TrinoConnection : public Connection {
 public:
  TrinoConnection(const Location& location, const SessionOptions& options)
      : client_(location, options, Access::read_only) {
    show_hidden_columns();
  }

  const Dialect& dialect() const override { return trino::dialect(); }
  const Pushdown* pushdown() const override { return &trino::pushdown(); }

  std::string identity() override {
    return join({client_.origin(), client_.catalog(), client_.schema()}, "\n");
  }

  Catalog catalog(const std::string& schema) override {
    Catalog catalog{.default_schema = schema.empty() ? client_.schema() : to_lower(schema)};
    const std::string& chosen = catalog.default_schema;
    for (const Client::TextRow& row : client_.query(
             "SELECT table_schema, table_name, table_type FROM information_schema.tables WHERE " +
             (chosen.empty() ? "table_schema <> 'information_schema'"
                             : "table_schema = " + quote_text(chosen)))) {
      catalog.tables.push_back({.name = {row.at(0), row.at(1)}, .derived = row.at(2) == "VIEW"});
    }
    if (catalog.tables.empty() && !chosen.empty()) {
      client_.query("SHOW TABLES FROM " + dialect().quote_name(chosen));  // Refuses a wrong name.
    }
    return catalog;
  }

  // Trino tells of no key and no collation, and whether there is a snapshot is up to the connector.
  Table begin_snapshot(const Relation& relation) override {
    Table table{.relation = relation, .has_snapshot = false, .notices = notices_};
    for (const auto& [name, type] :
         client_.read("SELECT * FROM " + dialect().from_item(relation) + " LIMIT 0", [](Row) {})
             .columns) {
      table.columns.push_back(
          {.name = name, .type = type.described(), .loose_equality = type.kind == Kind::text});
      types_[type.name] = type;
    }
    return table;
  }

  void read(const Select& select, const RowHandler& handler) override {
    std::vector<Column> items;
    items.reserve(select.columns.size());
    Select zoned = select;
    for (const Column*& column : zoned.columns) {
      if (const auto type = types_.find(column->type.name); type != types_.end()) {
        if (!type->second.is_readable()) {
          throw make_error("UNREADABLE_COLUMN",
                           "'{}' has a map whose keys are containers, and Trino sends different "
                           "ones alike; exclude the column, or select its map_entries in a query",
                           column->name);
        }
        items.emplace_back(*column).expression = type->second.exact(dialect().reference(*column));
        column = &items.back();
      }
    }
    const auto checked = [&](Row row) {
      if (row.size() != select.columns.size()) {
        throw make_error("PROTOCOL_ERROR", "the answer has other columns than were asked for");
      }
      handler(row);
    };
    if (client_.read(dialect().render(zoned), checked).columns.empty()) {
      throw make_error("PROTOCOL_ERROR", "the query ended without a result");
    }
  }

  void end_snapshot() override {}

  void check_syntax(const std::string& sql) override {
    client_.query("EXPLAIN (TYPE VALIDATE) " + sql);
  }

  void set_stop(std::stop_token stop) override { client_.set_stop(std::move(stop)); }

 private:
  // A connector for another database leaves out each column whose type Trino lacks, such as
  // PostgreSQL's plain numeric, unless it is told to show them as text.
  void show_hidden_columns() {
    std::vector<std::string> names;
    for (const Client::TextRow& row : client_.query(kUnsupportedTypes)) {
      if (!row.at(0).empty() && row.at(1) != kShowAsText) {
        client_.set_property(names.emplace_back(row[0]), kShowAsText);
      }
    }
    if (names.empty()) {
      return;
    }
    try {
      for (const Client::TextRow& row : client_.query(kUnsupportedTypes)) {
        if (std::ranges::find(names, row.at(0)) != names.end()) {
          confirm_pin({row[0], kShowAsText}, row.at(1));
        }
      }
    } catch (const Error& error) {
      if (error.code() != "ACCESS_DENIED") {
        throw;
      }
      std::ranges::for_each(names, [&](const std::string& name) { client_.clear_property(name); });
      notices_.push_back({"COLUMNS_MAY_BE_HIDDEN",
                          "the user may not set unsupported_type_handling, so a catalog may hide "
                          "columns whose types Trino lacks; allow that session property"});
    }
  }

  Client client_;
  std::vector<Notice> notices_;
  std::map<std::string, Type> types_;  // Those of the open table, by name.
};

}  // namespace

std::unique_ptr<RowSource> open_connection(const Location& location,
                                           const SessionOptions& options) {
  return std::make_unique<TrinoConnection>(location, options);
}

}  // namespace lockstep::trino
