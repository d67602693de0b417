#include <algorithm>

#include "base/text.h"
#include "engines/clickhouse/schema/syntax/clauses.h"

namespace lockstep::schema::clickhouse {
namespace {

class Alteration {
 public:
  Alteration(Cursor& in, const Dialect& dialect, Relation& relation)
      : in_(in), dialect_(dialect), relation_(relation), spec_(relation.spec) {}

  bool apply() {
    bool changes_schema = false;
    do {
      const bool has_brackets = in_.accept("(");
      if (column_command() || part_command() || table_command() || view_command()) {
        changes_schema = true;
      } else {
        skip_row_command();
      }
      if (has_brackets) {
        in_.expect(")");
      }
    } while (in_.accept(","));
    if (in_.accept("SETTINGS")) {
      read_settings(in_);
    }
    in_.expect_end();
    return changes_schema;
  }

 private:
  using Parts = std::vector<Part>;

  Parts::iterator position_of(std::string_view kind, const std::string& name) {
    return std::ranges::find_if(
        relation_.parts, [&](const Part& part) { return part.kind == kind && part.name == name; });
  }

  // Of a table whose columns are not known, anything may be missing.
  void report_missing(size_t at, std::string_view kind, const std::string& name) const {
    if (!spec_.has("unknown")) {
      throw in_.error(
          at, "SQL_ERROR",
          fmt::format("{} has no {} {}", shown_name(relation_.name), kind, shown_name(name)));
    }
  }

  // Reads [IF EXISTS] NAME. A part that is not there gets a stand-in, to take the command.
  Part& existing(std::string_view kind) {
    const bool may_lack = in_.accept("IF EXISTS");
    const size_t at = in_.position();
    const std::string name = in_.dotted_name();
    if (Part* found = relation_.find(kind, name)) {
      return *found;
    }
    if (!may_lack) {
      report_missing(at, kind, name);
    }
    return absent_ = {};
  }

  // Reads FIRST or AFTER NAME, if either is here.
  Parts::iterator place(std::string_view kind, Parts::iterator otherwise) {
    if (in_.accept("FIRST")) {
      return relation_.parts.begin();
    }
    if (!in_.accept("AFTER")) {
      return otherwise;
    }
    const size_t at = in_.position();
    const std::string name = in_.dotted_name();
    const auto last = std::find_if(
        relation_.parts.rbegin(), relation_.parts.rend(),
        [&](const Part& part) { return part.kind == kind && is_or_is_in(part, name); });
    if (last == relation_.parts.rend()) {
      report_missing(at, kind, name);
    }
    return last.base();
  }

  // The name of a Nested column stands for all its fields.
  static bool is_or_is_in(const Part& part, const std::string& name) {
    return part.name == name || (part.kind == kColumn && part.name.starts_with(name + '.'));
  }

  void add(std::string_view kind) {
    const bool may_exist = in_.accept("IF NOT EXISTS");
    const size_t at = in_.position();
    Texts key;
    Parts added = kind == kColumn ? read_column(in_, dialect_, key) : Parts{read_part(in_, kind)};
    const auto where = place(kind, relation_.parts.end());
    const auto is_there = [&](const Part& part) { return relation_.find(kind, part.name); };
    if (std::erase_if(added, is_there) > 0 && !may_exist) {
      throw in_.error(at, "SQL_ERROR",
                      fmt::format("{} has this {} already", shown_name(relation_.name), kind));
    }
    relation_.parts.insert(where, added.begin(), added.end());
  }

  void drop(std::string_view kind) {
    const bool may_lack = in_.accept("IF EXISTS");
    const size_t at = in_.position();
    const std::string name = in_.dotted_name();
    const bool is_exact = relation_.find(kind, name) != nullptr;
    const size_t count = std::erase_if(relation_.parts, [&](const Part& part) {
      return part.kind == kind && (is_exact ? part.name == name : is_or_is_in(part, name));
    });
    if (count == 0 && !may_lack) {
      report_missing(at, kind, name);
    }
  }

  std::string changed_settings(std::string_view text) {
    Settings settings = parse_settings(text);
    if (in_.accept("MODIFY SETTING")) {
      for (auto& [name, value] : read_settings(in_)) {
        settings[name] = std::move(value);
      }
    } else {
      in_.expect("RESET SETTING");
      do {
        settings.erase(sql_name(in_.name()));
      } while ((in_.peek(2).kind == Token::Kind::end || is_one_of(in_.peek(2), ", ) SETTINGS")) &&
               in_.accept(","));
    }
    return settings_text(settings);
  }

  void modify_column() {
    const size_t at = in_.position() + (in_.at("IF EXISTS") ? 2 : 0);
    Part& column = existing(kColumn);
    if (in_.accept("REMOVE")) {
      const bool is_default = is_one_of(in_.peek(), "DEFAULT MATERIALIZED ALIAS EPHEMERAL");
      const std::string property = to_lower(in_.name());
      column.spec.erase(is_default ? "default" : property);
      return;
    }
    if (in_.at("MODIFY SETTING") || in_.at("RESET SETTING")) {
      const std::string old = column.spec["settings"];
      const std::string text = changed_settings(old.empty() ? old : old.substr(1, old.size() - 2));
      column.spec.set("settings", text.empty() ? text : '(' + text + ')');
      return;
    }
    in_.move_to(at);
    Texts key;
    const Part stated = read_column(in_, {.flatten_nested = false}, key).at(0);
    for (const auto& [attribute, value] : stated.spec) {
      column.spec.set(attribute, value);
    }
    column.uses.insert(stated.uses.begin(), stated.uses.end());
    const auto from = position_of(kColumn, stated.name);
    const auto to = place(kColumn, from);
    if (from != relation_.parts.end()) {
      std::rotate(std::min(from, to), from < to ? from + 1 : from, from < to ? to : from + 1);
    }
  }

