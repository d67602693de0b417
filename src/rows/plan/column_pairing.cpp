#include "rows/plan/column_pairing.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "base/text.h"

namespace lockstep::inline rows {
namespace {

NameIndex index_columns(const Table& table, Side side) {
  std::vector<std::string> names;
  for (const Column& column : table.columns) {
    names.push_back(column.name);
  }
  NameIndex index(std::move(names));
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (index.find(table.columns[i].name) != i) {
      throw make_error("DUPLICATE_COLUMN", "the {} has two columns named '{}'; give one an alias",
                       to_string(side), table.columns[i].name);
    }
  }
  return index;
}

KeyChoice declared_key(const ColumnPairing& pairing, const std::vector<std::string>& declared) {
  KeyChoice key{.reason = "it is declared"};
  std::unordered_set<const ColumnPair*> seen;
  for (const std::string& name : declared) {
    const ColumnPair& pair = pairing.named(name);
    if (pair.field.exclude) {
      refuse_excluded_key(pair.name());
    }
    if (!pair.is_paired()) {
      throw make_error("UNKNOWN_COLUMN",
                       "the target has no key column '{0}'; name its twin with --map {0}=NAME",
                       pair.name());
    }
    if (seen.insert(&pair).second) {
      key.columns.push_back(&pair);
    }
  }
  return key;
}

bool is_needed(const ColumnPair& pair) {
  const Need need = pair.columns[source_side]->need;
  return need == Need::always ||
         (pair.is_paired() && (need == Need::if_faced || pair.columns[target_side]->need != need));
}

// Lower is better. The names settle ties, so the catalog's order plays no part.
auto rank(const Index& index, const Table& table, Side side) {
  const bool nullable = std::ranges::any_of(
      index.columns, [&](const std::string& name) { return table.find(name)->nullable; });
  return std::tuple(!index.primary, index.primary && !index.enforced, !index.primary && nullable,
                    side, index.columns.size(), index.columns);
}

}  // namespace

ColumnPairing::ColumnPairing(const Both<Table>& tables, const CompareOptions& options)
    : names_{index_columns(tables[source_side], source_side),
             index_columns(tables[target_side], target_side)} {
  for (const Column& column : tables[source_side].columns) {
    pairs_.push_back({.columns = {&column, nullptr}, .selected = options.columns.empty()});
  }
  for (const std::string& name : options.columns) {
    pairs_[&named(name) - pairs_.data()].selected = true;
  }
  std::vector<bool> target_is_excluded(tables[target_side].columns.size(),
                                       !options.columns.empty());
  apply_fields(options, target_is_excluded);
  pair_with(tables, target_is_excluded);
}

void ColumnPairing::apply_fields(const CompareOptions& options,
                                 std::vector<bool>& target_is_excluded) {
  std::vector<const std::string*> spellings(pairs_.size());
  for (const auto& [name, field] : options.fields) {
    const auto source = names_[source_side].find(name);
    const auto target = names_[target_side].find(name);
    if (source && spellings[*source] != nullptr) {
      throw make_error("INVALID_OPTION", "'{}' and '{}' name one column; spell it one way",
                       *spellings[*source], name);
    }
    if (source) {
      spellings[*source] = &name;
      pairs_[*source].field = field;
    } else if (target && field.exclude) {
      target_is_excluded[*target] = true;
    } else if (options.fields_are_optional || field.is_optional) {
      unused_fields_.push_back(name);
    } else {
      throw unknown(source_side, name);
    }
    if (source && !field.target.empty() && !names_[target_side].find(field.target)) {
      if (!options.fields_are_optional && !field.is_optional) {
        throw unknown(target_side, field.target);
      }
      pairs_[*source].field.target.clear();
      unused_fields_.push_back(name);
    }
  }
}

void ColumnPairing::pair_with(const Both<Table>& tables,
                              const std::vector<bool>& target_is_excluded) {
  const Table& target = tables[target_side];
  std::vector<std::string> source_names = names_[source_side].names();
  std::vector<std::string> target_names = names_[target_side].names();
  std::vector<bool> taken(target_names.size());
  for (size_t i = 0; i < pairs_.size(); ++i) {
    if (!pairs_[i].field.target.empty()) {
      const size_t renamed = *names_[target_side].find(pairs_[i].field.target);
      if (taken[renamed]) {
        throw make_error("INVALID_OPTION", "two columns are mapped to the target's '{}'",
                         target.columns[renamed].name);
      }
      pairs_[i].columns[target_side] = &target.columns[renamed];
      taken[renamed] = true;
      source_names[i].clear();
      target_names[renamed].clear();
    }
  }
  const auto partners = std::ranges::any_of(tables, &Table::is_untyped)
                            ? pair_headers(source_names, target_names)
                            : pair_names(source_names, target_names);
  for (size_t i = 0; i < pairs_.size(); ++i) {
    if (partners[i]) {
      pairs_[i].columns[target_side] = &target.columns[*partners[i]];
      taken[*partners[i]] = true;
    }
    pairs_[i].selected = pairs_[i].selected && is_needed(pairs_[i]);
  }
  for (size_t i = 0; i < taken.size(); ++i) {
    if (!taken[i] && !target_is_excluded[i] && target.columns[i].need == Need::always) {
      only_in_target_.push_back(&target.columns[i]);
    }
  }
}

const ColumnPair& ColumnPairing::named(const std::string& name) const {
  const auto found = names_[source_side].find(name);
  if (!found) {
    throw unknown(source_side, name);
  }
  return pairs_[*found];
}

const ColumnPair* ColumnPairing::of(Side side, const std::string& name) const {
  const auto found = std::ranges::find_if(pairs_, [&](const ColumnPair& pair) {
    return pair.is_paired() && pair.columns[side]->name == name;
  });
  return found == pairs_.end() ? nullptr : &*found;
}

Error ColumnPairing::unknown(Side side, const std::string& name) const {
  const std::vector<std::string>& known = names_[side].names();
  std::string hint = suggest(name, known);
  if (hint.empty() && known.size() <= 20) {
    hint = "; it has " + join(known, ", ");
  }
  return make_error("UNKNOWN_COLUMN", "the {} has no column '{}'{}", to_string(side), name, hint);
}

KeyChoice choose_key(const Both<Table>& tables, const ColumnPairing& pairing,
                     const std::vector<std::string>& declared) {
  if (!declared.empty()) {
    return declared_key(pairing, declared);
  }
  KeyChoice best{.reason = "neither side has a primary key or a unique index on paired columns"};
  std::optional<decltype(rank({}, {}, {}))> best_rank;
  for (const Side side : kSides) {
    for (const Index& index : tables[side].indexes) {
      std::vector<const ColumnPair*> columns;
      for (const std::string& name : index.columns) {
        columns.push_back(pairing.of(side, name));
      }
      if (index.unique && std::ranges::find(columns, nullptr) == columns.end() &&
          (!best_rank || rank(index, tables[side], side) < *best_rank)) {
        best_rank = rank(index, tables[side], side);
        best = {columns,
                fmt::format("it is {} of the {}",
                            index.primary ? "the primary key" : "a unique index", to_string(side))};
      }
    }
  }
  for (const ColumnPair* pair : best.columns) {
    if (pair->field.exclude) {
      refuse_excluded_key(pair->name());
    }
  }
  return best;
}

}  // namespace lockstep::inline rows
