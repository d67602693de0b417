#include <algorithm>

#include "base/quantities.h"
#include "base/text.h"
#include "base/utf8.h"
#include "config/mapping.h"
#include "config/members.h"
#include "config/schedule.h"
#include "rows/gate.h"

namespace lockstep::inline config {
namespace {

constexpr size_t kLongestName = 300;

// ValueSettings and FieldOptions name these members alike.
template <typename Settings>
void read_value_settings(Members& members, Settings& settings) {
  members.flag("trim_strings", settings.trim_strings);
  members.flag("empty_is_null", settings.empty_is_null);
  members.flag("zero_date_is_null", settings.zero_date_is_null);
  members.number("numeric_scale", -kLargestScale, kLargestScale, settings.numeric_scale);
  members.number("timestamp_precision", 0, kFinestPrecision, settings.timestamp_precision);
  members.flag("round_timestamps", settings.round_timestamps);
  members.flag("ignore_case", settings.ignore_case);
}

// A name that no connection has is kept, for the gate to refuse.
std::vector<std::string> read_connections(Members& members, const ConnectionMap& declared) {
  std::vector<std::string> names;
  members.each("connection", [&](const std::string& glob) {
    const size_t before = names.size();
    for (const auto& [name, location] : declared) {
      if (!declared.contains(glob) && matches_glob(glob, name)) {
        names.push_back(name);
      }
    }
    names.resize(std::max(names.size(), before + 1), glob);
  });
  return names;
}

void read_side(const Node* node, Side side, const ConnectionMap& declared, Mapping& mapping) {
  if (node == nullptr) {
    return;
  }
  Members members(*node);
  const std::vector<std::string> connections = read_connections(members, declared);
  members.text("schema", mapping.schemas[side]);
  std::vector<std::string> tables;
  members.names("table", tables);
  if (side == target_side && std::max(connections.size(), tables.size()) > 1) {
    throw invalid_at(*node, "the target is one table; only the source can be several");
  }
  mapping.tables[side] = join(tables, ",");
  if (!connections.empty()) {
    mapping.connections[side] = connections[0];
    mapping.shards.insert(mapping.shards.end(), connections.begin() + 1, connections.end());
  }
  for (const Node& variable : entries_of(members.find("variables"))) {
    mapping.options.relations[side].variables[variable.name] = scalar_of(variable);
  }
  members.text("query", mapping.options.relations[side].query);
  members.text("where", mapping.options.relations[side].filter);
  members.text("timezone", mapping.options.timezones[side]);
  members.refuse_others();
}

void read_sides(Members& members, const ConnectionMap& declared, Mapping& mapping) {
  std::string filter;
  members.text("where", filter);
  std::string table = mapping.name;
  for (const Side side : kSides) {
    const Node* const own = members.find(std::string(to_string(side)));
    read_side(own, side, declared, mapping);
    Relation& relation = mapping.options.relations[side];
    relation.filter = both_conditions(filter, relation.filter);
    if (relation.query.empty()) {
      mapping.tables[side] = mapping.tables[side].empty() ? table : mapping.tables[side];
      const Node* const list = own == nullptr ? nullptr : own->find("table");
      const bool is_several =
          (list != nullptr && list->children.size() > 1) || contains(mapping.tables[side], "*");
      table = is_several ? table : mapping.tables[side];
    }
  }
}

void read_reading(Members& members, CompareOptions& options) {
  members.parsed("strategy",
                 [&](const std::string& name) { options.strategy = parse_strategy(name); });
  members.number("page_size", 1, kLargestCount, options.page_size);
  members.number("max_rows_per_second", 1, kLargestCount, options.max_rows_per_second);
  members.number("recheck", 0, kMostRechecks, options.rechecks);
  members.parsed("recheck_delay",
                 [&](const std::string& text) { options.recheck_delay = parse_duration(text); });
  members.parsed("max_lag",
                 [&](const std::string& text) { options.max_lag = parse_duration(text); });
  members.text("watermark", options.watermark);
  members.text("watermark_overlap", options.watermark_overlap);
}

void validate_connection(const std::string& name, Side side, const ConnectionMap& connections) {
  if (name.empty()) {
    throw make_error("INVALID_CONFIG", "it needs `{}: {{connection: NAME}}`", to_string(side));
  }
  if (!connections.contains(name)) {
    std::vector<std::string> known;
    for (const auto& [declared, location] : connections) {
      known.push_back(declared);
    }
    const std::string hint = suggest(name, known);
    throw make_error("UNKNOWN_CONNECTION", "no connection is named '{}'{}", name,
                     hint.empty() ? "; declare it under `connections`" : hint);
  }
}

void validate_side(const Mapping& mapping, Side side, const ConnectionMap& connections) {
  if (mapping.tables[side].empty() == mapping.options.relations[side].query.empty()) {
    throw make_error("INVALID_CONFIG", "the {} needs either a table or a query", to_string(side));
  }
  validate_connection(mapping.connections[side], side, connections);
  for (const std::string& shard : mapping.shards) {
    validate_connection(shard, source_side, connections);
  }
}

// Maps are merged, and anything else of the mapping's own replaces the default.
void add_defaults(const Node& defaults, Node& own) {
  own.kind = own.kind == Node::Kind::null ? Node::Kind::map : own.kind;
  for (const Node& member :
       own.kind == Node::Kind::map ? entries_of(&defaults) : std::vector<Node>()) {
    Node* const twin = own.find(member.name);
    if (twin == nullptr) {
      own.children.push_back(member);
    } else if (member.kind == Node::Kind::map) {
      add_defaults(member, *twin);
    }
  }
}

}  // namespace

void validate(const Mapping& mapping, const ConnectionMap& connections) {
  if (mapping.name.empty() || mapping.name.size() > kLongestName ||
      printable(mapping.name) != mapping.name) {
    throw make_error("INVALID_CONFIG", "a mapping's name is 1 to {} bytes of visible text",
                     kLongestName);
  }
  try {
    for (const Side side : kSides) {
      validate_side(mapping, side, connections);
    }
    validate(mapping.options);
    if (!mapping.schedule.empty()) {
      [[maybe_unused]] const Schedule readable(mapping.schedule);
    }
  } catch (const Error& error) {
    throw error.within(fmt::format("mapping '{}'", mapping.name));
  }
}

Node with_defaults(Node mapping, const Node& defaults) {
  Node marked = defaults;
  const Node* const own = mapping.find("fields");
  if (Node* const fields = marked.find("fields")) {
    for (Node& field : fields->children) {
      if (field.kind == Node::Kind::map && field.find("optional") == nullptr &&
          (own == nullptr || own->find(field.name) == nullptr)) {
        field.add("optional", Node::of_word("true"));
      }
    }
  }
  add_defaults(marked, mapping);
  return mapping;
}

std::vector<std::string> read_fail_on(Members& members) {
  Gate gate;
  members.each("fail_on", [&](const std::string& code) { gate.add({code}); });
  return gate.codes();
}

FieldOptions read_field(const Node& node) {
  FieldOptions field;
  Members members(node);
  members.text("target", field.target);
  members.flag("exclude", field.exclude);
  members.flag("sensitive", field.sensitive);
  members.flag("optional", field.is_optional);
  members.text("tolerance", field.tolerance);
  members.text("source_expression", field.expressions[source_side]);
  members.text("target_expression", field.expressions[target_side]);
  read_value_settings(members, field);
  if (const Node* const folding = members.find("case_sensitive");
      folding != nullptr &&
      (folding->kind != Node::Kind::word || to_lower(folding->scalar) != "false")) {
    throw located(
        make_error("KEY_IDENTITY_IS_STRICT",
                   "case_sensitive cannot be set: keys are always compared exactly, since "
                   "engines disagree on case; for other columns there is ignore_case"),
        *folding);
  }
  members.refuse_others();
  return field;
}

Mapping read_mapping(const Node& node, const ConnectionMap& connections) {
  Mapping mapping{.name = node.name};
  CompareOptions& options = mapping.options;
  Members members(node);
  read_sides(members, connections, mapping);
  members.names("key", options.key);
  members.parsed("key_identity_profile",
                 [&](const std::string& name) { options.key_identity = parse_key_identity(name); });
  members.names("columns", options.columns);
  read_value_settings(members, options.values);
  members.text("float_tolerance", options.float_tolerance);
  members.parsed("duplicate_keys", [&](const std::string& name) {
    options.reports_duplicates = parse_duplicate_keys(name);
  });
  members.flag("counts_only", options.counts_only);
  members.text("allow_mismatches", options.allowed_mismatches);
  read_reading(members, options);
  members.text("schedule", mapping.schedule);
  members.flag("follow", mapping.follow);
  members.flag("store_values", mapping.store_values);
  mapping.fail_on = read_fail_on(members);
  for (const Node& field : entries_of(members.find("fields"))) {
    options.fields[field.name] = read_field(field);
  }
  members.refuse_others();
  try {
    validate(mapping, connections);
  } catch (const Error& error) {
    throw located(error, node);
  }
  return mapping;
}

}  // namespace lockstep::inline config
