#include "engines/sqlite/schema/catalog.h"

#include <algorithm>

#include "base/text.h"

namespace lockstep::schema::sqlite {
namespace {

using namespace ddl;

// Shadow tables belong to their virtual table.
constexpr const char* kObjects = R"(
  SELECT type, name, tbl_name, sql FROM sqlite_master
  WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
    AND tbl_name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')
  ORDER BY type NOT IN ('table', 'view'), name)";

Span take_to_next_clause(Cursor& cursor) {
  return cursor.take_until({"CONSTRAINT", "PRIMARY", "NOT NULL", "NULL", "UNIQUE", "CHECK",
                            "DEFAULT", "COLLATE", "REFERENCES", "GENERATED ALWAYS", "AS"});
}

// SET NULL and SET DEFAULT start no clause.
void pass_clause(Cursor& cursor) {
  for (Span taken = take_to_next_clause(cursor); !taken.empty() && taken.back().is("SET");
       taken = take_to_next_clause(cursor)) {
    cursor.take();
  }
}

// Takes a CREATE TABLE apart. SQLite has accepted it, so it is well formed.
class TableReader {
 public:
  TableReader(Snapshot& state, const std::string& name)
      : state_(state), table_(state.add({.kind = std::string(kTable), .name = display(name)})) {}

  void read(std::string_view sql) {
    const Tokens tokens = tokenize(sql);
    Cursor cursor(tokens);
    cursor.take_until({"("});
    for (const Span item : split_list(cursor.take_inside())) {
      if (item.front().is_any({"CONSTRAINT", "PRIMARY", "UNIQUE", "CHECK", "FOREIGN"})) {
        read_constraints(Cursor(item));
      } else {
        read_column(Cursor(item));
      }
    }
    std::vector<std::string> options;
    cursor.accept(",");  // SQLite allows one before the first option.
    for (const Span option : split_list(cursor.rest())) {
      options.emplace_back(option.front().is("WITHOUT") ? "WITHOUT ROWID" : "STRICT");
    }
    std::ranges::sort(options);
    table_.spec.set(kOptions, join(options, ", "));
    mark_key_columns();
  }

 private:
  // The commas between table constraints are optional.
  void read_constraints(Cursor cursor) {
    while (!cursor.at_end()) {
      label_ = cursor.accept("CONSTRAINT") ? cursor.take_value() : "";
      const Span start = cursor.rest();
      cursor.take();
      cursor.take_until({"CONSTRAINT", "PRIMARY", "UNIQUE", "CHECK", "FOREIGN"});
      if (!start.empty()) {
        add_constraint(std::string(text_of(cursor.since(start))));
      }
    }
  }

  void read_column(Cursor cursor) {
    Object column = part_of(table_, kColumn, cursor.take_value());
    column.spec.set(kPosition, std::to_string(++columns_));
    column.spec.set(kType, std::string(text_of(take_to_next_clause(cursor))));
    while (!cursor.at_end()) {
      label_ = cursor.accept("CONSTRAINT") ? cursor.take_value() : "";
      const Span start = cursor.rest();
      // The token after DEFAULT may be NULL, which starts no clause there.
      if (cursor.accept("DEFAULT") ||
          (!cursor.accept("NOT NULL") && !cursor.accept("GENERATED ALWAYS AS"))) {
        cursor.take();
      }
      pass_clause(cursor);
      read_clause(cursor.since(start), column);
    }
    state_.add(std::move(column));
  }

  void read_clause(Span clause, Object& column) {
    Cursor cursor(clause);
    const auto rest = [&] { return std::string(text_of(cursor.rest())); };
    const std::string name = enclose(own_name(column.name), '"');
    if (cursor.accept("NOT NULL")) {
      column.spec.set(kNotNull, "true");
      column.spec.set("on_null", rest());
    } else if (cursor.accept("DEFAULT")) {
      column.spec.set(kDefault, equal_ignoring_case(rest(), "NULL") ? "" : rest());
    } else if (cursor.accept("COLLATE")) {
      column.spec.set(kCollation, rest());
    } else if (cursor.accept("GENERATED ALWAYS AS") || cursor.accept("AS")) {
      column.spec.set(kGenerated, rest());
    } else if (cursor.sees("PRIMARY KEY DESC") &&
               equal_ignoring_case(column.spec[kType], "INTEGER")) {
      // Only in this spelling is the column not the row id.
      column.spec.set(kExtra, rest());
    } else if (cursor.accept("PRIMARY KEY")) {
      const std::string order = cursor.accept("DESC") ? " DESC" : "";
      cursor.accept("ASC");
      const std::string_view conflict = text_of(cursor.take_until({"AUTOINCREMENT"}));
      add_constraint(fmt::format("PRIMARY KEY ({}{}{}) {}", name, order,
                                 cursor.at_end() ? "" : " AUTOINCREMENT", conflict));
    } else if (cursor.accept("UNIQUE")) {
      add_constraint(fmt::format("UNIQUE ({}) {}", name, rest()));
    } else if (cursor.sees("REFERENCES")) {
      add_constraint(fmt::format("FOREIGN KEY ({}) {}", name, rest()));
    } else if (cursor.sees("CHECK")) {
      add_constraint(rest());
    }
  }

