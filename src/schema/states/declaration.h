#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::schema {

class Engine;

struct SqlFile {
  std::string name;  // What error messages call it.
  std::string text;  // Valid UTF-8.
};

// A constant `default=` of a model's column. The names are unquoted.
struct PythonDefault {
  std::string schema;
  std::string table;
  std::string column;
  std::string literal;  // As SQL.
};

enum class PythonDefaults { accept, enforce, ignore };

// A schema as its author wrote it.
struct Declaration {
  std::vector<SqlFile> files;  // In the order to run them; one for each statement of models.
  bool from_models = false;
  std::vector<PythonDefault> python_defaults;
  bool python_defaults_are_optional = true;
};

// A .sql file, or those under a folder in the order of their paths, with numbers by value.
// Rollbacks (down.sql, *.down.sql) and hidden files are left out.
Declaration read_sql_files(const std::string& path);

struct ModelOptions {
  std::string python;  // Empty for the active environment's.
  PythonDefaults defaults = PythonDefaults::accept;
};

// Imports `source`, which is FILE.py, MODULE, or either with ":ATTRIBUTE", in the user's Python.
Declaration export_models(const std::string& source, const Engine& engine,
                          const ModelOptions& options, const std::stop_token& stop);

}  // namespace lockstep::schema
