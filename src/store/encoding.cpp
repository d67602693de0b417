#include "store/encoding.h"

#include <nlohmann/json.hpp>

#include "base/json_writer.h"

namespace lockstep::inline store {
namespace {

using Json = nlohmann::json;

struct Counter {
  const char* name;
  uint64_t Counts::* member;
};

constexpr std::array kCounters{
    Counter{"missing_in_target", &Counts::missing_in_target},
    Counter{"missing_in_source", &Counts::missing_in_source},
    Counter{"changed", &Counts::changed},
    Counter{"within_tolerance", &Counts::within_tolerance},
    Counter{"in_flight", &Counts::in_flight},
    Counter{"unsettled", &Counts::unsettled},
};

void write_field(const FieldDifference& field, JsonWriter& json) {
  json.begin_object().member("column", field.column);
  if (field.has_values) {
    json.member("source", field.values[source_side]).member("target", field.values[target_side]);
  }
  json.end_object();
}

FieldDifference read_field(const Json& json) {
  FieldDifference field{.column = json.at("column"), .has_values = json.contains("source")};
  for (const Side side : kSides) {
    if (const Json value = json.value(to_string(side), Json()); !value.is_null()) {
      field.values[side] = value.get<std::string>();
    }
  }
  return field;
}

void write_cause(const Cause& cause, JsonWriter& json) {
  json.begin_object()
      .member("column", cause.column)
      .member("code", cause.code)
      .member("description", cause.description)
      .member("count", cause.count)
      .member("setting", cause.setting)
      .member("example_key", cause.example_key);
  write_field(cause.example, json.key("example"));
  json.end_object();
}

Cause read_cause(const Json& json) {
  return {
      json.at("column"),  json.at("code"),        json.at("description"),        json.at("count"),
      json.at("setting"), json.at("example_key"), read_field(json.at("example"))};
}

void write_side(const TableResult& table, Side side, JsonWriter& json) {
  json.key(to_string(side))
      .begin_object()
      .member("table", table.names[side])
      .member("address", table.compared_scope.addresses[side])
      .member("rows", table.totals[side].rows)
      .member("hash_sum", format_hash(table.totals[side].sum))
      .end_object();
}

void read_side(const Json& json, Side side, TableResult& table) {
  const std::string sum = json.at("hash_sum");
  table.names[side] = json.at("table");
  table.compared_scope.addresses[side] = json.at("address");
  table.totals[side] = {json.at("rows"),
                        Hash128{std::stoull(sum.substr(0, 16), nullptr, 16)} << 64 |
                            std::stoull(sum.substr(16), nullptr, 16)};
}

// Of a table or of a run.
template <typename Result>
void write_notices(const Result& result, JsonWriter& json) {
  json.member("notices", result.notices).member("failed_on", result.failed_on);
}

template <typename Result>
void read_notices(const Json& json, Result& result) {
  for (const Json& notice : json.at("notices")) {
    result.notices.push_back({notice.at("code"), notice.at("message")});
  }
  json.value("failed_on", Json::array()).get_to(result.failed_on);
}

void read_summary(const Json& json, TableResult& table) {
  for (const Side side : kSides) {
    read_side(json.at(to_string(side)), side, table);
  }
  if (const Json& error = json.at("error"); !error.is_null()) {
    table.error = Error(error.at("class") == "config" ? ErrorClass::config : ErrorClass::runtime,
                        error.at("code"), error.at("message").get<std::string>());
  }
  json.at("key").get_to(table.key);
  json.at("compared_columns").get_to(table.compared_scope.columns);
  json.at("types").get_to(table.compared_scope.types);
  json.at("listed_columns").get_to(table.listed_columns);
  table.key_identity = parse_key_identity(json.at("key_identity").get<std::string>());
  table.strategy = parse_strategy(json.at("strategy").get<std::string>());
  table.has_snapshot = json.at("has_snapshot");
  table.partial = json.at("partial");
  table.elapsed = std::chrono::milliseconds(json.at("milliseconds"));
  table.lag_seen = std::chrono::milliseconds(json.value("lag_milliseconds", int64_t{0}));
  for (const auto& [name, member] : kCounters) {
    table.counts.*member = json.at(name);
  }
  table.counts.duplicate_keys = json.value("duplicate_keys", uint64_t{0});
  table.accepted = json.value("accepted", false);
  for (const Json& each : json.value("numeric_differences", Json::array())) {
    table.numeric_differences.push_back({each.at(0), each.at(1), each.at(2)});
  }
  json.at("columns_changed").get_to(table.counts.columns_changed);
  read_notices(json, table);
  for (const Json& cause : json.at("causes")) {
    table.causes.push_back(read_cause(cause));
  }
}

Error damaged(const std::exception& cause) {
  return make_error("DAMAGED_DATA",
                    "the store holds a damaged record ({}); restore it from a backup",
                    cause.what());
}

}  // namespace

std::string encode_summary(const TableResult& table) {
  JsonWriter json;
  json.begin_object();
  for (const Side side : kSides) {
    write_side(table, side, json);
  }
  json.member("error", table.error)
      .member("key", table.key)
      .member("listed_columns", table.listed_columns)
      .member("compared_columns", table.compared_scope.columns)
      .member("types", table.compared_scope.types)
      .member("key_identity", to_string(table.key_identity))
      .member("strategy", to_string(table.strategy))
      .member("has_snapshot", table.has_snapshot)
      .member("partial", table.partial)
      .member("milliseconds", table.elapsed.count())
      .member("lag_milliseconds", table.lag_seen.count())
      .member("duplicate_keys", table.counts.duplicate_keys)
      .member("accepted", table.accepted);
  json.key("numeric_differences").begin_array();
  for (const auto& [column, sum, largest] : table.numeric_differences) {
    json.value(std::vector{column, sum, largest});
  }
  write_notices(table, json.end_array());
  for (const auto& [name, member] : kCounters) {
    json.member(name, table.counts.*member);
  }
  json.key("columns_changed").begin_object();
  for (const auto& [column, count] : table.counts.columns_changed) {
    json.member(column, count);
  }
  json.end_object().key("causes").begin_array();
  for (const Cause& cause : table.causes) {
    write_cause(cause, json);
  }
  return json.end_array().end_object().take();
}

void decode_summary(const std::string& json, TableResult& table) {
  try {
    read_summary(Json::parse(json), table);
  } catch (const std::exception& cause) {
    throw damaged(cause);
  }
}

std::string encode_summary(const RunResult& run) {
  JsonWriter json;
  write_notices(run, json.begin_object());
  return json.end_object().take();
}

void decode_summary(const std::string& json, RunResult& run) {
  try {
    read_notices(Json::parse(json), run);
  } catch (const Json::exception& cause) {
    throw damaged(cause);
  }
}

std::string encode_fields(const std::vector<FieldDifference>& fields) {
  JsonWriter json;
  json.begin_array();
  for (const FieldDifference& field : fields) {
    write_field(field, json);
  }
  return json.end_array().take();
}

std::vector<FieldDifference> decode_fields(const std::string& json) {
  try {
    std::vector<FieldDifference> fields;
    for (const Json& field : Json::parse(json)) {
      fields.push_back(read_field(field));
    }
    return fields;
  } catch (const Json::exception& cause) {
    throw damaged(cause);
  }
}

}  // namespace lockstep::inline store
