#include "app/propose.h"

#include <algorithm>

#include "app/coverage.h"
#include "app/table_choice.h"
#include "base/cancellation.h"
#include "base/utf8.h"

namespace lockstep::inline app {
namespace {

// A table without a partner of its own name may have one of another style.
void pair_respelled(const TableDirectory& target, std::vector<Both<std::string>>& pairs,
                    Proposal& proposal) {
  std::vector<std::string> spare;
  for (const CatalogEntry& entry : target.catalog().tables) {
    spare.push_back(target.label(entry.name));
  }
  for (const Both<std::string>& pair : pairs) {
    std::erase(spare, pair[target_side]);
  }
  for (auto& [source, partner] : pairs) {
    if (const auto twin = partner.empty() ? find_respelled(source, spare) : std::nullopt) {
      partner = *twin;
      std::erase(spare, *twin);
      std::erase_if(proposal.notices, [&](const Notice& notice) {
        return notice.code == "TABLE_MISSING_IN_SOURCE" &&
               notice.message.find("'" + *twin + "'") != std::string::npos;
      });
    }
  }
}

using Directories = Both<const TableDirectory*>;

// Naming some tables leaves out the others that there are now, but none that comes later.
void exclude_unnamed(const TableDirectory& source, const std::vector<Both<std::string>>& pairs,
                     Proposal& proposal) {
  std::set<std::string> named;
  for (const Both<std::string>& pair : pairs) {
    named.insert(pair[source_side]);
  }
  const auto [tables, views] = list_tables(source, TableExclusions(proposal.excluded_tables));
  for (const std::vector<std::string>& labels : {tables, views}) {
    for (const std::string& label : labels) {
      if (!named.contains(label)) {
        proposal.excluded_tables.push_back(TableExclusions::glob_for(label));
      }
    }
  }
}

std::vector<Both<std::string>> first_pairs(const ProposalRequest& request,
                                           const Directories& directories, Proposal& proposal) {
  std::vector<Both<std::string>> pairs =
      choose_tables({.tables = request.tables, .excluded_tables = request.excluded_tables},
                    directories, proposal.notices);
  pair_respelled(*directories[target_side], pairs, proposal);
  if (!request.tables.empty()) {
    exclude_unnamed(*directories[source_side], pairs, proposal);
  }
  return pairs;
}

std::vector<Both<std::string>> further_pairs(const ProposalRequest& request,
                                             const Directories& directories, Runner& runner,
                                             Proposal& proposal) {
  const auto unmapped = [&](Side side) {
    return unmapped_tables(
        {request.locations[side], request.schemas[side], side, request.aliases[side]},
        request.existing, runner);
  };
  const TableDirectory source = unmapped(source_side);
  const TableDirectory target = unmapped(target_side);
  std::vector<Both<std::string>> pairs;
  if (!request.tables.empty()) {
    pairs = choose_tables({.tables = request.tables}, directories, proposal.notices);
    std::erase_if(pairs, [&](const Both<std::string>& pair) {
      const std::string& name = pair[source_side];
      return directories[source_side]->find(name) != nullptr && source.find(name) == nullptr;
    });
    return pairs;
  }
  pairs = choose_all_tables({&source, &target}, request.excluded_tables, proposal.notices);
  pair_respelled(target, pairs, proposal);
  return pairs;
}

void make_names_unique(const std::vector<Mapping>& existing, Proposal& proposal) {
  std::set<std::string> taken;
  std::ranges::transform(existing, std::inserter(taken, taken.end()), &Mapping::name);
  for (auto& [mapping, advice] : proposal.mappings) {
    const std::string plain = mapping.name;
    for (int use = 2; !taken.insert(mapping.name).second; ++use) {
      mapping.name = fmt::format("{}_{}", plain, use);
    }
  }
}

ProposedMapping propose_one(const ProposalRequest& request, TableJob job, Runner& runner) {
  ProposedMapping proposed{.mapping = {.name = printable(job.tables[source_side]),
                                       .connections = request.connections,
                                       .schemas = request.schemas,
                                       .tables = job.tables}};
  if (job.tables[target_side].empty()) {
    proposed.mapping.tables[target_side] = job.tables[source_side];
    proposed.advice = {
        {"table_missing_in_target", "", "not in the target",
         "its runs are refused until you name its table there, or move it to `exclude_tables`",
         true}};
    return proposed;
  }
  try {
    runner.work_on(job, [&](const Connections& connections, CompareOptions options,
                            const Workspace& workspace) {
      proposed.advice = advise(connections, workspace, options);
      for (Relation& relation : options.relations) {
        relation.name = {};
      }
      proposed.mapping.options = std::move(options);
    });
  } catch (const Error& error) {
    if (error.error_class() == ErrorClass::runtime || error.code() == "UNKNOWN_TABLE") {
      throw;
    }
    proposed.advice = {{"unreadable", "", "could not be examined", error.what(), true}};
  }
  return proposed;
}

// Beside the setting that it explains, or else beside the key identity.
void add_comment(const Advice& advice, Node& mapping) {
  Node* const fields = mapping.find("fields");
  Node* place = fields == nullptr ? nullptr : fields->find(advice.column);
  const bool names_setting = advice.code == "key" || advice.code == "max_lag";
  place =
      place != nullptr ? place : mapping.find(names_setting ? advice.code : "key_identity_profile");
  if (advice.code == "source_filter") {
    place = mapping.find("source");
  } else if (advice.code == "target_filter" || advice.needs_attention) {
    place = mapping.find("target");
  }
  const std::string subject =
      advice.needs_attention
          ? advice.column + (advice.column.empty() ? "" : " ") + advice.label + ": "
          : "";
  place->comment += (place->comment.empty() ? "" : "; ") + subject + advice.reason;
}

}  // namespace

Proposal propose(const ProposalRequest& request, const RunSettings& settings, Progress& progress) {
  Runner runner(settings, progress);
  const auto directories = runner.directories(request.locations, request.schemas);
  Proposal proposal{.excluded_tables = request.excluded_tables};
  const std::vector<Both<std::string>> pairs =
      request.existing.empty() ? first_pairs(request, directories, proposal)
                               : further_pairs(request, directories, runner, proposal);
  std::vector<TableJob> jobs;
  for (const Both<std::string>& tables : pairs) {
    jobs.push_back({.locations = request.locations, .schemas = request.schemas, .tables = tables});
  }
  proposal.mappings.resize(jobs.size());
  runner.for_each_job(jobs, [&](size_t index) {
    proposal.mappings[index] = propose_one(request, jobs[index], runner);
  });
  make_names_unique(request.existing, proposal);
  return proposal;
}

Node mappings_node(const Proposal& proposal, const ConnectionMap& connections) {
  Node mappings{.kind = Node::Kind::map, .name = "mappings"};
  for (const auto& [mapping, advice] : proposal.mappings) {
    validate(mapping, connections);
    Node& node = mappings.add(mapping.name, mapping_node(mapping));
    for (const Advice& each : advice) {
      add_comment(each, node);
    }
  }
  return mappings;
}

std::string contract_text(const Proposal& proposal, const ConnectionMap& connections) {
  Node document =
      contract_node({.connections = connections, .excluded_tables = proposal.excluded_tables});
  *document.find("mappings") = mappings_node(proposal, connections);
  return to_yaml(document);
}

}  // namespace lockstep::inline app