  void set_statistics(bool is_set) {
    in_.accept("IF NOT EXISTS");
    std::vector<Part*> columns;
    do {
      columns.push_back(&existing(kColumn));
    } while (in_.accept(","));
    std::string types;
    if (is_set) {
      in_.expect("TYPE");
      types = '(' + text_of(in_, read_expressions) + ')';
    }
    for (Part* column : columns) {
      column->spec.set("statistics", types);
    }
  }

  bool column_command() {
    if (in_.accept("MODIFY COLUMN")) {
      modify_column();
    } else if (in_.accept("ALTER COLUMN")) {
      Part& column = existing(kColumn);
      in_.expect("TYPE");
      column.spec.set(kType, text_of(in_, read_type));
    } else if (in_.accept("COMMENT COLUMN")) {
      Part& column = existing(kColumn);
      column.spec.set("comment", in_.string());
    } else if (in_.accept("RENAME COLUMN")) {
      const std::string from = existing(kColumn).name;
      in_.expect("TO");
      relation_.rename_column(from, in_.dotted_name());
    } else if (in_.accept("ADD STATISTICS") || in_.accept("MODIFY STATISTICS")) {
      set_statistics(true);
    } else if (in_.accept("DROP STATISTICS")) {
      set_statistics(false);
    } else {
      return false;
    }
    return true;
  }

  bool part_command() {
    for (const auto& [kind, list] : kPartKinds) {
      if (in_.accept("ADD " + to_upper(kind))) {
        add(kind);
        return true;
      }
      if (in_.accept("DROP " + to_upper(kind))) {
        drop(kind);
        return true;
      }
    }
    return false;
  }

  bool table_command() {
    if (in_.accept("MODIFY ORDER BY")) {
      // The primary key stays what it was.
      spec_.set("primary_key", spec_.has("primary_key") ? spec_["primary_key"] : spec_["order_by"]);
      spec_.set("order_by", text_of(in_, read_key));
    } else if (in_.accept("MODIFY SAMPLE BY")) {
      spec_.set("sample_by", text_of(in_, read_key));
    } else if (in_.accept("REMOVE SAMPLE BY")) {
      spec_.erase("sample_by");
    } else if (in_.accept("MODIFY TTL")) {
      spec_.set("ttl", text_of(in_, read_ttl));
    } else if (in_.accept("REMOVE TTL")) {
      spec_.erase("ttl");
    } else if (in_.at("MODIFY SETTING") || in_.at("RESET SETTING")) {
      spec_.set("settings", changed_settings(spec_["settings"]));
    } else if (in_.accept("MODIFY COMMENT")) {
      spec_.set("comment", in_.string());
    } else {
      return false;
    }
    return true;
  }

  bool view_command() {
    if (in_.accept("MODIFY QUERY")) {
      const size_t start = in_.position();
      read_query(in_);
      spec_.set("query", in_.lines_from(start));
      relation_.uses = in_.uses;
      if (spec_.has("to")) {
        spec_.erase("columns");
        relation_.uses.insert(read_whole(spec_["to"], [](Cursor& in) { return in.relation(); }));
      }
    } else if (in_.accept("MODIFY REFRESH")) {
      spec_.set("refresh", text_of(in_, read_refresh));
      in_.accept("APPEND");
    } else if (in_.at("MODIFY SQL SECURITY") || in_.at("MODIFY DEFINER")) {
      in_.next();
      read_security(in_, spec_);
    } else {
      return false;
    }
    return true;
  }

  // It may move rows to another table or disk, so it counts as foreign.
  void skip_row_command() {
    if (!is_one_of(in_.peek(),
                   "UPDATE DELETE MATERIALIZE CLEAR ATTACH DETACH MOVE REPLACE FREEZE "
                   "UNFREEZE FETCH APPLY FORGET REWRITE") &&
        !(in_.at("DROP") && is_one_of(in_.peek(1), "PARTITION PART DETACHED"))) {
      in_.fail("a command of ALTER TABLE");
    }
    in_.foreign |= !is_one_of(in_.peek(), "MATERIALIZE CLEAR");
    for (int depth = 0; !in_.at_end(); in_.next()) {
      const bool starts_next =
          in_.at(",") &&
          is_one_of(in_.peek(1), "ADD DROP MODIFY RENAME RESET REMOVE COMMENT ALTER (") &&
          !in_.peek(2).is("=");
      if (depth == 0 && (starts_next || in_.at(")"))) {
        return;
      }
      depth += in_.at("(") ? 1 : in_.at(")") ? -1 : 0;
    }
  }

  Cursor& in_;
  const Dialect& dialect_;
  Relation& relation_;
  Spec& spec_;
  Part absent_;
};

}  // namespace

bool apply_alteration(Cursor& in, const Dialect& dialect, Relation& relation) {
  return Alteration(in, dialect, relation).apply();
}

}  // namespace lockstep::schema::clickhouse
