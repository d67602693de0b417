#include "engines/mysql/schema/online.h"

#include <algorithm>
#include "base/text.h"
#include "engines/mysql/schema/catalog.h"
#include "engines/mysql/schema/ties.h"
#include "engines/mysql/schema/versioning.h"
#include "schema/model/capacity.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

// What InnoDB does for a clause, from the cheapest.
enum class Cost { instant, in_place, rebuild, copy };

struct Way {
  Cost cost;
  std::string_view obstacle;  // Of a copy.
};

bool is_virtual_column(const Object* column) {
  return column != nullptr && column->spec[kGenerated].ends_with("VIRTUAL");
}

// The length takes one byte up to 255 bytes, and else two.
bool only_gains_room(const Object& from, const Object& to) {
  const TypeName before(from.spec[kType]);
  const TypeName after(to.spec[kType]);
  if (before.name != after.name || !before.is({"varchar", "varbinary", "enum", "set"})) {
    return false;
  }
  if (before.is({"enum", "set"})) {
    const size_t in_a_byte = before.is({"set"}) ? 8 : 256;
    return std::ranges::mismatch(before.arguments, after.arguments).in1 == before.arguments.end() &&
           (before.is({"set"})
                ? (before.arguments.size() - 1) / in_a_byte ==
                      (after.arguments.size() - 1) / in_a_byte
                : before.arguments.size() / in_a_byte == after.arguments.size() / in_a_byte);
  }
  const std::string& collation = to.spec[kCollation];
  const int width =
      collation.empty() || collation.starts_with("latin") || collation.starts_with("ascii")
          ? 1
          : (collation.starts_with("utf8mb3") || collation.starts_with("utf8_") ? 3 : 4);
  return after.number(0, 0) >= before.number(0, 0) &&
         (before.number(0, 0) * width > 255) == (after.number(0, 0) * width > 255);
}

Way way_of_new_column(const Object& column) {
  const std::string& preset = column.spec[kDefault];
  if (counts(column) || column.spec[kGenerated].ends_with("STORED")) {
    return {Cost::copy, "a new counter or stored column is filled under a lock"};
  }
  if (!preset.starts_with('\'') && contains(preset, "(") &&
      !to_lower(preset).starts_with("current_timestamp")) {
    return {Cost::copy, "a computed default is filled in under a lock"};
  }
  return {is_virtual_column(&column) ? Cost::in_place : Cost::instant, ""};
}

Way way_of_column(const Clause& clause, const Changes& changes) {
  if (clause.before == nullptr) {
    return way_of_new_column(*clause.after);
  }
  if (clause.after == nullptr) {
    return {is_virtual_column(clause.before)
                ? Cost::in_place
                : (clause.before->spec.has(kGenerated) ? Cost::rebuild : Cost::instant),
            ""};
  }
  const Attributes changed = changes.differences(*clause.before, *clause.after);
  if (changed.contains(kCollation) ||
      (changed.contains(kType) && !only_gains_room(*clause.before, *clause.after))) {
    return {Cost::copy, "a new type or collation copies the table"};
  }
  if (clause.after->spec.has(kGenerated) || clause.before->spec.has(kGenerated) ||
      counts(*clause.before) != counts(*clause.after) ||
      clause.hazards.contains(Hazard::data_loss) ||
      (changed.contains(kExtra) && contains(clause.after->spec[kExtra], "CHECK"))) {
    return {Cost::copy, "the column's values are computed or checked under a lock"};
  }
  if (changed.contains(kNotNull)) {
    return {Cost::rebuild, ""};
  }
  return {changed == Attributes{kDefault} ? Cost::instant : Cost::in_place, ""};
}

// Such an index is kept in a hidden column or table.
bool is_special_index(const Object& index) {
  const std::string& keyword = index.spec[kIndexKind];
  return index.kind == kIndex &&
         (keyword.starts_with("FULLTEXT") || keyword.starts_with("SPATIAL") ||
          keyword.starts_with("VECTOR") || contains(index.spec[kDefinition], "USING HASH") ||
          std::ranges::count(key_columns(index), "") > 0);
}

