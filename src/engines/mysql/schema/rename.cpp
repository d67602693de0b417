#include "engines/mysql/schema/rename.h"

#include <algorithm>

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

}  // namespace

std::vector<Operation> apply_renames(Snapshot& state, const std::vector<Rename>& renames) {
  std::vector<Operation> operations;
  for (const Rename& rename : renames) {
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
  return operations;
}

}  // namespace lockstep::schema::mysql
