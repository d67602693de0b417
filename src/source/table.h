#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <map>
#include "base/verdict.h"
#include "value/type.h"

namespace lockstep::inline source {

struct TableName {
  std::string schema;  // Empty on an engine that has none.
  std::string name;

  bool operator==(const TableName&) const = default;
};

// The store and the migration history, which no comparison covers.
bool is_own_table(const std::string& name);

struct Table;

// A user's SQL, which stands in place of a column or adds one.
struct Expression {
  std::string column;
  std::string sql;
  bool is_optional = false;  // It is only for a table that has the column.
};

// What one side of a comparison reads: a table or view, or else a query.
struct Relation {
  TableName name;
  std::string query;
  std::string filter;                            // A condition in the engine's SQL.
  std::map<std::string, std::string> variables;  // The texts that ${NAME} stands for in those two.
  std::vector<Expression> expressions;

  std::vector<Expression> expressions_for(const Table& table) const;
};

// When a column is compared. Those that are only the names of folders may be left out.
enum class Need {
  always,
  if_faced,          // If the other side has such a column.
  if_faced_by_data,  // And if that one has not this need too.
};

struct Column {
  std::string name;
  ColumnType type;
  bool nullable = true;
  bool has_default = false;
  bool generated = false;  // The engine computes it, and it cannot be written.

  // The engine's `=` may hold between different strings, by case, accents or padding.
  bool loose_equality = false;

  // It can hold only some texts: the labels of an enum, or the characters of a small set.
  bool limited_text = false;
  // Of a text file: where it faces bytes, its cells are their hex.
  bool may_be_hex = false;
  Need need = Need::always;
  // The name of its character set, if it can hold bytes that are no character. See stray_bytes.h.
  std::string stray_charset;
  // The engine's own number for the way that it reads this column.
  uint32_t wire_type = 0;

  // Why its values would not arrive as they are stored, and what mends that. It is never compared.
  std::string withheld;

  // SQL that stands in place of the name, for a column that Lockstep or the user derives.
  std::string expression;
};

struct Index {
  std::vector<std::string> columns;  // Those that it can search by, in order.
  bool primary = false;
  bool unique = false;  // Declared unique over `columns`, for every row.

  // The engine guarantees that uniqueness for all rows that a scan returns, NULLs aside.
  bool enforced = false;
};

// The name of the type of a column that is read from the names of folders.
inline constexpr const char* kPartitionType = "partition";

// The notice that a text file's column holds values such as 1,5 or 03/04/2024.
inline constexpr const char* kLocalSpelling = "LOCAL_SPELLING";

struct Table {
  Relation relation;
  std::vector<Column> columns;
  std::vector<Index> indexes;

  // Whether every read between begin_snapshot and end_snapshot sees the same rows.
  bool has_snapshot = true;

  // Its columns have only the names of a header, and are read as whatever types they are given.
  bool is_untyped = false;
  bool hides_values = false;  // Messages about it must quote no cell.

  uint64_t estimated_rows = 0;
  // The server, database and schema, on an engine whose location may leave them to the environment.
  std::string address;
  std::vector<Notice> notices;

  const Column* find(const std::string& name) const {
    for (const Column& column : columns) {
      if (column.name == name) {
        return &column;
      }
    }
    return nullptr;
  }

  // The same, but failing that in any letter case.
  const Column* find_loosely(const std::string& name) const;
};

struct CatalogEntry {
  TableName name;

  // A view or a partition: it can be named, but other tables already hold its rows.
  bool derived = false;
  // A partition or a shadow table, whose rows are compared with those of the table that owns it.
  bool is_part = false;

  uint64_t estimated_rows = 0;
};

struct Catalog {
  std::string default_schema;
  std::vector<CatalogEntry> tables;
  std::vector<Notice> notices;  // Such as that the list may be incomplete.

  // The user named a file, so its one table answers to any name.
  bool is_one_file = false;
};

// One read of a table's rows, which the table's filter always limits.
struct Select {
  const Table* table = nullptr;
  std::vector<const Column*> columns;
  std::vector<std::string> conditions;  // All must hold.
  std::string group;                    // What follows GROUP BY.
  std::vector<std::string> order;
  std::optional<uint64_t> limit;
};

}  // namespace lockstep::inline source
