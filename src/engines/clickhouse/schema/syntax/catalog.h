#pragma once

#include <optional>

#include "engines/clickhouse/schema/syntax/clauses.h"

namespace lockstep::schema::clickhouse {

// The start of CREATE, ALTER or DROP for a table, view or dictionary, up to its name.
struct Head {
  std::string verb;
  std::string_view kind;
  bool is_lenient = false;  // IF [NOT] EXISTS.
  bool replaces = false;
};
std::optional<Head> read_head(Cursor& in);

// The databases in which the statements of `source` create something, or that they USE.
Names databases_of(const Source& source);

// What a statement turned out to be.
struct Statement {
  enum class Effect { schema, rows, none };

  Effect effect = Effect::none;
  std::string verb;
  std::string relation;  // The one that it creates or alters, as shown.
  Settings settings;     // Of SET.
};

// One database, made by following statements as the server would, without one.
class Catalog {
 public:
  // Reads the whole statement, and edits out ON CLUSTER. Errors give the line and column.
  Statement apply(Cursor& in);

  // Starts a new file, as a new session.
  void reset_session() { dialect_ = {}; }

  const Relation* find(const std::string& shown) const;

  // Throws COLUMNS_UNKNOWN if only a server could tell the columns of a table.
  Snapshot take();

  Names passed_over;  // Kinds of objects that belong to the server, not to a database.
  std::vector<Unmodelled> unmodelled;

 private:
  Statement create(Cursor& in, const Head& head);
  Statement alter(Cursor& in, const Head& head);
  void drop(Cursor& in, const Head& head);
  void rename(Cursor& in, bool exchanges);
  Statement change_index(Cursor& in, bool creates);
  void change_policy(Cursor& in, bool creates);
  Statement apply_other(Cursor& in);
  void copy_structure(const std::string& like, Relation& table) const;
  Relation& existing(const Cursor& in, size_t at, const std::string& shown);

  std::map<std::string, Relation> relations_;
  Dialect dialect_;
};

// A row policy, which is listed but not planned.
Unmodelled row_policy(const std::string& name, const std::string& shown_table, bool is_restrictive,
                      const std::string& filter);

}  // namespace lockstep::schema::clickhouse
