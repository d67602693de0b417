#include "config/mapping.h"

namespace lockstep::inline config {
namespace {

// Each adds a member unless the value is the default.

void put(Node& map, const char* name, const std::string& text) {
  if (!text.empty()) {
    map.add(name, Node::of_text(text));
  }
}

void put(Node& map, const char* name, const std::vector<std::string>& texts) {
  if (!texts.empty()) {
    map.add(name, Node::of_texts(texts));
  }
}

template <typename T>
void put(Node& map, const char* name, const std::optional<T>& value) {
  if (value) {
    map.add(name, Node::of_word(fmt::format("{}", *value)));
  }
}

template <std::integral T>
void put(Node& map, const char* name, T value) {
  put(map, name, value == T{} ? std::nullopt : std::optional(value));
}

void put(Node& map, const char* name, std::chrono::milliseconds time,
         std::chrono::milliseconds usual) {
  if (const int64_t count = time.count(); time != usual) {
    put(map, name,
        count % 1000 == 0 ? fmt::format("{}s", count / 1000) : fmt::format("{}ms", count));
  }
}

template <typename Settings>
void put_value_settings(Node& map, const Settings& settings) {
  put(map, "trim_strings", settings.trim_strings);
  put(map, "empty_is_null", settings.empty_is_null);
  put(map, "zero_date_is_null", settings.zero_date_is_null);
  put(map, "numeric_scale", settings.numeric_scale);
  put(map, "timestamp_precision", settings.timestamp_precision);
  put(map, "round_timestamps", settings.round_timestamps);
  put(map, "ignore_case", settings.ignore_case);
}

Node side_node(const Mapping& mapping, Side side) {
  Node node = Node::empty_map();
  if (std::vector<std::string> all = mapping.shards; side == source_side && !all.empty()) {
    all.insert(all.begin(), mapping.connections[side]);
    put(node, "connection", all);
  } else {
    put(node, "connection", mapping.connections[side]);
  }
  put(node, "schema", mapping.schemas[side]);
  put(node, "table", mapping.tables[side]);
  put(node, "query", mapping.options.relations[side].query);
  put(node, "where", mapping.options.relations[side].filter);
  if (const auto& variables = mapping.options.relations[side].variables; !variables.empty()) {
    Node& values = node.add("variables", Node::empty_map());
    for (const auto& [name, value] : variables) {
      values.add(name, Node::of_text(value));
    }
  }
  put(node, "timezone", mapping.options.timezones[side]);
  return node;
}

void put_reading(Node& node, const CompareOptions& options) {
  if (options.strategy != Strategy::automatic) {
    put(node, "strategy", std::string(to_string(options.strategy)));
  }
  put(node, "page_size", options.page_size);
  put(node, "max_rows_per_second", options.max_rows_per_second);
  put(node, "recheck", options.rechecks);
  put(node, "recheck_delay", options.recheck_delay, CompareOptions().recheck_delay);
  put(node, "max_lag", options.max_lag, {});
  put(node, "watermark", options.watermark);
  put(node, "watermark_overlap", options.watermark_overlap);
}

}  // namespace

Node field_node(const FieldOptions& field) {
  Node node = Node::empty_map();
  put(node, "target", field.target);
  put(node, "exclude", field.exclude);
  put(node, "sensitive", field.sensitive);
  put(node, "optional", field.is_optional);
  put(node, "tolerance", field.tolerance);
  put(node, "source_expression", field.expressions[source_side]);
  put(node, "target_expression", field.expressions[target_side]);
  put_value_settings(node, field);
  return node;
}

Node mapping_node(const Mapping& mapping) {
  const CompareOptions& options = mapping.options;
  Node node{.kind = Node::Kind::map, .name = mapping.name};
  for (const Side side : kSides) {
    node.add(std::string(to_string(side)), side_node(mapping, side));
  }
  put(node, "key", options.key);
  put(node, "key_identity_profile", std::string(to_string(options.key_identity)));
  put(node, "columns", options.columns);
  put_value_settings(node, options.values);
  put(node, "float_tolerance", options.float_tolerance);
  put(node, "duplicate_keys", std::string(options.reports_duplicates ? "report" : ""));
  put(node, "counts_only", options.counts_only);
  put(node, "allow_mismatches", options.allowed_mismatches);
  put_reading(node, options);
  put(node, "schedule", mapping.schedule);
  put(node, "follow", mapping.follow);
  put(node, "store_values", mapping.store_values);
  put(node, "fail_on", mapping.fail_on);
  if (!options.fields.empty()) {
    Node& fields = node.add("fields", Node::empty_map());
    for (const auto& [name, field] : options.fields) {
      fields.add(name, field_node(field));
    }
  }
  return node;
}

}  // namespace lockstep::inline config
