#include "rows/plan/table_pairing.h"

#include <algorithm>

#include <functional>
#include <map>
#include <ranges>
#include "base/quantities.h"
#include "base/text.h"

namespace lockstep::inline rows {
namespace {

constexpr std::string_view kGlobSigns = "*?[\\";

struct Candidates {
  std::vector<const CatalogEntry*> entries;
  std::vector<std::string> labels;
};

Candidates candidates(const TableDirectory& directory, const TableExclusions& excluded,
                      bool with_derived) {
  Candidates found;
  for (const CatalogEntry& entry : directory.catalog().tables) {
    if ((with_derived || !entry.derived) && !is_own_table(entry.name.name) &&
        !excluded.has(directory, entry.name)) {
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

// Views, and the partitions that are named after one of the tables, would bring its rows again.
void erase_repeated_rows(std::vector<const CatalogEntry*>& matches) {
  std::vector<const CatalogEntry*> tables = matches;
  std::erase_if(tables, std::mem_fn(&CatalogEntry::derived));
  std::erase_if(matches, [&](const CatalogEntry* entry) {
    return entry->derived && std::ranges::any_of(tables, [&](const CatalogEntry* table) {
             return !entry->is_part || entry->name.name.starts_with(table->name.name);
           });
  });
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

std::vector<const CatalogEntry*> TableDirectory::find_all(const std::string& names) const {
  if (const CatalogEntry* const entry = find(names)) {
    return {entry};
  }
  std::map<std::string, const CatalogEntry*> found;
  for (const std::string& item : split(names, ',')) {
    const std::string name(trim(item));
    std::vector<const CatalogEntry*> matches;
    for (const CatalogEntry& entry : catalog_.tables) {
      if (matches_glob(name, label(entry.name)) && !is_own_table(entry.name.name)) {
        matches.push_back(&entry);
      }
    }
    erase_repeated_rows(matches);
    matches = find(name) == nullptr ? matches : std::vector{find(name)};
    if (matches.empty()) {
      return {};
    }
    for (const CatalogEntry* entry : matches) {
      found[label(entry->name)] = entry;
    }
  }
  const auto entries = std::views::values(found);
  return {entries.begin(), entries.end()};
}

Error TableDirectory::unknown(const std::string& name) const {
  std::vector<std::string> known = labels_.names();
  std::ranges::sort(known);
  const auto elsewhere = std::ranges::find_if(
      known, [&](const std::string& label) { return label.ends_with('.' + name); });
  std::string hint =
      elsewhere == known.end() ? suggest(name, known) : "; did you mean '" + *elsewhere + "'?";
  if (hint.empty()) {
    constexpr size_t kMostListed = 5;
    hint = "; check the name, the schema and the user's privileges";
    hint += known.empty() || known.size() > kMostListed
                ? ""
                : fmt::format(" (it has {})", list_of_names(known));
  }
  return make_error("UNKNOWN_TABLE", "the {} has no table '{}'{}", to_string(side_), name, hint);
}

TableExclusions::TableExclusions(const std::vector<std::string>& globs) {
  for (const std::string& glob : globs) {
    if (glob.find_first_of(kGlobSigns) == std::string::npos) {
      names_.insert(glob);
    } else {
      patterns_.push_back(glob);
    }
  }
}

bool TableExclusions::has(const TableDirectory& directory, const TableName& name) const {
  const auto matches = [&](const std::string& spelling) {
    return names_.contains(spelling) ||
           std::ranges::any_of(
               patterns_, [&](const std::string& glob) { return matches_glob(glob, spelling); });
  };
  return matches(directory.label(name)) || matches(name.name) || matches(full_name(name));
}

std::string TableExclusions::glob_for(const std::string& name) {
  std::string glob;
  for (const char c : name) {
    glob.append(kGlobSigns.find(c) == std::string_view::npos ? 0 : 1, '\\').push_back(c);
  }
  return glob;
}

TableListing list_tables(const TableDirectory& directory, const TableExclusions& excluded) {
  const Candidates found = candidates(directory, excluded, true);
  TableListing listing;
  for (size_t i = 0; i < found.entries.size(); ++i) {
    if (const CatalogEntry& entry = *found.entries[i]; !entry.is_part) {
      (entry.derived ? listing.views : listing.tables).push_back(found.labels[i]);
    }
  }
  return listing;
}

std::string list_of_names(const std::vector<std::string>& names) {
  constexpr size_t kMostNames = 50;
  std::vector<std::string> quoted;
  for (size_t i = 0; i < std::min(names.size(), kMostNames); ++i) {
    quoted.push_back(fmt::format("'{}'", names[i]));
  }
  const size_t more = names.size() - quoted.size();
  return join(quoted, ", ") + (more == 0 ? "" : fmt::format(" and {} more", format_count(more)));
}

TablePairs pair_all_tables(const TableDirectory& source, const TableDirectory& target,
                           const TableExclusions& excluded) {
  const Candidates sources = candidates(source, excluded, false);
  // A table may have become a view or a partition on the way.
  Candidates targets = candidates(target, excluded, true);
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
  if (const std::vector<std::string> views = list_tables(source, excluded).views; !views.empty()) {
    result.notices.push_back(
        {"VIEWS_SKIPPED", fmt::format("the source has {} that only --table compares: {}",
                                      count_of(views.size(), "view"), list_of_names(views))});
  }
  for (const Side side : kSides) {
    for (const Notice& notice : (side == source_side ? source : target).catalog().notices) {
      result.notices.push_back(
          {notice.code, fmt::format("{}: {}", to_string(side), notice.message)});
    }
  }
  return result;
}

}  // namespace lockstep::inline rows
