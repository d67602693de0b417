#include "server/routes/saving.h"

#include <algorithm>

#include "store/saved_mappings.h"

namespace lockstep::server {
namespace {

void refuse_sql(const Mapping& mapping) {
  for (const Side side : kSides) {
    const Relation relation = mapping.options.relation(side);
    if (!relation.filter.empty() || !relation.query.empty() || !relation.expressions.empty()) {
      throw make_error(
          "SQL_NOT_ALLOWED",
          "mapping '{}' has a filter, a query or an expression, and this server takes those only "
          "from its file",
          mapping.name);
    }
  }
}

}  // namespace

bool is_in_file(const Call& call, const std::string& mapping) {
  const std::vector<Mapping>& in_file = call.project.contract().mappings;
  return std::ranges::find(in_file, mapping, &Mapping::name) != in_file.end();
}

void refuse_if_in_file(const Call& call, const std::string& mapping) {
  if (is_in_file(call, mapping)) {
    throw make_error("MAPPING_IN_FILE",
                     "mapping '{}' is defined in the server's file; change it there", mapping);
  }
}

Saved save_all(const Call& call, const std::vector<Mapping>& mappings, bool may_replace) {
  Saved saved;
  call.store().transaction([&] {
    std::map<std::string, std::string> known = read_saved_mappings(call.store());
    for (const Mapping& mapping : call.project.contract().mappings) {
      known[mapping.name] = to_json(mapping_node(mapping));
    }
    for (const Mapping& mapping : mappings) {
      validate(mapping, call.project.contract().connections);
      const std::string definition = to_json(mapping_node(mapping));
      const std::string before = std::exchange(known[mapping.name], definition);
      if (before == definition) {
        saved.unchanged.push_back(mapping.name);
        continue;
      }
      refuse_if_in_file(call, mapping.name);
      if (!before.empty() && !may_replace) {
        throw make_error("MAPPING_EXISTS", "there is a mapping named '{}' with other settings",
                         mapping.name);
      }
      if (!call.services.site.settings().allow_sql) {
        refuse_sql(mapping);
      }
      save_mapping(call.store(), mapping.name, definition);
      call.audit(before.empty() ? "mapping.create" : "mapping.change", mapping.name, definition);
      (before.empty() ? saved.created : saved.replaced).push_back(mapping.name);
    }
  });
  return saved;
}

}  // namespace lockstep::server
