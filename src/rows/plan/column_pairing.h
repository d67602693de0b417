#pragma once

#include <string>
#include <vector>

#include "rows/options.h"
#include "rows/plan/names.h"
#include "source/table.h"

namespace lockstep::inline rows {

// One source column, with its partner and what is declared for it.
struct ColumnPair {
  Both<const Column*> columns{};  // The target's is null where there is none.
  FieldOptions field;
  bool selected = true;  // False if a list of columns leaves it out.

  const std::string& name() const { return columns[source_side]->name; }
  bool is_paired() const { return columns[target_side] != nullptr; }
};

// Pairs the columns of two tables, which must outlive it. Throws UNKNOWN_COLUMN for a name in the
// options that fits no column.
class ColumnPairing {
 public:
  ColumnPairing(const Both<Table>& tables, const CompareOptions& options);

  // In the source's order.
  const std::vector<ColumnPair>& pairs() const { return pairs_; }

  // The pair of the source column that the user's `name` means.
  const ColumnPair& named(const std::string& name) const;

  // Null if the column of this exact name has no partner.
  const ColumnPair* of(Side side, const std::string& name) const;

  // Those that have no partner and are not excluded.
  const std::vector<const Column*>& only_in_target() const { return only_in_target_; }

  // The optional fields that fit no column.
  const std::vector<std::string>& unused_fields() const { return unused_fields_; }

 private:
  void apply_fields(const CompareOptions& options, std::vector<bool>& target_is_excluded);
  void pair_with(const Both<Table>& tables, const std::vector<bool>& target_is_excluded);
  Error unknown(Side side, const std::string& name) const;

  Both<NameIndex> names_;
  std::vector<ColumnPair> pairs_;
  std::vector<const Column*> only_in_target_;
  std::vector<std::string> unused_fields_;
};

// The key: the declared one, else a primary key, else a unique index, of either side. Empty if
// there is none. `reason` says where it came from.
struct KeyChoice {
  std::vector<const ColumnPair*> columns;
  std::string reason;
};

KeyChoice choose_key(const Both<Table>& tables, const ColumnPairing& pairing,
                     const std::vector<std::string>& declared);

}  // namespace lockstep::inline rows
