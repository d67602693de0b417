#include "engines/mysql/schema/catalog.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "engines/mysql/schema/exact_text.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

// SHOW CREATE wraps newer clauses in comments for older servers to pass over.
std::string without_markers(std::string_view sql) {
  std::string text;
  Lexer lexer(sql, kRules);
  while (const auto token = lexer.next()) {
    if (token->kind == Token::Kind::marker) {
      text.append(sql.begin(), token->text.begin());
      sql = {token->text.end(), sql.end()};
    }
  }
  return text.append(sql);
}

std::string parsing_modes(const std::string& modes) {
  std::vector<std::string> kept;
  for (const char* mode : {"ANSI_QUOTES", "NO_BACKSLASH_ESCAPES", "ORACLE", "PIPES_AS_CONCAT"}) {
    if (contains(modes, mode)) {
      kept.emplace_back(mode);
    }
  }
  return join(kept, ",");
}

class CatalogReader {
 public:
  explicit CatalogReader(Client& client) : client_(client) {}

  Snapshot read() {
    read_settings();
    const auto tables = select("TABLE_NAME, TABLE_TYPE, TABLE_COLLATION", "TABLES WHERE TABLE");
    const auto routines = select("ROUTINE_NAME, ROUTINE_TYPE", "ROUTINES WHERE ROUTINE");
    for (const auto* rows : {&tables, &routines}) {
      for (const auto& row : *rows) {
        names_.insert(row[0]);
      }
    }
    read_relations(tables);
    for (const auto& row : routines) {
      read_routine(row[0], row[1]);
    }
    read_triggers();
    for (const auto& row : select("EVENT_NAME, EVENT_DEFINITION, INTERVAL_VALUE, INTERVAL_FIELD",
                                  "EVENTS WHERE EVENT")) {
      state_.unmodelled.push_back({"event", display(row[0]), join(row, " ")});
    }
    std::ranges::sort(state_.unmodelled);
    link_keys(state_);
    link_definitions(state_, kRules);
    return std::move(state_);
  }

 private:
  void read_settings() {
    client_.execute("SET SESSION sql_mode = '', sql_quote_show_create = 1");
    const auto row =
        client_.query("SELECT DATABASE(), @@collation_database, UPPER(@@innodb_default_row_format)")
            .at(0);
    if (row[0].empty()) {
      throw make_error("INVALID_LOCATION", "name the database, as in mysql://host/shop");
    }
    database_ = row[0];
    state_.settings = {{"collation", row[1]},
                       {"product", client_.is_mariadb() ? "MariaDB" : "MySQL"},
                       {"row_format", row[2] == "DYNAMIC" ? "" : row[2]}};
  }

  std::vector<Client::TextRow> select(std::string_view columns, std::string_view source,
                                      std::string_view more = "") {
    return client_.query(fmt::format("SELECT {} FROM information_schema.{}_SCHEMA = DATABASE() {}",
                                     columns, source, more));
  }

  Client::TextRow show(std::string_view keyword, const std::string& name) {
    return client_.query(fmt::format("SHOW CREATE {} {}", keyword, quote_name(name))).at(0);
  }

  // The database's own name is no part of its schema. A table may have the same name.
  std::string portable(std::string_view sql) const {
    const Tokens tokens = tokenize(sql);
    std::string text;
    for (size_t i = 0; i + 2 < tokens.size(); ++i) {
      const Cursor after(Span(tokens).subspan(i + 3));
      if (tokens[i + 1].is(".") && tokens[i].value() == database_ &&
          (i == 0 || !tokens[i - 1].is(".")) && names_.contains(tokens[i + 2].value()) &&
          (after.sees(".") || !names_.contains(database_))) {
        text.append(sql.begin(), tokens[i].text.begin());
        sql = {tokens[i + 2].text.begin(), sql.end()};
      }
    }
    return text.append(sql);
  }

