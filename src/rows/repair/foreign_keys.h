#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rows/repair/table_repair.h"

// What foreign keys mean for the rows of a repair. All of it is foresight: a guard in the statement
// or the key itself has the last word.
namespace lockstep::inline rows {

// The places of a repair's tables by their names. Several mappings may have one target.
class TableIndex {
 public:
  explicit TableIndex(std::span<const TableRepair> tables);

  std::vector<size_t> places_of(const TableName& name) const;

 private:
  std::multimap<std::pair<std::string, std::string>, size_t> places_;
};

// What one side's row holds in these columns, as a text to pair parents and children by. Nothing if
// the side has no row, or a value is NULL.
std::optional<std::string> linking_values(const RowRepair& row, Side side,
                                          const std::vector<size_t>& columns);

// Whether the row's statement gives any of these columns a value.
bool writes_any(const RowRepair& row, const std::vector<size_t>& columns);

// Withholds each delete or update whose children would stay, and then each write that needs a
// parent which is withheld.
void withhold_for_foreign_keys(std::span<TableRepair> tables);

// Why a row is withheld while `child` refers to it.
std::string still_referred_to(const TableName& child);

}  // namespace lockstep::inline rows
