#include <algorithm>

#include "engines/postgres/schema/annotations.h"
#include "engines/postgres/schema/handlers/parts.h"
#include "engines/postgres/schema/hierarchy.h"
#include "engines/postgres/schema/type_names.h"

namespace lockstep::schema::postgres {
namespace {

// The id of the topmost rebuilt table that the rows of `from` are in before and after; or empty.
std::string carrier_of(const Object& from, const Changes& changes) {
  const Object* to = changes.to().find(from.id());
  const Links::Objects after = to != nullptr ? lineage(*to, changes.to()) : Links::Objects();
  std::string carrier;
  for (const Object* table : lineage(from, changes.from())) {
    if (changes.action(table->id()) == ChangeAction::rebuilt &&
        (to == nullptr || std::ranges::find(after, table->name, &Object::name) != after.end())) {
      carrier = table->id();
    }
  }
  return carrier;
}

// Returns the condition that leaves out the partitions which take their rows elsewhere.
std::string empty_partitions(const Object& from, Steps& steps) {
  const Changes& changes = steps.changes();
  std::vector<std::string> leaving;
  std::vector<std::string> staying;
  for (const Object* leaf : descendants(from.id(), changes.from(), changes.links(Side::from))) {
    if (leaf->spec.has("partition_key")) {
      continue;
    }
    if (carrier_of(*leaf, changes) != from.id()) {
      leaving.push_back(text_or_null(qualified(leaf->name)) + "::regclass");
    } else if (!changes.vanishes(leaf->id())) {
      staying.push_back(qualified(leaf->name));
    }
  }
  if (!staying.empty()) {
    steps.add(from, "empty_partitions", kSchemas).sql("TRUNCATE {}", join(staying, ", "));
  }
  return leaving.empty() ? "" : " WHERE tableoid NOT IN (" + join(leaving, ", ") + ')';
}

}  // namespace

bool are_rows_saved(const Object& from, const Changes& changes) {
  return !carrier_of(from, changes).empty();
}

// The copy holds text, so that it does not stand in the way of types that change too.
void carry_rows(const Object& from, const Object& to, Steps& steps) {
  const Changes& changes = steps.changes();
  if (carrier_of(from, changes) != from.id()) {
    return;
  }
  const std::string table = qualified(to.name);
  const std::string copy = schema_of(to.name) + '.' + working_name("rows", to);
  Step& restore = steps.follow(to, "restore_rows", kRestoreRows);
  restore.risks({Hazard::table_rewrite, Hazard::long_lock, Hazard::may_fail});
  std::vector<std::string> names;
  std::vector<std::string> saved;
  std::vector<std::string> restored;
  for (const Object* column : columns_of(to.id(), changes.links(Side::to))) {
    const Object* before = changes.from().find(column->id());
    if (before != nullptr && loses_values(*before, *column, changes)) {
      restore.risks({Hazard::data_loss});
    }
    if (before == nullptr || column->spec.has("generated")) {
      continue;
    }
    const std::string& name = names.emplace_back(last_part(column->name));
    const std::string& type = column->spec[kType];
    saved.push_back(name + "::text");
    restored.push_back(or_else(convert(name, "text", type, changes.to(), false).expression, name));
    restore.risks(convert(name, before->spec[kType], type, changes.to(), false).hazards);
  }
  const bool is_partitioned = from.spec.has("partition_key");
  const std::string source =
      is_partitioned ? table + empty_partitions(from, steps) : "ONLY " + table;
  // With row_security off, a policy that hides rows is an error instead of a loss.
  steps.add(from, "save_rows", kSaveRows)
      .shows("", for_display(copy))
      .risks({Hazard::table_rewrite, Hazard::long_lock})
      .sql("LOCK TABLE {}", table)
      .sql("SET LOCAL row_security = off")
      .sql("CREATE TABLE {} AS SELECT {} FROM {}", copy, join(saved, ", "), source);
  if (!names.empty()) {
    restore.sql("INSERT INTO {} ({}) OVERRIDING SYSTEM VALUE SELECT {} FROM {}", table,
                join(names, ", "), join(restored, ", "), copy);
  }
  restore.sql("DROP TABLE {}", copy);
}

}  // namespace lockstep::schema::postgres
