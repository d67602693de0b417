#include "rows/plan/untyped_tables.h"

#include <algorithm>
#include <unordered_set>

#include "base/text.h"

namespace lockstep::inline rows {
namespace {

// In lower case.
std::unordered_set<std::string> mentioned_names(const CompareOptions& options) {
  std::unordered_set<std::string> names;
  for (const auto* list : {&options.key, &options.columns}) {
    for (const std::string& name : *list) {
      names.insert(to_lower(name));
    }
  }
  for (const auto& [name, field] : options.fields) {
    names.insert({to_lower(name), to_lower(field.target)});
  }
  return names;
}

std::vector<std::string> names_of(const Table& table) {
  std::vector<std::string> names;
  for (const Column& column : table.columns) {
    names.push_back(column.name);
  }
  return names;
}

// "Order ID" becomes order_id, unless the user has called it by its own name. This only settles
// the names in reports and keys: ColumnPairing pairs the columns, renamed or not.
void take_names(Table& file, const Table& other, const CompareOptions& options) {
  const auto partners = pair_headers(names_of(file), names_of(other));
  const std::unordered_set<std::string> mentioned = mentioned_names(options);
  for (size_t i = 0; i < partners.size(); ++i) {
    std::string& name = file.columns[i].name;
    if (partners[i] && !equal_ignoring_case(name, other.columns[*partners[i]].name) &&
        !mentioned.contains(to_lower(name))) {
      name = other.columns[*partners[i]].name;
    }
  }
}

bool has_title(const Table& file) {
  return std::ranges::find(file.notices, "TITLE_SKIPPED", &Notice::code) != file.notices.end();
}

// Names are compared loosely and titles not at all, so a row that is taken for the header of both
// files could hide a difference.
void refuse_doubtful_headers(const Both<Table>& tables) {
  if (std::ranges::all_of(tables, has_title) &&
      names_of(tables[source_side]) != names_of(tables[target_side])) {
    throw make_error("INVALID_CSV",
                     "both files seem to start with a title, and the lines below it differ; if "
                     "those are the headers, say so with --header-line");
  }
}

ColumnType type_facing(const ColumnType& other) {
  // An engine's untyped values are then compared by their text, as with any text column.
  if (other.kind == Kind::unknown) {
    return {.kind = Kind::text, .name = "text"};
  }
  ColumnType type = other;
  type.dynamic = true;
  return type;
}

void take_types(Both<Table>& tables, Side side, const ColumnPairing& pairing,
                const std::vector<const ColumnPair*>& key) {
  Table& file = tables[side];
  const bool faces_file = tables[opposite(side)].is_untyped;
  const std::unordered_set<const ColumnPair*> in_key(key.begin(), key.end());
  for (const ColumnPair& pair : pairing.pairs()) {
    if (!pair.is_paired() || pair.columns[side]->type.name == kPartitionType) {
      continue;
    }
    Column& own = file.columns[pair.columns[side] - file.columns.data()];
    const Column& other = *pair.columns[opposite(side)];
    file.hides_values |= pair.field.sensitive;
    if (!faces_file) {
      own.type = type_facing(other.type);
      own.nullable = other.nullable && key.empty();
    } else if ((!pair.field.tolerance.empty() || pair.field.numeric_scale) &&
               !in_key.contains(&pair)) {
      own.type.kind = Kind::decimal;
    }
  }
  if (!faces_file) {
    std::erase_if(file.notices, [](const Notice& notice) { return notice.code == kLocalSpelling; });
  }
}

}  // namespace

void adopt_names(Both<Table>& tables, const CompareOptions& options) {
  refuse_doubtful_headers(tables);
  for (const Side side : kSides) {
    if (tables[side].is_untyped) {
      take_names(tables[side], tables[opposite(side)], options);
    }
  }
}

void adopt_types(Both<Table>& tables, const ColumnPairing& pairing, const KeyChoice& key,
                 bool with_values) {
  for (const Side side : kSides) {
    if (tables[side].is_untyped) {
      tables[side].hides_values = !with_values;
      take_types(tables, side, pairing, key.columns);
    }
  }
}

}  // namespace lockstep::inline rows