  void read_relations(const std::vector<Client::TextRow>& tables) {
    std::map<std::string, std::map<std::string, std::string>> collations;
    for (const auto& row : select("TABLE_NAME, COLUMN_NAME, COLLATION_NAME", "COLUMNS WHERE TABLE",
                                  "AND COLLATION_NAME IS NOT NULL")) {
      collations[row[0]][row[1]] = row[2];
    }
    for (const auto& row : tables) {
      const std::string& name = row[0];
      if (is_history_table(name)) {
        continue;
      }
      if (row[1] == "SEQUENCE") {
        const std::string sql = show("SEQUENCE", name)[1];
        state_.add({.kind = std::string(kSequence),
                    .name = display(name),
                    .spec = {{kDefinition, sql}, {kLegacy, sql}}});
      } else if (row[1] == "VIEW") {
        state_.add({.kind = std::string(kView), .name = display(name)})
            .spec.set(kDefinition, replace_all(portable(without_definer(show("VIEW", name)[1])),
                                               "CREATE ALGORITHM=UNDEFINED ", "CREATE "));
      } else {
        collations[name][""] = row[2];
        read_table(name, portable(without_markers(show_create_table(client_, name))),
                   collations[name], state_);
      }
    }
    for (auto& [id, object] : state_.objects) {
      if (object.kind == kColumn) {
        restore_characters(client_, object);
      }
    }
  }

  void read_routine(const std::string& name, const std::string& keyword) {
    const Client::TextRow row = show(keyword, name);
    if (row[2].empty()) {
      throw make_error("ACCESS_DENIED",
                       "this user may not see the text of the {} {}; grant SHOW_ROUTINE on MySQL, "
                       "or SELECT on mysql.proc on MariaDB",
                       to_lower(keyword), name);
    }
    Object routine{.kind = replace_all(to_lower(keyword), " ", "_"), .name = display(name)};
    routine.spec.set(kDefinition, portable(without_definer(row[2])));
    routine.spec.set(kSqlMode, parsing_modes(row[1]));
    if (routine.kind == kFunction || routine.kind == kProcedure) {
      state_.add(std::move(routine));
    } else {
      state_.unmodelled.push_back({routine.kind, routine.name, routine.spec[kDefinition]});
    }
  }

  // information_schema has the body too, but without its backslashes.
  void read_triggers() {
    std::map<std::string, std::string> last;  // By table and event.
    for (const auto& row :
         select("TRIGGER_NAME, EVENT_OBJECT_TABLE, ACTION_TIMING, EVENT_MANIPULATION",
                "TRIGGERS WHERE TRIGGER", "ORDER BY ACTION_ORDER")) {
      Object trigger{.kind = std::string(kTrigger),
                     .name = display(row[0]),
                     .parent = make_id(kTable, display(row[1]))};
      if (state_.find(trigger.parent) == nullptr) {
        continue;
      }
      const Client::TextRow shown = show("TRIGGER", row[0]);
      const Tokens tokens = tokenize(shown[2]);
      Cursor cursor(tokens);
      cursor.skip_past("FOR EACH ROW");
      if (cursor.accept("FOLLOWS") || cursor.accept("PRECEDES")) {
        cursor.take();
      }
      trigger.spec.set("event", row[2] + ' ' + row[3]);
      trigger.spec.set(kDefinition, portable(text_of(cursor.rest())));
      trigger.spec.set(kSqlMode, parsing_modes(shown[1]));
      trigger.spec.set(kFollows,
                       std::exchange(last[trigger.parent + trigger.spec["event"]], trigger.name));
      if (trigger.spec.has(kFollows)) {
        trigger.needs = {make_id(kTrigger, trigger.spec[kFollows])};
      }
      state_.add(std::move(trigger));
    }
  }

  Client& client_;
  Snapshot state_{.engine = "mysql"};
  std::string database_;
  std::set<std::string> names_;
};

}  // namespace

Snapshot read_catalog(Client& client) { return CatalogReader(client).read(); }

std::string without_definer(std::string_view sql) {
  const Tokens tokens = tokenize(sql);
  Cursor cursor(tokens);
  cursor.take_until({"DEFINER =", "TABLE", "VIEW", "TRIGGER", "FUNCTION", "PROCEDURE", "EVENT"});
  const Span start = cursor.rest();
  if (!cursor.accept("DEFINER =")) {
    return std::string(sql);
  }
  cursor.take_until(
      {"SQL", "VIEW", "TRIGGER", "FUNCTION", "PROCEDURE", "EVENT", "AGGREGATE", "PACKAGE"});
  const std::string_view clause = text_of(cursor.since(start));
  const bool has_space = clause.end() != sql.end() && *clause.end() == ' ';
  return splice(sql, {clause.data(), clause.size() + (has_space ? 1 : 0)}, "");
}

}  // namespace lockstep::schema::mysql
