#include "engines/postgres/schema/rename.h"

#include <algorithm>
#include <functional>

#include "engines/postgres/schema/engine.h"
#include "engines/postgres/schema/hierarchy.h"
#include "engines/postgres/schema/mentions.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

using Names = std::map<std::string, std::string>;  // New names by old id.
using Edit = std::function<std::string(const Object&, const std::string&)>;

// The attributes that can name a relation or a column.
constexpr AttributeList kMentions{"arguments", "attached_to", "attributes",    "check",
                                  "column",    "columns",     "default",       "definition",
                                  "generated", "of",          "partition_key", "result",
                                  "sequence",  "type",        "using",         "reference"};

bool holds_query(const Object& object) {
  return object.kind == kView || object.kind == kMaterializedView;
}

class Renamer {
 public:
  Renamer(Snapshot& from, const Snapshot& to) : from_(from), to_(to) {}

  void rename_table(const std::string& before, const std::string& after) {
    std::string name = before;
    if (const std::string schema = schema_of(after); schema != schema_of(before)) {
      require_schema(schema);
      name = name_in(schema, last_part(before));
      record("move_table", kTable, before, name,
             fmt::format("ALTER TABLE {} SET SCHEMA {}", qualified(before), schema));
      move_with_parts(before, name);
    }
    if (name != after) {
      record("rename_table", kTable, name, after,
             fmt::format("ALTER TABLE {} RENAME TO {}", qualified(name), last_part(after)));
      rename_relation(make_id(kTable, name), after);
    }
    touched_.insert(make_id(kTable, after));
  }

  // Tables are renamed first, so the column's table has its new name.
  void rename_column(const std::string& before, const std::string& after) {
    const std::string table = leading_parts(after);
    record("rename_column", kColumn, table + '.' + last_part(before), after,
           fmt::format("ALTER TABLE {} RENAME COLUMN {} TO {}", qualified(table), last_part(before),
                       last_part(after)));
    std::vector<std::string> tables{table};
    for (const Object* below : descendants(make_id(kTable, table), from_, Links(from_))) {
      tables.push_back(below->name);
    }
    for (const std::string& each : tables) {
      const ColumnRename rename{qualified(each), last_part(before), last_part(after)};
      const std::string id = make_id(kColumn, each + '.' + rename.before);
      const std::string table_id = make_id(kTable, each);
      apply(family_names(id, each + '.' + rename.after),
            [&](const Object& object, const std::string& sql) {
              if (object.id() != table_id && !has(object.needs, id)) {
                return sql;
              }
              const bool is_own = object.parent == table_id || object.id() == table_id ||
                                  object.kind == kStatistics;
              return holds_query(object) ? query_with_column_renamed(sql, rename)
                                         : with_column_renamed(sql, rename, is_own);
            });
      touched_.insert(table_id);
    }
  }

  // A type or a sequence.
  void rename_whole(const Rename& rename) {
    if (schema_of(rename.from) != schema_of(rename.to)) {
      throw make_error("INVALID_RENAME",
                       "--rename: only a table can move to another schema, and {} is none",
                       rename.from);
    }
    const std::string id = make_id(rename.kind, rename.from);
    record("rename_" + rename.kind, rename.kind, rename.from, rename.to,
           fmt::format(
               "ALTER {} RENAME TO {}",
               static_cast<const Handler&>(engine().handler(from_.at(id))).reference(from_.at(id)),
               last_part(rename.to)));
    operations_.back().takes_away = true;
    rename_relation(id, rename.to);
  }

  // Types are renamed first, so the enum has its new name.
  void rename_label(const Rename& rename) {
    const std::string type = leading_parts(rename.to);
    const std::string before = last_part(rename.from);
    const std::string after = last_part(rename.to);
    record("rename_enum_label", kEnum, type, type,
           fmt::format("ALTER TYPE {} RENAME VALUE {} TO {}", qualified(type), before, after));
    Operation& operation = operations_.back();
    std::tie(operation.from, operation.to, operation.takes_away) = std::tuple(before, after, true);
    Spec& spec = from_.objects.at(make_id(kEnum, type)).spec;
    std::vector<std::string> labels = split_list(spec["labels"]);
    std::ranges::replace(labels, before, after);
    spec.set("labels", join(labels, ", "));
    apply({}, [&](const Object& /*object*/, const std::string& sql) {
      return with_label_renamed(sql, qualified(type), before, after);
    });
  }

