#include "engines/mysql/schema/rename.h"

#include <algorithm>

#include <set>
#include "base/text.h"
#include "engines/mysql/schema/catalog.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

// The parts of a definition before and after REFERENCES name different tables' columns.
enum class Names { own_columns, referenced_table, referenced_columns };

void replace_name(Spec& spec, Attribute attribute, Names which, const std::string& from,
                  const std::string& to) {
  const std::string old_text = spec[attribute];
  std::string text = old_text;
  const Tokens tokens = tokenize(old_text);
  const size_t references = Cursor(tokens).take_until({"REFERENCES"}).size();
  for (size_t i = tokens.size(); i-- > 0;) {
    const Names place = i < references        ? Names::own_columns
                        : i == references + 1 ? Names::referenced_table
                                              : Names::referenced_columns;
    if (place == which && tokens[i].kind == Token::Kind::name &&
        equal_ignoring_case(tokens[i].value(), own_name(from))) {
      text.replace(static_cast<size_t>(tokens[i].text.data() - old_text.data()),
                   tokens[i].text.size(), quoted_name(to));
    }
  }
  spec.set(attribute, text);
}

bool needs(const Object& object, const std::string& id) {
  return std::ranges::binary_search(object.needs, id);
}

// The names that the server made from the table's follow it.
std::string rename_table(Snapshot& state, const std::string& from, const std::string& to) {
  const std::string id = make_id(kTable, from);
  const std::string stem = own_name(from);
  std::map<std::string, std::string> names{{id, to}};
  for (auto& [each, object] : state.objects) {
    if (object.kind == kForeignKey && needs(object, id)) {
      replace_name(object.spec, kDefinition, Names::referenced_table, from, to);
    }
    if (object.parent == id && object.kind != kIndex && object.spec.has(kUnnamed) &&
        own_name(object.name).starts_with(stem + '_')) {
      names[each] = to + '.' + display(own_name(to) + own_name(object.name).substr(stem.size()));
    }
  }
  relabel(state, names);
  return fmt::format("RENAME TABLE {} TO {}", quoted_name(from), quoted_name(to));
}

// Tables are renamed first, so the column is in the table that its new name tells.
std::string rename_column(Snapshot& state, const Rename& rename) {
  const std::string table = display(tokenize(rename.to, LexicalRules{}).front().value());
  const std::string table_id = make_id(kTable, table);
  for (auto& [id, object] : state.objects) {
    if (object.parent == table_id && object.kind != kTrigger) {
      for (const Attribute attribute : AttributeList{kDefinition, kGenerated, kExtra}) {
        replace_name(object.spec, attribute, Names::own_columns, rename.from, rename.to);
      }
    }
    if (object.kind == kForeignKey && needs(object, table_id)) {
      replace_name(object.spec, kDefinition, Names::referenced_columns, rename.from, rename.to);
    }
  }
  relabel(state, {{make_id(kColumn, table + '.' + display(own_name(rename.from))), rename.to}});
  return fmt::format("ALTER TABLE {} RENAME COLUMN {} TO {}", quoted_name(table),
                     quoted_name(rename.from), quoted_name(rename.to));
}

// The server cannot rename a foreign key. Its twin needs no check of the rows, and so no copy.
std::vector<std::string> rename_key(const Object& key, const std::string& name) {
  const std::string alter = "ALTER TABLE " + quoted_name(name_of(key.parent));
  if (key.kind == kIndex) {
    return {
        fmt::format("{} RENAME INDEX {} TO {}", alter, quoted_name(key.name), quoted_name(name))};
  }
  return {"SET @lockstep_checks = @@foreign_key_checks, foreign_key_checks = 0",
          fmt::format("{} DROP FOREIGN KEY {}, ADD CONSTRAINT {} {}, ALGORITHM=INPLACE, LOCK=NONE",
                      alter, quoted_name(key.name), quoted_name(name), key.spec[kDefinition]),
          "SET foreign_key_checks = @lockstep_checks"};
}

// The names of foreign keys are unique in the whole database. Indexes come first, since the server
// would name one that it made for a key after the new key.
void rename_keys(Snapshot& state, std::vector<Rename> renames, std::vector<Operation>& operations) {
  std::set<std::string> taken;
  for (const auto& [id, object] : state.objects) {
    if (object.kind == kForeignKey) {
      taken.insert(to_lower(own_name(object.name)));
    }
  }
  std::ranges::stable_partition(renames, [](const Rename& each) { return each.kind == kIndex; });
  std::map<std::string, std::string> names;
  for (const Rename& rename : renames) {
    const Object& key = state.at(make_id(rename.kind, rename.from));
    if (key.kind == kIndex || !taken.contains(to_lower(own_name(rename.to)))) {
      names[key.id()] = rename.to;
      operations.push_back({.type = "rename_" + key.kind,
                            .kind = key.kind,
                            .object = key.name,
                            .from = key.name,
                            .to = rename.to,
                            .transactional = false,
                            .sql = rename_key(key, rename.to)});
    }
  }
  relabel(state, names);
}

}  // namespace

std::vector<Operation> apply_renames(Snapshot& state, const std::vector<Rename>& renames) {
  std::vector<Operation> operations;
  std::vector<Rename> keys;
  for (const Rename& rename : renames) {
    if (rename.kind != kTable && rename.kind != kColumn) {
      keys.push_back(rename);
      continue;
    }
    operations.push_back(
        {.type = "rename_" + rename.kind,
         .kind = rename.kind,
         .object = rename.from,
         .from = rename.from,
         .to = rename.to,
         .takes_away = true,
         .transactional = false,
         .sql = {rename.kind == kTable ? rename_table(state, rename.from, rename.to)
                                       : rename_column(state, rename)}});
  }
  rename_keys(state, std::move(keys), operations);
  return operations;
}

}  // namespace lockstep::schema::mysql
