#include "rows/table_pairing.h"

#include <algorithm>

#include "base/text.h"

namespace lockstep {
namespace {

struct Candidates {
  std::vector<const CatalogEntry*> entries;
  std::vector<std::string> labels;
};

Candidates candidates(const TableDirectory& directory,
                      const std::vector<std::string>& excluded_globs, bool with_derived) {
  Candidates found;
  for (const CatalogEntry& entry : directory.catalog().tables) {
    const std::string label = directory.label(entry.name);
    const bool excluded = std::ranges::any_of(excluded_globs, [&](const std::string& glob) {
      return matches_glob(glob, label) || matches_glob(glob, entry.name.name) ||
             matches_glob(glob, full_name(entry.name));
    });
    if (!excluded && (with_derived || !entry.derived) && !is_own_table(entry.name.name)) {
      found.entries.push_back(&entry);
    }
  }
  std::ranges::sort(found.entries, {},
                    [&](const CatalogEntry* entry) { return directory.label(entry->name); });
  for (const CatalogEntry* entry : found.entries) {
    found.labels.push_back(directory.label(entry->name));
  }
  return found;
}

// By label, and then by full name: MySQL's database "shop" often becomes the schema "shop".
std::vector<std::optional<size_t>> find_partners(const Candidates& sources,
                                                 const Candidates& targets) {
  auto partners = pair_names(sources.labels, targets.labels);
  Both<std::vector<std::string>> spare;
  for (const CatalogEntry* entry : targets.entries) {
    spare[target_side].push_back(full_name(entry->name));
  }
  for (size_t i = 0; i < partners.size(); ++i) {
    spare[source_side].push_back(partners[i] ? "" : full_name(sources.entries[i]->name));
    if (partners[i]) {
      spare[target_side][*partners[i]].clear();
    }
  }
  const auto more = pair_names(spare[source_side], spare[target_side]);
  for (size_t i = 0; i < partners.size(); ++i) {
    partners[i] = partners[i] ? partners[i] : more[i];
  }
  return partners;
}

}  // namespace

std::string full_name(const TableName& name) { return name.schema + '.' + name.name; }

TableDirectory::TableDirectory(Catalog catalog, Side side)
    : catalog_(std::move(catalog)), side_(side), labels_(labels(false)), qualified_(labels(true)) {}

std::vector<std::string> TableDirectory::labels(bool always_qualified) const {
  std::vector<std::string> labels;
  for (const CatalogEntry& entry : catalog_.tables) {
    labels.push_back(always_qualified ? full_name(entry.name) : label(entry.name));
  }
  return labels;
}

std::string TableDirectory::label(const TableName& name) const {
  return name.schema == catalog_.default_schema ? name.name : full_name(name);
}

const CatalogEntry* TableDirectory::find(const std::string& name) const {
  if (catalog_.is_one_file) {
    return &catalog_.tables.front();
  }
  for (const std::string& spelling : {name, replace_all(name, "\"", "")}) {
    for (const NameIndex* index : {&labels_, &qualified_}) {
      if (const auto found = index->find(spelling)) {
        return &catalog_.tables[*found];
      }
    }
  }
  return nullptr;
}

Error TableDirectory::unknown(const std::string& name) const {
  std::vector<std::string> known = labels_.names();
  std::ranges::sort(known);
  const auto elsewhere = std::ranges::find_if(
      known, [&](const std::string& label) { return label.ends_with('.' + name); });
  std::string hint =
      elsewhere == known.end() ? suggest(name, known) : "; did you mean '" + *elsewhere + "'?";
  if (hint.empty()) {
    hint = "; check the name, the schema and the user's privileges";
  }
  return config_error("UNKNOWN_TABLE", "the {} has no table '{}'{}", to_string(side_), name, hint);
}

TablePairs pair_all_tables(const TableDirectory& source, const TableDirectory& target,
                           const std::vector<std::string>& excluded_globs) {
  const Candidates sources = candidates(source, excluded_globs, false);
  // A table may have become a view or a partition on the way.
  Candidates targets = candidates(target, excluded_globs, true);
  const auto partners = find_partners(sources, targets);
  TablePairs result;
  for (size_t i = 0; i < sources.entries.size(); ++i) {
    result.pairs.push_back(
        {sources.entries[i],
         partners[i] ? std::exchange(targets.entries[*partners[i]], nullptr) : nullptr});
  }
  for (size_t i = 0; i < targets.entries.size(); ++i) {
    if (targets.entries[i] != nullptr && !targets.entries[i]->derived) {
      result.notices.push_back(
          {"TABLE_MISSING_IN_SOURCE",
           fmt::format("only the target has the table '{}', so it is not compared",
                       targets.labels[i])});
    }
  }
  for (const Side side : kSides) {
    for (const Notice& notice : (side == source_side ? source : target).catalog().notices) {
      result.notices.push_back(
          {notice.code, fmt::format("{}: {}", to_string(side), notice.message)});
    }
  }
  return result;
}

}  // namespace lockstep
