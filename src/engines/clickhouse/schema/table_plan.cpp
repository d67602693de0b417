#include <algorithm>
#include <functional>

#include "base/text.h"
#include "engines/clickhouse/schema/late_columns.h"
#include "engines/clickhouse/schema/syntax/canonical.h"
#include "engines/clickhouse/schema/syntax/ddl.h"
#include "engines/clickhouse/schema/table_change.h"

namespace lockstep::schema::clickhouse {
namespace {

using Parts = std::vector<const Part*>;

// Each column after those of `columns` that its default or TTL uses.
Parts in_dependency_order(const Parts& columns) {
  Parts ordered;
  std::set<const Part*> seen;
  const std::function<void(const Part*)> visit = [&](const Part* column) {
    if (!seen.insert(column).second) {
      return;
    }
    for (const std::string& name : mentions(column->spec["default"] + ' ' + column->spec["ttl"])) {
      const auto used = std::ranges::find(columns, name, &Part::name);
      if (used != columns.end()) {
        visit(*used);
      }
    }
    ordered.push_back(column);
  };
  std::ranges::for_each(columns, visit);
  return ordered;
}

// The indexes of a longest rising subsequence.
std::set<size_t> longest_run(const std::vector<size_t>& values) {
  std::vector<size_t> ends;
  std::vector<size_t> previous(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const auto at =
        std::ranges::lower_bound(ends, values[i], {}, [&](size_t k) { return values[k]; });
    previous[i] = at == ends.begin() ? i : *(at - 1);
    (at == ends.end() ? ends.emplace_back() : *at) = i;
  }
  std::set<size_t> run;
  for (size_t i = ends.empty() ? 0 : ends.back(); !ends.empty() && run.insert(i).second;) {
    i = previous[i];
  }
  return run;
}

std::string keyword_of(const Part& column, Attribute attribute) {
  const std::string& text = column.spec[attribute];
  return to_upper(attribute == "default" ? text.substr(0, text.find_first_of(" ('[-"))
                                         : attribute.name);
}

class Planner {
 public:
  Planner(const TableChange& change, bool online)
      : change_(change), from_(change.from), to_(change.to), online_(online) {
    for (const Part* column : from_.all(kColumn)) {
      order_.push_back(column->name);
    }
  }

  TablePlan plan() {
    drop_parts();
    write_late_columns();
    change_settings();
    add_columns();
    for (const auto& [name, attributes] : change_.columns) {
      const Part& column = *from_.find(kColumn, name);
      alter_column(must_be_written(column, change_) ? as_written(column) : column,
                   *to_.find(kColumn, name), attributes);
    }
    change_clauses();
    add_parts();
    drop_constraints();
    move_columns();
    TablePlan result{.early = std::exchange(operations_, {})};
    drop_columns();
    result.late = std::move(operations_);
    return result;
  }

 private:
  Operation& start(std::string type, const Part* part, std::string from, std::string to) {
    const std::string table = shown_name(to_.name);
    return operations_.emplace_back(
        Operation{.type = std::move(type),
                  .kind = part == nullptr ? std::string(kTable) : part->kind,
                  .object = part == nullptr ? table : table + '.' + shown_name(part->name),
                  .from = std::move(from),
                  .to = std::move(to)});
  }

  template <typename... Args>
  void alter(fmt::format_string<Args...> command, Args&&... args) {
    operations_.back().sql.push_back(
        fmt::format("ALTER TABLE {} {}", sql_name(to_.name),
                    fmt::format(command, std::forward<Args>(args)...)));
  }

  void risk(Hazard hazard) {
    if (from_.stores_rows()) {
      operations_.back().hazards.insert(hazard);
    }
  }

  // The server refuses to convert a column under a projection, and older ones under an index.
  std::string converted_column_of(const Part& part) const {
    const Names used = part.kind == kConstraint ? Names() : mentions(part.spec["definition"]);
    for (const auto& [name, attributes] : change_.columns) {
      if (attributes.contains(kType) && (used.contains(name) || used.contains("*"))) {
        return name;
      }
    }
    const Parts dropped = change_.dropped(kColumn);
    return used.contains("*") && !dropped.empty() ? dropped.front()->name : "";
  }