  // Indexes and constraints, all at once: each pass costs as much as the state is large.
  void rename_parts(const std::vector<Rename>& renames) {
    const Links links(from_);
    std::set<std::string> taken;
    for (const auto& [id, object] : from_.objects) {
      const std::vector<std::string> claims = engine().handler(object).claims(object);
      taken.insert(claims.begin(), claims.end());
    }
    Names names;
    Names indexes;  // As SQL.
    for (const Rename& rename : renames) {
      const Object& part = from_.at(make_id(rename.kind, rename.from));
      const Object& wanted = to_.at(make_id(rename.kind, rename.to));
      const std::vector<std::string> claims = engine().handler(wanted).claims(wanted);
      if ((claims.empty() || !taken.contains(claims.front())) && !has_copies(part, links)) {
        const std::string prefix = schema_of(name_of(part.parent)) + '.';
        record("rename_" + std::string(part.kind == kIndex ? kIndex : kConstraint), part.kind,
               part.name, wanted.name, renaming(part, last_part(wanted.name)));
        names[part.id()] = wanted.name;
        indexes[prefix + last_part(part.name)] = prefix + last_part(wanted.name);
      }
    }
    apply(names, [&](const Object& user, const std::string& sql) {
      return sql == user.spec["attached_to"] && indexes.contains(sql) ? indexes.at(sql) : sql;
    });
  }

  std::vector<Operation> finish() {
    for (const std::string& table : touched_) {
      rename_sequences(table);
    }
    return std::move(operations_);
  }

 private:
  void record(std::string type, std::string_view kind, const std::string& before,
              const std::string& after, std::string sql) {
    operations_.push_back({.type = std::move(type),
                           .kind = std::string(kind),
                           .object = before,
                           .from = before,
                           .to = after,
                           .takes_away = kind == kTable || kind == kColumn,
                           .sql = {std::move(sql)}});
  }

  void require_schema(const std::string& name) {
    const std::string id = make_id(kSchema, name);
    if (from_.find(id) == nullptr && to_.find(id) != nullptr) {
      from_.add({.kind = std::string(kSchema), .name = name, .spec = {{"owner", "CURRENT_USER"}}});
      operations_.push_back({.type = "create_schema",
                             .kind = std::string(kSchema),
                             .object = name,
                             .sql = {"CREATE SCHEMA " + name}});
    }
  }

  // The parts whose names start with their parent's follow it.
  Names family_names(const std::string& id, const std::string& name) const {
    Names names;
    const Object& head = from_.at(id);
    for (const Object* part : Links(from_).family(head)) {
      if (part == &head || part->kind != kIndex) {
        names[part->id()] = name + part->name.substr(head.name.size());
      }
    }
    return names;
  }

  void apply(const Names& names, const Edit& edit) {
    const auto follow = [&](std::string& id) {
      if (const auto found = names.find(id); found != names.end()) {
        id = make_id(kind_of(id), found->second);
      }
    };
    for (auto& [id, object] : std::exchange(from_.objects, {})) {
      for (const Attribute attribute : kMentions) {
        if (object.spec.has(attribute) && (attribute == kDefinition || !holds_query(object))) {
          object.spec.set(attribute, edit(object, object.spec[attribute]));
        }
      }
      follow(object.parent);
      std::ranges::for_each(object.needs, follow);
      std::ranges::sort(object.needs);
      if (const auto found = names.find(id); found != names.end()) {
        object.name = found->second;
      }
      from_.add(std::move(object));
    }
  }

  void rename_relation(const std::string& id, const std::string& name) {
    const std::string before = qualified(name_of(id));
    const std::string after = qualified(name);
    Names names = family_names(id, name);
    // A routine is named by the types of its arguments, and a table is a type.
    const Links::Objects users = Links(from_).dependents(id);
    for (const Object* user : users) {
      if (is_routine(user->kind)) {
        names[user->id()] = with_relation_renamed(user->name, before, after, false);
      }
    }
    apply(names, [&](const Object& object, const std::string& sql) {
      const bool is_user =
          std::ranges::any_of(object.needs, [&](const auto& need) { return names.contains(need); });
      return with_relation_renamed(sql, before, after, is_user || names.contains(object.parent));
    });
  }

