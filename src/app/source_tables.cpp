#include "app/source_tables.h"

#include <algorithm>
#include "source/location.h"

namespace lockstep::inline app {

SourceTables::SourceTables(Databases& databases, const TableJob& job, const CompareOptions& options)
    : databases_(databases) {
  const std::string& first = job.locations[source_side];
  const TableDirectory& directory =
      databases.directory(first, job.schemas[source_side], source_side);
  if (job.shards.empty() && (!options.relations[source_side].query.empty() ||
                             directory.find(job.tables[source_side]) != nullptr)) {
    connections_.emplace_back(first, databases.take(first));
    is_in_target_database_ = databases.are_one_database(first, job.locations[target_side]);
    return;
  }
  std::vector<UnionMember> members = members_in(first, job, options);
  for (const std::string& shard : job.shards) {
    std::ranges::move(members_in(shard, job, options), std::back_inserter(members));
  }
  union_ = open_union(std::move(members));
}

// A glob such as orders* may match the target itself, which is then no part of the source.
std::vector<UnionMember> SourceTables::members_in(const std::string& location, const TableJob& job,
                                                  const CompareOptions& options) {
  const TableDirectory& directory =
      databases_.directory(location, job.schemas[source_side], source_side);
  const std::string shown = parse_location(location).display();
  for (const auto& [other, connection] : connections_) {
    if (databases_.are_one_database(location, other)) {
      throw make_error("INVALID_LOCATION", "{} is among the shards twice", shown);
    }
  }
  RowSource* const source =
      connections_.emplace_back(location, databases_.take(location)).second.get();
  if (!options.relations[source_side].query.empty()) {
    return {{source, {}, shown}};
  }
  const std::vector<const CatalogEntry*> entries = directory.find_all(job.tables[source_side]);
  if (entries.empty()) {
    throw directory.unknown(job.tables[source_side]).within(shown);
  }
  const bool holds_target = databases_.are_one_database(location, job.locations[target_side]);
  std::vector<UnionMember> members;
  for (const CatalogEntry* entry : entries) {
    if (!holds_target || entry->name != options.relations[target_side].name) {
      members.push_back(
          {source, entry->name,
           directory.label(entry->name) + (job.shards.empty() ? "" : " in " + shown)});
    }
  }
  if (members.empty()) {
    throw make_error("NOTHING_COMPARED", "the source's table in {} is the target itself", shown);
  }
  return members;
}

void SourceTables::give_back() {
  for (auto& [location, connection] : connections_) {
    databases_.give_back(location, std::move(connection));
  }
}

}  // namespace lockstep::inline app