  // Whether `part` cannot stay as `other` has it. Sets `reason` if it has not changed itself.
  bool is_replaced(const Part& part, const Relation& other, std::string& reason) const {
    const Part* twin = other.find(part.kind, part.name);
    if (twin == nullptr || (twin->spec != part.spec && canonical(*twin) != canonical(part))) {
      return true;
    }
    const std::string column = converted_column_of(part);
    reason = column.empty() ? ""
                            : fmt::format("because of the change to column {}.{}",
                                          shown_name(to_.name), shown_name(column));
    return !column.empty();
  }

  void drop_parts() {
    for (const Part& part : from_.parts) {
      if (std::string reason;
          part.kind != kColumn && part.kind != kConstraint && is_replaced(part, to_, reason)) {
        drop_part(part, reason);
      }
    }
  }

  // After their successors are added: the server never checks the rows that came in between.
  void drop_constraints() {
    for (const Part* constraint : change_.dropped(kConstraint)) {
      drop_part(*constraint, "");
    }
  }

  void drop_part(const Part& part, const std::string& reason) {
    Operation& operation = start("drop_" + part.kind, &part, definition_of(part), "");
    operation.reason = reason;
    operation.takes_away = to_.find(part.kind, part.name) == nullptr;
    alter("DROP {} {}", to_upper(part.kind), sql_name(part.name));
  }

  void write_late_columns() {
    for (const Part* column : from_.all(kColumn)) {
      if (must_be_written(*column, change_)) {
        Operation& operation = start("materialize_column", column, "", "");
        operation.reason = "so that rows which do not store it keep their values";
        operation.sql = writing_statements(*column, from_);
        risk(Hazard::table_rewrite);
      }
    }
  }

  void add_parts() {
    const Part* previous_index = nullptr;
    for (const Part& part : to_.parts) {
      if (std::string reason; part.kind != kColumn && is_replaced(part, from_, reason)) {
        const std::string verb = part.kind == kConstraint ? "add_" : "create_";
        start(verb + part.kind, &part, "", definition_of(part)).reason = reason;
        add_part(part, previous_index);
      }
      previous_index = part.kind == kIndex ? &part : previous_index;
    }
  }

  void add_part(const Part& part, const Part* previous_index) {
    const std::string name = to_upper(part.kind) + ' ' + sql_name(part.name);
    const bool has_place = part.kind == kIndex && &part != to_.all(kIndex).back();
    const bool replaces = part.kind == kConstraint && from_.find(part.kind, part.name) != nullptr;
    alter("{}ADD {} {}{}", replaces ? "DROP " + name + ", " : "", name, definition_of(part),
          !has_place                  ? ""
          : previous_index == nullptr ? " FIRST"
                                      : " AFTER " + sql_name(previous_index->name));
    if (part.kind != kConstraint) {
      alter("MATERIALIZE {}{}", name, online_ ? "" : " SETTINGS mutations_sync = 2");
    }
  }

  void change_settings() {
    const auto& [modified, reset] = change_.settings;
    if (change_.settings.empty()) {
      return;
    }
    Settings old = parse_settings(from_.spec["settings"]);
    std::erase_if(old, [&](const auto& entry) {
      return !change_.settings.modified.contains(entry.first) &&
             !change_.settings.reset.contains(entry.first);
    });
    start("alter_table_settings", nullptr, settings_text(old), settings_text(modified));
    if (!modified.empty()) {
      alter("MODIFY SETTING {}", settings_text(modified));
    }
    if (!reset.empty()) {
      alter("RESET SETTING {}", join({reset.begin(), reset.end()}, ", "));
    }
  }