  // A rebuild creates the table under another name, where its own would qualify nothing.
  std::string unqualified(std::string definition) const {
    const Tokens tokens = tokenize(definition);
    for (size_t i = 0; i + 1 < tokens.size(); ++i) {
      if (tokens[i + 1].is(".") && equal_ignoring_case(tokens[i].value(), own_name(table_.name))) {
        return unqualified(splice(definition, text_of(Span(tokens).subspan(i, 2)), ""));
      }
    }
    return definition;
  }

  void add_constraint(const std::string& definition) {
    const std::string word = to_lower(tokenize(definition).front().text);
    const std::string stem = word == "foreign" ? "foreign_key" : word;
    Object constraint =
        part_of(table_, kConstraint,
                word == "primary" ? "primary_key" : fmt::format("{}_{}", stem, ++counts_[stem]));
    constraint.spec = {{std::string(kDefinition), unqualified(std::string(trim(definition)))}};
    constraint.spec.set(kLabel, label_);
    constraint.spec.set(kUnnamed, word == "primary" ? "" : "true");
    state_.add(std::move(constraint));
  }

  // These columns hold no NULL, whether or not they say so.
  void mark_key_columns() {
    const Object* key = primary_key_of(state_, table_);
    const std::vector<std::string> names =
        key != nullptr ? key_columns(*key) : std::vector<std::string>();
    for (const std::string& name : names) {
      const Object* found = find_column(state_, table_, name);
      if (found == nullptr) {
        continue;
      }
      Spec& column = state_.objects.at(found->id()).spec;
      const bool is_rowid = names.size() == 1 && equal_ignoring_case(column[kType], "INTEGER") &&
                            !contains(table_.spec[kOptions], "WITHOUT ROWID");
      column.set(kRowid, is_rowid ? "true" : "");
      if (is_rowid || table_.spec.has(kOptions)) {
        column.set(kNotNull, "true");
      }
    }
  }

  Snapshot& state_;
  Object& table_;
  std::string label_;
  int columns_ = 0;
  std::map<std::string, int> counts_;
};

// SQLite keeps the comments that follow a statement, which would swallow a semicolon.
std::string without_tail(const std::string& sql) { return std::string(text_of(tokenize(sql))); }

}  // namespace

Snapshot read_catalog(const Client& client) {
  Snapshot state{.engine = "sqlite"};
  std::map<std::string, std::string> relations;  // Ids, by name in lower case.
  for (auto row = client.prepare(kObjects); row.step();) {
    const std::string type = row.text(0);
    const std::string name = row.text(1);
    const std::string sql = row.text(3);
    if (is_history_table(row.text(2))) {
      continue;
    }
    if (type == kTable && !Cursor(tokenize(sql.substr(0, 15))).sees("CREATE VIRTUAL")) {
      TableReader(state, name).read(sql);
      relations[to_lower(name)] = make_id(kTable, display(name));
      continue;
    }
    Object object{.kind = type == kTable ? std::string(kVirtualTable) : type,
                  .name = display(name)};
    object.spec.set(kDefinition, without_tail(sql));
    if (type == kIndex || type == kTrigger) {
      object.parent = relations[to_lower(row.text(2))];
    } else {
      relations[to_lower(name)] = object.id();
    }
    state.add(std::move(object));
  }
  link_definitions(state, kRules);
  return state;
}

const Object* primary_key_of(const Snapshot& state, const Object& table) {
  return state.find(part_of(table, kConstraint, "primary_key").id());
}

std::vector<std::string> key_columns(const Object& key) {
  const Tokens tokens = tokenize(key.spec[kDefinition]);
  Cursor cursor(tokens);
  cursor.take_until({"("});
  return names_in(cursor.take_inside());
}

}  // namespace lockstep::schema::sqlite
