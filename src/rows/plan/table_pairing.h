#pragma once

#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "rows/plan/names.h"
#include "rows/side.h"
#include "source/table.h"

namespace lockstep::inline rows {

// "schema.table".
std::string full_name(const TableName& name);

// One side's tables, by the names that users give them: bare in the default schema, and
// "schema.table" elsewhere.
class TableDirectory {
 public:
  TableDirectory(Catalog catalog, Side side);

  const Catalog& catalog() const { return catalog_; }
  std::string label(const TableName& name) const;

  // Parts of the name may be in double quotes. Null if there is none.
  const CatalogEntry* find(const std::string& name) const;

  // The table of that name, or else those of a list of names and globs with commas between them. A
  // glob takes views and partitions only if it matches no table. None unless each item has one.
  std::vector<const CatalogEntry*> find_all(const std::string& names) const;

  Error unknown(const std::string& name) const;

 private:
  std::vector<std::string> labels(bool always_qualified) const;

  Catalog catalog_;
  Side side_;
  NameIndex labels_;
  NameIndex qualified_;
};

// The tables that are left out on purpose: those whose label, bare name or full name matches a
// glob.
class TableExclusions {
 public:
  explicit TableExclusions(const std::vector<std::string>& globs);

  bool has(const TableDirectory& directory, const TableName& name) const;

  // The glob that matches only `name`.
  static std::string glob_for(const std::string& name);

 private:
  // A mapping file may list thousands of plain names.
  std::unordered_set<std::string> names_;
  std::vector<std::string> patterns_;
};

// The labels of what holds rows to compare, in order. Partitions, which are compared with their
// tables, and Lockstep's own tables are not among them.
struct TableListing {
  std::vector<std::string> tables;
  std::vector<std::string> views;
};

TableListing list_tables(const TableDirectory& directory, const TableExclusions& excluded);

// "'a', 'b' and 3 more".
std::string list_of_names(const std::vector<std::string>& names);

struct TablePairs {
  // In the order of the source's labels. The target is null where the table has no partner.
  std::vector<Both<const CatalogEntry*>> pairs;
  std::vector<Notice> notices;
};

// Pairs all tables but Lockstep's own and the excluded ones, and says what else it leaves out.
TablePairs pair_all_tables(const TableDirectory& source, const TableDirectory& target,
                           const TableExclusions& excluded);

}  // namespace lockstep::inline rows
