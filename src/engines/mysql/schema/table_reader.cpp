#include <algorithm>
#include <set>

#include "base/secrets.h"
#include "base/text.h"
#include "engines/mysql/schema/catalog.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

Span take_clause(Cursor& cursor) {
  return cursor.take_until({"CHARACTER SET", "COLLATE", "GENERATED ALWAYS", "NOT NULL", "NULL",
                            "DEFAULT", "ON UPDATE", "AUTO_INCREMENT", "INVISIBLE", "COMMENT",
                            "CHECK", "SRID", "REF_SYSTEM_ID", "STORAGE", "COLUMN_FORMAT", "WITHOUT",
                            "WITH"});
}

Object read_column(Cursor cursor, const Object& table) {
  Object column = part_of(table, kColumn, cursor.take_value());
  column.spec.set(kType, std::string(text_of(take_clause(cursor))));
  std::vector<std::string> extras;
  while (!cursor.at_end()) {
    const Span start = cursor.rest();
    if (!cursor.accept("NOT NULL") && !cursor.accept("DEFAULT NULL")) {
      cursor.take();
    }
    take_clause(cursor);
    Cursor clause(cursor.since(start));
    if (clause.sees("NOT NULL")) {
      column.spec.set(kNotNull, "true");
    } else if (clause.accept("DEFAULT")) {
      column.spec.set(kDefault, clause.sees("NULL") ? "" : std::string(text_of(clause.rest())));
    } else if (clause.accept("GENERATED ALWAYS AS")) {
      column.spec.set(kGenerated, std::string(text_of(clause.rest())));
    } else if (!clause.peek().is_any({"CHARACTER", "COLLATE", "NULL"})) {
      extras.emplace_back(text_of(clause.rest()));
    }
  }
  column.spec.set(kExtra, join(extras, " "));
  return column;
}

Object read_constraint(Cursor cursor, const Object& table) {
  const std::string name = cursor.take_value();
  Object constraint = part_of(table, cursor.sees("CHECK") ? kCheck : kForeignKey, name);
  constraint.spec.set(kDefinition, std::string(text_of(cursor.rest())));
  const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  if (stem != name && (stem.empty() || stem.ends_with("_ibfk_") || stem.ends_with("_chk_") ||
                       stem == "CONSTRAINT_")) {
    constraint.spec.set(kUnnamed, "true");
  }
  return constraint;
}

Object read_index(Cursor cursor, const Object& table) {
  const Span start = cursor.rest();
  const bool is_primary = cursor.sees(kPrimary);
  cursor.skip_past("KEY");
  const Span keyword = cursor.since(start);
  Object index = part_of(table, kIndex, is_primary ? std::string(kPrimary) : cursor.take_value());
  index.spec.set(kIndexKind, std::string(text_of(keyword)));
  index.spec.set(kDefinition, std::string(text_of(cursor.rest())));
  // The index that the server makes for a foreign key is named after its first column, and after
  // the key once that is added again.
  const std::string name = own_name(index.name);
  const std::vector<std::string> columns = key_columns(index);
  if (keyword.size() == 1 &&
      (contains(name, "_ibfk_") || (!columns.empty() && name == columns[0]))) {
    index.spec.set(kUnnamed, "true");
  }
  return index;
}

void read_options(Cursor cursor, Spec& table) {
  std::vector<std::string> features;
  while (!cursor.at_end() && !cursor.sees("PARTITION BY")) {
    cursor.accept("DEFAULT");
    if (!cursor.peek(1).is("=")) {
      features.emplace_back(text_of(cursor.take()));
      continue;
    }
    const std::string name = to_upper(cursor.take_value());
    cursor.take();
    const std::string value = name == "CONNECTION"
                                  ? enclose(mask_passwords(cursor.take_value()), '\'')
                                  : std::string(text_of(cursor.take()));
    if (name != "AUTO_INCREMENT" && name != "CHARSET" && name != "COLLATE") {
      table.set(std::string(kOptionPrefix) + name, value);
    }
  }
  table.set(kFeatures, join(features, " "));
  table.set(kPartitioning, std::string(text_of(cursor.rest())));
}

// Adds the columns, and the indexes that start with them if the key relies on one.
void need(const Snapshot& state, const Object& table, const std::vector<std::string>& columns,
          bool with_indexes, std::set<std::string>& needs) {
  for (const std::string& name : columns) {
    if (const Object* column = find_column(state, table, name)) {
      needs.insert(column->id());
    }
  }
  for (const Object* index : with_indexes ? parts_of(state, table, kIndex) : Links::Objects()) {
    std::vector<std::string> leading = key_columns(*index);
    leading.resize(columns.size());
    if (std::ranges::equal(leading, columns, equal_ignoring_case)) {
      needs.insert(index->id());
    }
  }
}

}  // namespace

void read_table(const std::string& name, std::string_view sql,
                const std::map<std::string, std::string>& collations, Snapshot& state) {
  Object& table = state.add({.kind = std::string(kTable), .name = display(name)});
  table.spec.set(kCollation, collations.at(""));
  const Tokens tokens = tokenize(sql);
  Cursor cursor(tokens);
  cursor.take_until({"("});
  std::vector<std::string> periods;
  int position = 0;
  for (const Span element : split_list(cursor.take_inside())) {
    Cursor item(element);
    if (item.peek().kind == Token::Kind::name) {
      Object& column = state.add(read_column(item, table));
      const auto collation = collations.find(item.peek().value());
      column.spec.set(kCollation, collation == collations.end() ? "" : collation->second);
      column.spec.set(kPosition, std::to_string(++position));
    } else if (item.sees("PERIOD")) {
      periods.emplace_back(text_of(element));
    } else {
      const bool is_constraint = item.accept("CONSTRAINT");
      state.add(is_constraint ? read_constraint(item, table) : read_index(item, table));
    }
  }
  table.spec.set(kPeriods, join(periods, ", "));
  read_options(cursor, table.spec);
  for (const Attribute attribute : AttributeList{kFeatures, kPeriods}) {
    if (table.spec.has(attribute)) {
      state.unmodelled.push_back(
          {fmt::format("table_{}", attribute.name), table.name, table.spec[attribute]});
    }
  }
}

void link_keys(Snapshot& state) {
  for (auto& [id, key] : state.objects) {
    if (key.kind != kIndex && key.kind != kForeignKey) {
      continue;
    }
    std::set<std::string> needs;
    need(state, state.at(key.parent), key_columns(key), key.kind == kForeignKey, needs);
    const Tokens tokens = tokenize(key.spec[kDefinition]);
    Cursor cursor(tokens);
    if (cursor.skip_past("REFERENCES")) {
      const Object* table = state.find(make_id(kTable, display(cursor.take_value())));
      if (table != nullptr && cursor.sees("(")) {
        needs.insert(table->id());
        need(state, *table, names_in(cursor.take_inside()), true, needs);
      }
    }
    key.needs.assign(needs.begin(), needs.end());
  }
}

std::vector<std::string> key_columns(const Object& key) {
  const Tokens tokens = tokenize(key.spec[kDefinition]);
  Cursor cursor(tokens);
  cursor.take_until({"("});
  return names_in(cursor.take_inside());
}

}  // namespace lockstep::schema::mysql
