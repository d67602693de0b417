#pragma once

#include "sql/dialect.h"

namespace lockstep::duckdb {

// Column::wire_type, for a type that DuckDB would hand over in a form of its own, or cut.
inline constexpr uint32_t kAsText = 1;

std::string quote_text(std::string_view text);

class DuckdbDialect : public Dialect {
 public:
  // A database is named after its file, and may have a schema of that name too.
  explicit DuckdbDialect(std::string database) : database_(std::move(database)) {}

  std::string literal(const Column& column, const Value& value) const override;
  bool accepts(const Column& column, const Value& value) const override;
  std::string exact_match(const Column& column,
                          const std::vector<std::string>& literals) const override;
  std::string is_any_of(const Column& column,
                        const std::vector<std::string>& literals) const override;
  std::string select_item(const Column& column) const override;
  bool nulls_first() const override { return false; }
  Column walk_column(const Column& column) const override;
  std::string table_name(const TableName& name) const override;

 private:
  std::string database_;
};

}  // namespace lockstep::duckdb
