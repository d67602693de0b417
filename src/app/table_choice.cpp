#include "app/table_choice.h"

#include <algorithm>

#include "base/text.h"

namespace lockstep::inline app {
namespace {

using Directories = Both<const TableDirectory*>;

// A table's own name may hold an equals sign, so the whole text is tried first.
Both<std::string> split_table_option(const std::string& text, const TableDirectory& source) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos ||
      (!source.catalog().is_one_file && source.find(text) != nullptr)) {
    return {text, text};
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

// Where the other side has no table of that name, "public.orders" also finds its "orders", and
// "orders" of the database "shop" its "shop.orders".
Both<std::string> name_pair(const std::string& text, const Directories& directories) {
  Both<std::string> names = split_table_option(text, *directories[source_side]);
  for (const Side side : kSides) {
    const CatalogEntry* const own = directories[side]->find(names[side]);
    const TableDirectory& other = *directories[opposite(side)];
    if (own == nullptr || names[opposite(side)] != text || other.find(text) != nullptr) {
      continue;
    }
    for (const std::string& spelling : {own->name.name, full_name(own->name)}) {
      names[opposite(side)] = other.find(spelling) == nullptr ? names[opposite(side)] : spelling;
    }
  }
  for (const Side side : kSides) {
    if (const CatalogEntry* const entry = directories[side]->find(names[side])) {
      names[side] = directories[side]->label(entry->name);
    }
  }
  return names;
}

// A file faces the other side's table of its name, or else its only table.
Both<std::string> pair_with_file(Side file_side, const DiffRequest& request,
                                 const Directories& directories) {
  const Side side = opposite(file_side);
  const TableDirectory& other = *directories[side];
  Both<std::string> names;
  names[file_side] = directories[file_side]->catalog().tables.front().name.name;
  if (request.options.relations[side].query.empty()) {
    const CatalogEntry* entry = other.find(names[file_side]);
    if (entry == nullptr && other.catalog().tables.size() != 1) {
      throw make_error("UNKNOWN_TABLE",
                       "the {} has no table '{}'; name the one that the file faces with --table",
                       to_string(side), names[file_side]);
    }
    names[side] = other.label((entry == nullptr ? other.catalog().tables.front() : *entry).name);
  }
  return names;
}

}  // namespace

std::vector<Both<std::string>> choose_all_tables(const Directories& directories,
                                                 const std::vector<std::string>& excluded_globs,
                                                 std::vector<Notice>& notices) {
  TablePairs all = pair_all_tables(*directories[source_side], *directories[target_side],
                                   TableExclusions(excluded_globs));
  std::vector<Both<std::string>> pairs;
  for (const auto& [source, target] : all.pairs) {
    pairs.push_back({directories[source_side]->label(source->name),
                     target == nullptr ? "" : directories[target_side]->label(target->name)});
  }
  notices = std::move(all.notices);
  return pairs;
}

std::vector<Both<std::string>> choose_tables(const DiffRequest& request,
                                             const Directories& directories,
                                             std::vector<Notice>& notices) {
  for (const Side side : kSides) {
    if (request.tables.empty() && directories[side]->catalog().is_one_file) {
      return {pair_with_file(side, request, directories)};
    }
  }
  const auto queries = std::ranges::count_if(
      request.options.relations, [](const Relation& relation) { return !relation.query.empty(); });
  if (queries > 0 && (request.tables.size() > 1 || (queries == 1 && request.tables.empty()))) {
    throw make_error("USAGE", "a query faces one table or query: name it with one --table");
  }
  std::vector<Both<std::string>> pairs;
  for (const std::string& table : request.tables) {
    pairs.push_back(name_pair(table, directories));
  }
  if (queries > 0 || !pairs.empty()) {
    return pairs.empty() ? std::vector<Both<std::string>>(1) : pairs;
  }
  pairs = choose_all_tables(directories, request.excluded_tables, notices);
  if (pairs.empty()) {
    throw make_error("NOTHING_COMPARED",
                     "the source has no table to compare; check the database, --source-schema, "
                     "--exclude-table and the user's privileges");
  }
  return pairs;
}

}  // namespace lockstep::inline app
