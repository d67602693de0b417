#include "base/text.h"
#include "engines/clickhouse/schema/syntax/ddl.h"
#include "engines/clickhouse/schema/table_change.h"

namespace lockstep::schema::clickhouse {
namespace {

bool loses_values(const TableChange& change) {
  for (const Part* column : change.from.all(kColumn)) {
    const Part* wanted = change.to.find(kColumn, column->name);
    if (wanted == nullptr ? is_stored(*column) : loses_readings(*column, *wanted, change)) {
      return true;
    }
    if (wanted == nullptr || column->spec["default"].starts_with("EPHEMERAL")) {
      continue;
    }
    if ((change.changes(column->name, "ttl") && wanted->spec.has("ttl")) ||
        (change.changes(column->name, kType) &&
         conversion_hazards(column->spec[kType], wanted->spec[kType])
             .contains(Hazard::data_loss))) {
      return true;
    }
  }
  return false;
}

// Two tables cannot share a path in Keeper, so the server will refuse to create the second.
bool keeps_keeper_path(const TableChange& change) {
  const auto path = [](const Spec& spec) {
    const std::string& engine = spec["engine"];
    const size_t start = engine.find("('");
    return !engine.starts_with("replicated") || start == std::string::npos
               ? ""
               : engine.substr(start, engine.find('\'', start + 2) - start);
  };
  const std::string wanted = path(change.after);
  return !wanted.empty() && wanted == path(change.before) && !contains(wanted, "{uuid}");
}

std::string copied_value(const Part& old, const Part& column) {
  const std::string detour = old.spec.has(kType) && column.spec.has(kType)
                                 ? detour_type(old.spec[kType], column.spec[kType])
                                 : "";
  return detour.empty() ? sql_name(old.name)
                        : fmt::format("CAST({} AS {})", sql_name(old.name), detour);
}

// A MATERIALIZED column keeps its values, as it does under ALTER: now() would not come out the
// same.
std::string copy_statement(const TableChange& change, const std::string& copy,
                           const std::map<std::string, std::string>& sources) {
  Texts targets;
  Texts values;
  bool has_materialized = false;
  for (const Part* column : change.to.all(kColumn)) {
    const auto source = sources.find(column->name);
    const Part* old =
        change.from.find(kColumn, source == sources.end() ? column->name : source->second);
    if (old != nullptr && is_stored(*column) && !old->spec["default"].starts_with("EPHEMERAL")) {
      targets.push_back(sql_name(column->name));
      values.push_back(copied_value(*old, *column));
      has_materialized |= column->spec["default"].starts_with("MATERIALIZED");
    }
  }
  if (targets.empty()) {
    return "";
  }
  return fmt::format(
      "INSERT INTO {} ({})\nSELECT {} FROM {}\n"
      "SETTINGS max_partitions_per_insert_block = 0, insert_deduplicate = 0{}",
      copy, join(targets, ", "), join(values, ", "), sql_name(change.from.name),
      has_materialized ? ", insert_allow_materialized_columns = 1" : "");
}

void show_difference(const TableChange& change, Operation& operation) {
  Texts before;
  Texts after;
  for (const auto& [attribute, keyword] : kStorageClauses) {
    if (attribute == "settings" ? change.settings.empty() : !change.differs(attribute)) {
      continue;
    }
    for (auto [table, texts] : {std::pair(&change.from, &before), std::pair(&change.to, &after)}) {
      if (table->spec.has(attribute)) {
        texts->push_back(fmt::format("{} {}", keyword, table->spec[attribute]));
      }
    }
  }
  for (const auto& [name, attributes] : change.columns) {
    before.push_back(sql_name(name) + ' ' + definition_of(*change.from.find(kColumn, name)));
    after.push_back(sql_name(name) + ' ' + definition_of(*change.to.find(kColumn, name)));
  }
  for (const auto& [kind, list] : kPartKinds) {
    for (const Part* part : change.dropped(kind)) {
      before.push_back(make_id(kind, sql_name(part->name)));
    }
    for (const Part* part : change.added(kind)) {
      after.push_back(make_id(kind, sql_name(part->name)));
    }
  }
  operation.from = join(before, ", ");
  operation.to = join(after, ", ");
}

}  // namespace

std::string rebuild_name(const std::string& table) { return table + "__rebuild"; }

Operation rebuild(const TableChange& change, const std::string& why,
                  const std::map<std::string, std::string>& sources) {
  Operation operation{.type = "rebuild_table",
                      .kind = std::string(kTable),
                      .object = shown_name(change.to.name),
                      .reason = "ALTER cannot change " + why};
  show_difference(change, operation);
  // Reading a queue would consume it, and a Set cannot be read.
  if (!change.from.stores_rows() || !change.to.stores_rows() || change.from.family() == "set") {
    operation.type = "replace_table";
    operation.sql = {create_statement(change.to, true)};
    if (change.from.stores_rows()) {
      operation.hazards = {Hazard::data_loss};
    }
    return operation;
  }

  Relation next = change.to;
  next.name = rebuild_name(next.name);
  // The server would put the temporary name in for good.
  next.spec.set("engine", replace_all(next.spec["engine"], "{table}", change.to.name));
  const std::string table = sql_name(change.to.name);
  const std::string copy = sql_name(next.name);
  operation.sql = {create_statement(next), copy_statement(change, copy, sources),
                   fmt::format("EXCHANGE TABLES {} AND {}", table, copy),
                   fmt::format("DROP TABLE {} SYNC", copy)};
  std::erase(operation.sql, "");
  operation.reason += "; stop writers first, since rows that arrive during the copy are lost";
  operation.hazards = {Hazard::table_rewrite};
  if (sources.empty() && (loses_values(change) || loses_rows(change))) {
    operation.hazards.insert(Hazard::data_loss);
  }
  if (!change.added(kConstraint).empty()) {
    operation.hazards.insert(Hazard::may_fail);
  }
  if (keeps_keeper_path(change)) {
    operation.reason += "; the new table needs a Keeper path of its own, such as one with {uuid}";
    operation.hazards.insert(Hazard::may_fail);
  }
  return operation;
}

}  // namespace lockstep::schema::clickhouse
