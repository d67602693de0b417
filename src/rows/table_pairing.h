#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engines/table.h"
#include "rows/names.h"
#include "rows/side.h"

namespace lockstep {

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

  Error unknown(const std::string& name) const;

 private:
  std::vector<std::string> labels(bool always_qualified) const;

  Catalog catalog_;
  Side side_;
  NameIndex labels_;
  NameIndex qualified_;
};

struct TablePairs {
  // In the order of the source's labels. The target is null where the table has no partner.
  std::vector<Both<const CatalogEntry*>> pairs;
  std::vector<Notice> notices;
};

// Pairs all tables but Lockstep's own and those whose label or bare name matches an exclusion.
TablePairs pair_all_tables(const TableDirectory& source, const TableDirectory& target,
                           const std::vector<std::string>& excluded_globs);

}  // namespace lockstep