Way way_of_key(const Clause& clause, const std::vector<Clause>& all) {
  const Object& key = clause.object();
  if (is_primary(key)) {
    const bool has_successor = std::ranges::any_of(
        all, [](const Clause& each) { return each.after != nullptr && is_primary(*each.after); });
    return has_successor ? Way{Cost::rebuild, ""}
                         : Way{Cost::copy, "dropping the primary key copies the table"};
  }
  if (clause.after != nullptr && key.kind != kIndex) {
    return {Cost::copy, "the rows are checked against a new constraint under a lock"};
  }
  const bool is_costly = is_special_index(key) &&
                         (clause.after != nullptr || key.spec[kIndexKind].ends_with("UNIQUE KEY") ||
                          key.spec[kIndexKind] == "KEY");
  return is_costly ? Way{Cost::copy,
                         "a full-text, spatial, hashed or functional index is changed under a lock"}
                   : Way{Cost::in_place, ""};
}

Way way_of_options(const Clause& clause, const Changes& changes) {
  Cost cost = Cost::in_place;
  for (const std::string& name : changes.differences(*clause.before, *clause.after)) {
    if (name == kCollation || name == "option ROW_FORMAT" || name == "option KEY_BLOCK_SIZE") {
      cost = Cost::rebuild;
    } else if (name != "option COMMENT" && !name.starts_with("option STATS_") &&
               (name != kPartitioning || clause.place == Place::partitioning)) {
      return {Cost::copy, "the table is copied into its new form"};
    }
  }
  return {cost, ""};
}

// What keeps InnoDB from rebuilding the table, or from changing its columns at once, beside
// writers.
std::string_view obstacle_to_rebuilding(const Object& table, const Changes& changes) {
  const Links::Objects& parts = changes.links(Side::from).children(table.id());
  if (std::ranges::any_of(parts, [](const Object* part) { return is_special_index(*part); })) {
    return "a table with a full-text, spatial, hashed or functional index is rebuilt under a lock";
  }
  const bool indexes_virtual = std::ranges::any_of(parts, [&](const Object* part) {
    return part->kind == kIndex && std::ranges::any_of(part->needs, [&](const std::string& id) {
             return is_virtual_column(changes.from().find(id));
           });
  });
  return is_versioned(table) || (indexes_virtual && is_mariadb(changes.from()))
             ? "a table with versions or an indexed virtual column is rebuilt under a lock"
             : "";
}

}  // namespace

Online plan_online(const Object& table, const std::vector<Clause>& clauses,
                   const Changes& changes) {
  if (table.spec[std::string(kOptionPrefix) + "ENGINE"] != "InnoDB") {
    return {.obstacle = "only InnoDB alters a table beside its writers"};
  }
  Cost cost = Cost::instant;
  bool moves_rows = false;
  size_t virtual_columns = 0;
  for (const Clause& clause : clauses) {
    const std::string& kind = clause.object().kind;
    const Way way = kind == kColumn ? way_of_column(clause, changes)
                                    : (kind == kTable ? way_of_options(clause, changes)
                                                      : way_of_key(clause, clauses));
    if (way.cost == Cost::copy) {
      return {.obstacle = std::string(way.obstacle)};
    }
    const bool is_virtual = is_virtual_column(&clause.object());
    cost = std::max(cost, way.cost);
    virtual_columns += is_virtual ? 1 : 0;
    moves_rows =
        moves_rows || way.cost == Cost::rebuild ||
        (kind == kColumn && !is_virtual && (clause.before == nullptr || clause.after == nullptr));
  }
  if (virtual_columns > 0 &&
      (virtual_columns < clauses.size() || clauses.front().place != clauses.back().place ||
       table.spec.has(kPartitioning))) {
    return {.obstacle = "a virtual column comes or goes online only in a statement of its own"};
  }
  if (const std::string_view obstacle = moves_rows ? obstacle_to_rebuilding(table, changes) : "";
      !obstacle.empty()) {
    return {.obstacle = std::string(obstacle)};
  }
  // MariaDB takes INPLACE as the worst that it may do, and MySQL as an order to rebuild.
  const bool is_instant = cost == Cost::instant && !is_mariadb(changes.from()) &&
                          table.spec[std::string(kOptionPrefix) + "ROW_FORMAT"] != "COMPRESSED";
  return {.algorithm =
              is_instant ? "ALGORITHM=INSTANT, LOCK=DEFAULT" : "ALGORITHM=INPLACE, LOCK=NONE"};
}

bool is_mariadb(const Snapshot& state) { return state.settings["product"] == "MariaDB"; }

}  // namespace lockstep::schema::mysql
