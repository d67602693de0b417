#pragma once

#include <map>
#include <set>
#include <string>
#include "engines/postgres/client.h"

namespace lockstep::schema::postgres {

// The little of the catalog that lint needs after every statement, by keys that outlast a rename.

using lockstep::postgres::Client;
using Oids = std::set<std::string>;

struct ColumnEntry {
  std::string name;
  std::string type;
  bool not_null = false;
  bool fills_itself = false;
  bool is_generated = false;
};

// A constraint, or a unique index.
struct RuleEntry {
  std::string name;
  char type = 0;                     // As in pg_constraint; 'i' for an index.
  std::vector<std::string> columns;  // Their numbers.
};

struct RelationEntry {
  std::string name;      // As an object's.
  char kind = 0;         // As in pg_class.
  bool is_part = false;  // A partition, or the sequence of a column.
  std::string file;
  std::string tablespace;
  std::map<std::string, ColumnEntry> columns;      // By number.
  std::map<std::string, RuleEntry> rules;          // By definition.
  std::map<std::string, std::string> index_files;  // By oid.

  bool holds_rows() const { return kind == 'r' || kind == 'p'; }
};

using Relations = std::map<std::string, RelationEntry>;  // By oid.

// Of tables, views and sequences.
Oids all_relations(Client& client);
// Those that are gone are left out.
Relations read_relations(Client& client, const Oids& oids);

// Whether each index in the statement's plan is searched for whole unique keys, or under a LIMIT.
// It must be in a transaction.
bool only_looks_up_keys(Client& client, std::string_view sql);

// Those of the routines that it names, and that they name in turn.
std::vector<std::string> bodies_called_by(Client& client, std::string_view sql);

// The schemas, routines, types, labels and attributes that an application can name, as "KIND NAME"
// by key.
std::map<std::string, std::string> read_names(Client& client);

// What the present transaction has done so far.
struct Activity {
  std::map<std::string, std::set<std::string>> locks;  // Their modes, by relation.
  std::map<std::string, int64_t> scans;                // Of a whole table, by its oid.
  std::map<std::string, int64_t> index_scans;          // By the oid of the table.
  int64_t relations_made = 0;
};

Activity read_activity(Client& client);

}  // namespace lockstep::schema::postgres
