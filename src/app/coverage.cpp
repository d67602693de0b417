#include "app/coverage.h"

#include <algorithm>
#include <map>

#include "base/quantities.h"
#include "config/variables.h"

namespace lockstep::inline app {
namespace {

std::set<std::string> mapped_names(const MappedDatabase& database,
                                   const std::vector<Mapping>& mappings, Runner& runner) {
  std::set<std::string> names;
  for (const Mapping& mapping : mappings) {
    for (const Side side : kSides) {
      const auto leads_there = [&](const std::string& name) {
        return database.connections.contains(name);
      };
      if (!leads_there(mapping.connections[side]) &&
          (side == target_side || std::ranges::none_of(mapping.shards, leads_there))) {
        continue;
      }
      const std::string& table = mapping.tables[side].empty() ? mapping.name : mapping.tables[side];
      for (const CatalogEntry* entry :
           runner.directory(database.location, mapping.schemas[side], database.side)
               .find_all(table)) {
        names.insert(full_name(entry->name));
      }
    }
  }
  return names;
}

std::map<std::string, std::set<std::string>> connections_by_location(const Contract& contract) {
  std::map<std::string, std::set<std::string>> names;
  for (const auto& [name, written] : contract.connections) {
    try {
      names[resolve_location(written, contract.folder)].insert(name);
    } catch (const Error&) {
      continue;  // It cannot be in use.
    }
  }
  return names;
}

void note_left_out(const std::string& source, const TableDirectory& unmapped,
                   const TableExclusions& excluded, std::vector<Notice>& notices) {
  const auto [tables, views] = list_tables(unmapped, excluded);
  if (!tables.empty()) {
    notices.push_back(
        {"TABLE_NOT_MAPPED",
         fmt::format("{} has {} without a mapping: {}; `lockstep init --update` adds mappings, and "
                     "`exclude_tables` leaves tables out",
                     source, count_of(tables.size(), "table"), list_of_names(tables))});
  }
  if (!views.empty()) {
    notices.push_back(
        {"VIEWS_SKIPPED",
         fmt::format("{} has {} without a mapping: {}; `lockstep init --update --table VIEW` adds "
                     "one, and `exclude_tables` leaves views out",
                     source, count_of(views.size(), "view"), list_of_names(views))});
  }
  for (const Notice& notice : unmapped.catalog().notices) {
    notices.push_back({notice.code, fmt::format("{}: {}", source, notice.message)});
  }
}

}  // namespace

TableDirectory unmapped_tables(const MappedDatabase& database, const std::vector<Mapping>& mappings,
                               Runner& runner) {
  const std::set<std::string> mapped = mapped_names(database, mappings, runner);
  Catalog catalog = runner.directory(database.location, database.schema, database.side).catalog();
  std::erase_if(catalog.tables,
                [&](const CatalogEntry& entry) { return mapped.contains(full_name(entry.name)); });
  catalog.is_one_file = catalog.is_one_file && !catalog.tables.empty();
  return {std::move(catalog), database.side};
}

std::vector<Notice> coverage_notices(Project& project, const std::vector<TableJob>& jobs,
                                     Runner& runner) {
  const std::vector<Mapping> mappings = project.mappings();
  const TableExclusions excluded(project.contract().excluded_tables);
  auto connections = connections_by_location(project.contract());
  std::vector<Notice> notices;
  std::set<std::pair<std::string, std::string>> seen;
  const auto cover = [&](const std::string& location, const std::string& schema,
                         const std::string& connection) {
    if (seen.emplace(location, schema).second) {
      note_left_out(
          fmt::format("{}connection '{}'",
                      schema.empty() ? "" : fmt::format("schema '{}' of ", schema), connection),
          unmapped_tables({location, schema, source_side, connections[location]}, mappings, runner),
          excluded, notices);
    }
  };
  for (const TableJob& job : jobs) {
    const std::string& location = job.locations[source_side];
    const auto mapping = std::ranges::find(mappings, job.mapping, &Mapping::name);
    cover(location, job.schemas[source_side],
          mapping == mappings.end() ? *connections[location].begin()
                                    : mapping->connections[source_side]);
    for (const std::string& shard : job.shards) {
      cover(shard, job.schemas[source_side], *connections[shard].begin());
    }
  }
  return notices;
}

}  // namespace lockstep::inline app