  // The ids of the sequences that belong to the table's columns.
  static std::vector<std::string> sequences_of(const std::string& table, const Links& links) {
    std::vector<std::string> ids;
    for (const Object* column : links.children(table, kColumn)) {
      for (const Object* user : links.dependents(column->id())) {
        if (user->kind == kSequenceLink) {
          ids.push_back(user->parent);
        }
      }
    }
    return ids;
  }

  // Indexes and sequences change schema with their table.
  void move_with_parts(const std::string& before, const std::string& after) {
    const std::string schema = schema_of(after);
    const std::string table = make_id(kTable, before);
    std::vector<std::string> moved = sequences_of(table, Links(from_));
    moved.push_back(table);
    for (const Object* part : Links(from_).family(from_.at(table))) {
      if (part->kind == kIndex) {
        moved.push_back(part->id());
      } else if (part->kind == kIdentity) {
        from_.objects.at(part->id())
            .spec.set("sequence", schema + '.' + last_part(part->spec["sequence"]));
      }
    }
    for (const std::string& id : moved) {
      std::vector<std::string>& needs = from_.objects.at(id).needs;
      std::ranges::replace(needs, make_id(kSchema, schema_of(before)), make_id(kSchema, schema));
      rename_relation(id, name_in(schema, last_part(name_of(id))));
    }
  }

  bool is_free(const Object& wanted) const {
    const std::vector<std::string> claims = engine().handler(wanted).claims(wanted);
    return from_.find(wanted.id()) == nullptr &&
           (claims.empty() || std::ranges::none_of(from_.objects, [&](const auto& entry) {
              return has(engine().handler(entry.second).claims(entry.second), claims.front());
            }));
  }

  void rename_sequences(const std::string& table) {
    const auto column = [](const Snapshot& state, const std::string& id) {
      return state.at(make_id(kSequenceLink, name_of(id))).spec["column"];
    };
    for (const std::string& id : sequences_of(table, Links(from_))) {
      for (const std::string& wanted : sequences_of(table, to_links_)) {
        if (to_.find(id) == nullptr && is_free(to_.at(wanted)) &&
            column(from_, id) == column(to_, wanted)) {
          const std::string before(name_of(id));
          const std::string after(name_of(wanted));
          record(
              "rename_sequence", kSequence, before, after,
              fmt::format("ALTER SEQUENCE {} RENAME TO {}", qualified(before), last_part(after)));
          rename_relation(id, after);
          break;
        }
      }
    }
  }

  // Renaming a check renames its copies, which is more than is tracked here.
  bool has_copies(const Object& part, const Links& links) const {
    return part.spec[kDefinition].starts_with("CHECK") && part.kind == kConstraint &&
           (link_of(part.parent, from_) != nullptr ||
            !descendants(part.parent, from_, links).empty());
  }

  static std::string renaming(const Object& part, const std::string& name) {
    return part.kind == kIndex
               ? fmt::format("ALTER INDEX {} RENAME TO {}", qualified(part.name), name)
               : fmt::format("ALTER {} {} RENAME CONSTRAINT {} TO {}",
                             part.kind == kConstraint ? "TABLE" : "DOMAIN", holder_of(part),
                             last_part(part.name), name);
  }

  Snapshot& from_;
  const Snapshot& to_;
  const Links to_links_{to_};
  std::set<std::string> touched_;
  std::vector<Operation> operations_;
};

}  // namespace

std::vector<Operation> apply_renames(Snapshot& from, const Snapshot& to,
                                     const std::vector<Rename>& renames) {
  Renamer renamer(from, to);
  std::vector<Rename> parts;
  for (const Rename& rename : renames) {
    if (rename.kind == kTable) {
      renamer.rename_table(rename.from, rename.to);
    } else if (rename.kind == kColumn) {
      renamer.rename_column(rename.from, rename.to);
    } else if (rename.kind == kEnumLabel) {
      renamer.rename_label(rename);
    } else if (is_type(rename.kind) || rename.kind == kSequence) {
      renamer.rename_whole(rename);
    } else {
      parts.push_back(rename);
    }
  }
  if (!parts.empty()) {
    renamer.rename_parts(parts);
  }
  return renamer.finish();
}

}  // namespace lockstep::schema::postgres
