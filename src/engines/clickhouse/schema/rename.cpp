#include "engines/clickhouse/schema/rename.h"

#include <algorithm>

#include "engines/clickhouse/schema/table_change.h"

namespace lockstep::schema::clickhouse {
namespace {

// TABLE.COLUMN, where either may have dots inside quotes.
std::pair<std::string, std::string> split_column(const std::string& shown) {
  return read_whole(shown, [](Cursor& in) {
    std::string table = in.name();
    in.expect(".");
    return std::pair(std::move(table), in.name());
  });
}

class Renamer {
 public:
  explicit Renamer(Snapshot& state) : state_(state) {
    const Links links(state);
    for (const auto& [id, object] : state.objects) {
      if (object.parent.empty()) {
        relations_.push_back(relation_of(object, links));
      }
    }
  }

  void rename_table(const Rename& rename) {
    Relation& table = find(plain_name(rename.from));
    bool has_dictionary = false;
    for (Relation& other : relations_) {
      if (other.uses.erase(rename.from) > 0) {
        other.uses.insert(rename.to);
        has_dictionary |= other.kind == kDictionary;
      }
    }
    // The dictionary is replaced later in the plan.
    add(rename, "rename_table").sql = {fmt::format(
        "RENAME TABLE {} TO {}{}", sql_name(table.name), sql_name(plain_name(rename.to)),
        has_dictionary ? " SETTINGS check_table_dependencies = 0" : "")};
    new_names_[table.name] = plain_name(rename.to);
    table.name = plain_name(rename.to);
  }

  void rename_column(const Rename& rename) {
    const auto [old_table, from] = split_column(rename.from);
    const std::string to = split_column(rename.to).second;
    Relation& table = find(new_names_.contains(old_table) ? new_names_[old_table] : old_table);
    const Relation before = table;
    table.rename_column(from, to);
    Operation& operation = add(rename, "rename_column");
    const std::string obstacle = obstacle_to_renaming(before, from);
    if (obstacle.empty()) {
      operation.sql = {fmt::format("ALTER TABLE {} RENAME COLUMN {} TO {}", sql_name(table.name),
                                   sql_name(from), sql_name(to))};
      return;
    }
    const Operation copy = rebuild({before, table, {state_, state_}}, obstacle, {{to, from}});
    operation.sql = copy.sql;
    operation.hazards = copy.hazards;
    operation.reason = copy.reason;
  }

  std::vector<Operation> finish() {
    state_.objects.clear();
    add_relations(std::move(relations_), state_);
    return std::move(operations_);
  }

 private:
  Relation& find(const std::string& name) {
    const auto found = std::ranges::find(relations_, name, &Relation::name);
    if (found == relations_.end()) {
      throw make_error("INVALID_RENAME", "--rename: there is no table {}", shown_name(name));
    }
    return *found;
  }

  Operation& add(const Rename& rename, std::string type) {
    return operations_.emplace_back(Operation{.type = std::move(type),
                                              .kind = rename.kind,
                                              .object = rename.from,
                                              .from = rename.from,
                                              .to = rename.to,
                                              .takes_away = true});
  }

  std::string obstacle_to_renaming(const Relation& table, const std::string& column) const {
    if (!table.is_merge_tree()) {
      return "a column's name on this engine";
    }
    if (key_columns(table).contains(column)) {
      return "the name of a key column";
    }
    for (const Part* projection : table.all(kProjection)) {
      if (mentions(projection->spec["definition"]).contains(column)) {
        return "the name of a column under a projection";
      }
    }
    return "";
  }

  Snapshot& state_;
  std::vector<Relation> relations_;
  std::map<std::string, std::string> new_names_;
  std::vector<Operation> operations_;
};

}  // namespace

std::vector<Operation> apply_renames(Snapshot& from, const std::vector<Rename>& renames) {
  Renamer renamer(from);
  for (const Rename& rename : renames) {
    if (rename.kind == kTable) {
      renamer.rename_table(rename);
    } else {
      renamer.rename_column(rename);
    }
  }
  return renamer.finish();
}

}  // namespace lockstep::schema::clickhouse