  // Puts the column behind the nearest one that precedes it in the new table and exists by now.
  std::string place(const Part& column) {
    std::erase(order_, column.name);
    auto position = order_.begin();
    for (const Part* earlier : to_.all(kColumn)) {
      if (earlier == &column) {
        break;
      }
      const auto found = std::ranges::find(order_, earlier->name);
      position = found == order_.end() ? position : found + 1;
    }
    std::string clause =
        position == order_.begin() ? " FIRST" : " AFTER " + sql_name(*(position - 1));
    order_.insert(position, column.name);
    return clause;
  }

  std::string addition(const Part& column) {
    const std::string where = place(column);
    return fmt::format("ADD COLUMN {} {}{}", sql_name(column.name), definition_of(column),
                       order_.back() == column.name ? "" : where);
  }

  void add_columns() {
    const Names in_key = change_.differs("order_by") ? change_.appended_key_columns() : Names();
    if (change_.differs("order_by")) {
      // The server takes a new element of the key only in the statement that adds its column.
      Texts commands;
      for (const std::string& name : in_key) {
        commands.push_back(addition(*to_.find(kColumn, name)));
      }
      const std::string key =
          to_.spec.has("order_by") ? to_.spec["order_by"] : to_.spec["primary_key"];
      commands.push_back("MODIFY ORDER BY " + key);
      start("alter_order_by", nullptr, from_.spec["order_by"], key);
      alter("{}", join(commands, ", "));
      if (in_key.empty() && !is_listed(to_.family(), "mergetree replicatedmergetree")) {
        risk(Hazard::data_loss);
      }
    }
    for (const Part* column : in_dependency_order(change_.added(kColumn))) {
      if (!in_key.contains(column->name)) {
        start("add_column", column, "", definition_of(*column));
        alter("{}{}", addition(*column), is_nested(*column) ? " SETTINGS flatten_nested = 0" : "");
      }
    }
  }

  void remove_property(const Part& column, Attribute attribute) {
    const std::string name = sql_name(column.name);
    if (attribute == "statistics") {
      alter("DROP STATISTICS {}", name);
    } else {
      alter("MODIFY COLUMN {} REMOVE {}", name, keyword_of(column, attribute));
    }
  }

  void alter_property(const Part& from, const Part& to, const std::string& attribute) {
    const bool is_set = canonical(to).has(attribute);
    const bool has_plain_name = attribute == "default" || attribute == "comment";
    start(has_plain_name ? (is_set ? "set_" : "drop_") + attribute : "alter_column_" + attribute,
          &to, from.spec[attribute], to.spec[attribute]);
    if (attribute == "comment") {
      alter("COMMENT COLUMN {} {}", sql_name(to.name), string_literal(to.spec[attribute]));
      return;
    }
    if (!is_set || (attribute == "settings" && from.spec.has(attribute))) {
      remove_property(from, attribute);
    }
    if (is_set) {
      alter("MODIFY COLUMN {} {}{}", sql_name(to.name),
            to.spec.has(kType) ? to.spec[kType] + ' ' : "", clause_of(to, attribute));
    }
    if (attribute == "ttl" ? is_set && is_stored(from)
                           : attribute == "default" && loses_readings(from, to, change_)) {
      risk(Hazard::data_loss);
    }
  }

  // The default and the codec go with the type, since the old ones may not fit it.
  void convert(const Part& from, const Part& to, const Attributes& attributes) {
    start("alter_column_type", &to, from.spec[kType], to.spec[kType]);
    if (const std::string detour = detour_type(from.spec[kType], to.spec[kType]);
        !detour.empty() && is_stored(from)) {
      alter("MODIFY COLUMN {} {} SETTINGS mutations_sync = 2", sql_name(to.name), detour);
    }
    Part stated{.kind = to.kind, .spec = {{"type", to.spec[kType]}, {"codec", to.spec["codec"]}}};
    if (from.spec.has("default") || attributes.contains("default")) {
      stated.spec.set("default", to.spec["default"]);
    }
    const bool needs_filler = !stated.spec.has("default") && is_nullable(from.spec[kType]) &&
                              !is_nullable(to.spec[kType]);
    if (needs_filler) {
      stated.spec.set("default", fmt::format("DEFAULT defaultValueOfTypeName({})",
                                             string_literal(to.spec[kType])));
    }
    alter("MODIFY COLUMN {} {}", sql_name(to.name), definition_of(stated));
    if (needs_filler) {
      remove_property({.name = to.name, .spec = stated.spec}, "default");
    }
    for (const Hazard hazard : conversion_hazards(from.spec[kType], to.spec[kType])) {
      if (is_stored(from)) {
        risk(hazard);
      }
    }
    if (loses_readings(from, to, change_)) {
      risk(Hazard::data_loss);
    }
  }

