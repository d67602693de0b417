#include "report/rows_json.h"

#include "report/wording.h"
#include "value/key.h"
#include "value/packing.h"

namespace lockstep::inline report {
namespace {

// The run, its tables, a table, and that table's lists.
constexpr size_t kIndentedLevels = 4;

std::optional<std::string> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

std::optional<std::string> time_if_any(const std::optional<int64_t>& milliseconds) {
  return milliseconds ? std::optional(describe_time(*milliseconds)) : std::nullopt;
}

void write_values(const FieldDifference& field, JsonWriter& json) {
  if (field.has_values) {
    json.member("source", field.values[source_side]).member("target", field.values[target_side]);
  }
}

void write_cause(const Cause& cause, JsonWriter& json) {
  json.begin_object()
      .member("column", unless_empty(cause.column))
      .member("cause", cause.code)
      .member("description", cause.description)
      .member("count", cause.count)
      .member("setting", unless_empty(cause.setting));
  json.key("example").begin_object().key("key").raw(cause.example_key);
  write_values(cause.example, json);
  json.end_object().end_object();
}

void write_counts(const Counts& counts, JsonWriter& json) {
  json.member("missing_in_target", counts.missing_in_target)
      .member("missing_in_source", counts.missing_in_source)
      .member("changed", counts.changed)
      .member("within_tolerance", counts.within_tolerance)
      .member("in_flight", counts.in_flight)
      .member("unsettled", counts.unsettled)
      .member("duplicate_keys", counts.duplicate_keys);
  json.key("columns_changed").begin_object();
  for (const auto& [column, count] : counts.columns_changed) {
    json.member(column, count);
  }
  json.end_object();
}

void write_numeric_differences(const TableResult& table, JsonWriter& json) {
  if (!table.numeric_differences.empty()) {
    json.key("numeric_differences").begin_object();
    for (const auto& [column, sum, largest] : table.numeric_differences) {
      json.key(column).begin_object().member("sum", sum).member("largest", largest).end_object();
    }
    json.end_object();
  }
}

void write_notice_members(const auto& result, JsonWriter& json) {
  json.member("notices", result.notices);
  if (!result.failed_on.empty()) {
    json.member("failed_on", result.failed_on);
  }
}

void write_run_members(const RunResult& result, JsonWriter& json) {
  json.member("format", 1)
      .member("verdict", to_string(result.verdict()))
      .member("error", result.error());
  if (result.is_accepted()) {
    json.member("accepted", true);
  }
  write_remark_members(result, json);
  if (result.record) {
    write_record_members(*result.record, json);
  }
}

void write_evidence(const TableResult& table, JsonWriter& json) {
  json.member("open", table.evidence->open).member("resolved", table.evidence->resolved);
  json.key("evidence").begin_object().key("configuration").raw(table.configuration);
  json.member("source_location", table.locations[source_side])
      .member("target_location", table.locations[target_side])
      .member("source_hash_sum", format_hash(table.totals[source_side].sum))
      .member("target_hash_sum", format_hash(table.totals[target_side].sum))
      .member("watermark", unless_empty(table.watermark))
      .member("finished_at", time_if_any(table.evidence->finished_at))
      .end_object();
}

// All that can differ between two runs on equal data is here.
void write_timing(const RunResult& result, JsonWriter& json) {
  json.key("timing").begin_object().member("milliseconds", result.elapsed.count()).end_object();
}

}  // namespace

void write_record_members(const RunRecord& record, JsonWriter& json) {
  json.member("run", record.id)
      .member("state", to_string(record.state))
      .member("origin", record.origin)
      .member("program_version", record.program_version)
      .member("started_at", describe_time(record.started_at))
      .member("finished_at", time_if_any(record.finished_at));
}

void write_remark_members(const RunResult& result, JsonWriter& json) {
  write_notice_members(result, json);
  if (const auto& derivation = result.derivation) {
    json.member("report", to_string(derivation->kind))
        .member("made_at", describe_time(derivation->made_at))
        .member("run_verdict", to_string(derivation->run_verdict))
        .member("run_mappings", derivation->run_mappings);
  }
}

void write_table_members(const TableResult& table, JsonWriter& json) {
  if (!table.mapping.empty()) {
    json.member("mapping", table.mapping);
  }
  json.member("source", table.names[source_side])
      .member("target", unless_empty(table.names[target_side]))
      .member("verdict", to_string(table.verdict))
      .member("error", table.error)
      .member("key", table.key)
      .member("key_identity", to_string(table.key_identity))
      .member("strategy", to_string(table.strategy))
      .member("consistency", table.has_snapshot ? "snapshot" : "none")
      .member("partial", table.partial)
      .member("source_rows", table.totals[source_side].rows)
      .member("target_rows", table.totals[target_side].rows);
  write_counts(table.counts, json);
  write_numeric_differences(table, json);
  if (table.accepted) {
    json.member("accepted", true);
  }
  if (table.lag_seen.count() > 0) {
    json.member("lag_milliseconds", table.lag_seen.count());
  }
  write_notice_members(table, json);
  json.key("causes").begin_array();
  for (const Cause& cause : table.causes) {
    write_cause(cause, json);
  }
  json.end_array();
  if (table.evidence) {
    write_evidence(table, json);
  }
}

void write_difference_members(const Difference& difference,
                              const std::vector<std::string>& key_names, JsonWriter& json) {
  json.member("kind", to_string(difference.kind));
  const std::string key = difference.shown_key(source_side);
  json.key("key").raw(key_json(key_names, unpack(key)));
  if (const std::string target_key = difference.shown_key(target_side); target_key != key) {
    json.key("target_key").raw(key_json(key_names, unpack(target_key)));
  }
  if (difference.unsettled) {
    json.member("unsettled", true);
  }
  if (difference.resolved) {
    json.member("resolved", true);
  }
  if (difference.kind == DifferenceKind::changed) {
    json.key("fields").begin_array();
    for (const FieldDifference& field : difference.fields) {
      write_values(field, json.begin_object().member("column", field.column));
      json.end_object();
    }
    json.end_array();
  }
}

void write_rows_json(const RunResult& result, Output& output) {
  JsonWriter json(kIndentedLevels);
  write_run_members(result, json.begin_object());
  json.key("tables").begin_array();
  for (const TableResult& table : result.tables) {
    write_table_members(table, json.begin_object());
    json.key("differences").begin_array();
    uint64_t listed = 0;
    table.for_each_difference([&](const Difference& difference) {
      write_difference_members(difference, table.listed_columns, json.begin_object());
      output.write(json.end_object().take());
      ++listed;
    });
    json.end_array().member("differences_truncated", listed < table.counts.differences());
    json.end_object();
  }
  write_timing(result, json.end_array());
  output.write(json.end_object().take() + '\n');
}

void write_rows_json_lines(const RunResult& result, Output& output) {
  JsonWriter json;
  const auto end_line = [&] { output.write(json.end_object().take() + '\n'); };
  for (const TableResult& table : result.tables) {
    uint64_t listed = 0;
    table.for_each_difference([&](const Difference& difference) {
      json.begin_object().member("type", "difference").member("table", table.title());
      write_difference_members(difference, table.listed_columns, json);
      end_line();
      ++listed;
    });
    write_table_members(table, json.begin_object().member("type", "table"));
    json.member("differences_truncated", listed < table.counts.differences());
    end_line();
  }
  write_run_members(result, json.begin_object().member("type", "summary"));
  write_timing(result, json);
  end_line();
}

}  // namespace lockstep::inline report
