#pragma once

#include <string>
#include <string_view>

// Rewrites SQL that the server printed into what it prints after a rename. Where this falls short
// of the server, the object compares as changed and is made anew from the second state.
namespace lockstep::schema::postgres {

// `before` and `after` are the qualified names of a table, sequence or index. In a query, columns
// that the bare name qualifies follow too.
std::string with_relation_renamed(std::string_view sql, const std::string& before,
                                  const std::string& after, bool is_query);

// `type` is qualified, and the labels are SQL strings.
std::string with_label_renamed(std::string_view sql, const std::string& type,
                               const std::string& before, const std::string& after);

struct ColumnRename {
  std::string table;  // Qualified.
  std::string before;
  std::string after;
};

// `is_own` says that the SQL belongs to the column's table, so that bare names are its columns.
std::string with_column_renamed(std::string_view sql, const ColumnRename& rename, bool is_own);

// A view keeps the names of its own columns.
std::string query_with_column_renamed(std::string_view sql, const ColumnRename& rename);

}  // namespace lockstep::schema::postgres