  void alter_column(const Part& from, const Part& to, const Attributes& attributes) {
    const bool converts = attributes.contains(kType);
    Part old = from;
    for (const std::string& attribute : attributes) {
      if (!canonical(to).has(attribute)) {
        alter_property(old, to, attribute);
        old.spec.erase(attribute);
      }
    }
    if (converts) {
      convert(old, to, attributes);
    }
    for (const std::string& attribute : attributes) {
      const bool is_done = converts && is_listed(attribute, "type default codec");
      if (!is_done && canonical(to).has(attribute)) {
        alter_property(from, to, attribute);
      }
    }
  }

  void change_clauses() {
    for (const auto& [attribute, keyword] :
         {Clause{"sample_by", "SAMPLE BY"}, Clause{"ttl", "TTL"}}) {
      if (!change_.differs(attribute)) {
        continue;
      }
      const std::string& text = to_.spec[attribute];
      start(fmt::format("alter_{}", attribute.name), nullptr, from_.spec[attribute], text);
      alter("{}", text.empty() ? fmt::format("REMOVE {}", keyword)
                               : fmt::format("MODIFY {} {}", keyword, text));
      if (attribute == "ttl" && !text.empty()) {
        risk(Hazard::table_rewrite);
        if (deletes_rows(change_.after)) {
          risk(Hazard::data_loss);
        }
      }
    }
    if (change_.differs("comment")) {
      start(to_.spec.has("comment") ? "set_comment" : "drop_comment", nullptr,
            from_.spec["comment"], to_.spec["comment"]);
      alter("MODIFY COMMENT {}", string_literal(to_.spec["comment"]));
    }
  }

  // As few as can be: the columns of a longest run that is in order stay.
  void move_columns() {
    const Parts columns = to_.all(kColumn);
    std::vector<size_t> positions;
    for (const Part* column : columns) {
      positions.push_back(
          static_cast<size_t>(std::ranges::find(order_, column->name) - order_.begin()));
    }
    const std::set<size_t> staying = longest_run(positions);
    for (size_t i = 0; i < columns.size(); ++i) {
      if (staying.contains(i)) {
        continue;
      }
      const Part& column = *columns[i];
      const Part* old = from_.find(kColumn, column.name);
      const std::string where = place(column);
      start("move_column", &column, "", where.substr(1));
      const std::string& type =
          (column.spec.has(kType) || old == nullptr ? column : *old).spec[kType];
      alter("MODIFY COLUMN {} {}{}", sql_name(column.name),
            type.empty() ? column.spec["default"] : type, where);
    }
  }

  void drop_columns() {
    Parts columns = in_dependency_order(change_.dropped(kColumn));
    std::ranges::reverse(columns);
    for (const Part* column : columns) {
      start("drop_column", column, definition_of(*column), "").takes_away = true;
      alter("DROP COLUMN {}", sql_name(column->name));
      if (is_stored(*column)) {
        risk(Hazard::data_loss);
      }
    }
  }

  const TableChange& change_;
  const Relation& from_;
  const Relation& to_;
  bool online_;
  Texts order_;  // Of the columns, after the operations so far.
  std::vector<Operation> operations_;
};

}  // namespace

TablePlan plan_table(const TableChange& change, bool online) {
  if (const std::string obstacle = change.obstacle(); !obstacle.empty()) {
    return {.early = {rebuild(change, obstacle)}};
  }
  return Planner(change, online).plan();
}

}  // namespace lockstep::schema::clickhouse
