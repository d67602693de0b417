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
}

void read_side(const Node* node, Side side, Mapping& mapping) {
  if (node == nullptr) {
    return;
  }
  Members members(*node);
  members.text("connection", mapping.connections[side]);
  members.text("schema", mapping.schemas[side]);
  members.text("table", mapping.tables[side]);
  members.text("query", mapping.options.relations[side].query);
  members.text("where", mapping.options.relations[side].filter);
  members.text("timezone", mapping.options.timezones[side]);
  members.refuse_others();
}

void read_sides(Members& members, Mapping& mapping) {
  std::string filter;
  members.text("where", filter);
  std::string table = mapping.name;
  for (const Side side : kSides) {
    read_side(members.find(std::string(to_string(side))), side, mapping);
    Relation& relation = mapping.options.relations[side];
    relation.filter = both_conditions(filter, relation.filter);
    if (relation.query.empty()) {
      table = mapping.tables[side] = mapping.tables[side].empty() ? table : mapping.tables[side];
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

void validate_side(const Mapping& mapping, Side side, const ConnectionMap& connections) {
  if (mapping.tables[side].empty() == mapping.options.relations[side].query.empty()) {
    throw make_error("INVALID_CONFIG", "the {} needs either a table or a query", to_string(side));
  }
  const std::string& name = mapping.connections[side];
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
  members.text("tolerance", field.tolerance);
  read_value_settings(members, field);
  if (const Node* const folding = members.find("case_sensitive");
      folding != nullptr &&
      (folding->kind != Node::Kind::word || to_lower(folding->scalar) != "false")) {
    throw located(make_error("KEY_IDENTITY_IS_STRICT",
                             "case_sensitive cannot be set: text is always compared exactly, since "
                             "engines disagree on case; remove it, or fold the case in a query"),
                  *folding);
  }
  members.refuse_others();
  return field;
}

Mapping read_mapping(const Node& node, const ConnectionMap& connections) {
  Mapping mapping{.name = node.name};
  CompareOptions& options = mapping.options;
  Members members(node);
  read_sides(members, mapping);
  members.names("key", options.key);
  members.parsed("key_identity_profile",
                 [&](const std::string& name) { options.key_identity = parse_key_identity(name); });
  members.names("columns", options.columns);
  read_value_settings(members, options.values);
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
