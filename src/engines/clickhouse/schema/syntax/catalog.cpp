#include "engines/clickhouse/schema/syntax/catalog.h"

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"

namespace lockstep::schema::clickhouse {
namespace {

using Effect = Statement::Effect;

constexpr std::string_view kRowPolicy = "row_policy";

void skip_cluster(Cursor& in) {
  const size_t start = in.position();
  if (!in.accept("ON CLUSTER")) {
    return;
  }
  // A macro or a template's placeholder may stand without quotes.
  in.accept("$");
  if (in.accept("{")) {
    while (!in.at_end() && !in.accept("}")) {
      in.next();
    }
  } else {
    in.next();
  }
  in.erase_from(start);
}

// The relation that a statement acts on, which must be of the own database.
std::string read_subject(Cursor& in) {
  const size_t start = in.position();
  const bool is_foreign = in.peek(1).is(".") && !in.own_databases.contains(in.peek().value());
  if (is_foreign) {
    throw in.error(start, "STATEMENT_REFUSED",
                   fmt::format("this acts on the database {}, but a state is one database",
                               printable(in.peek().value())));
  }
  std::string name = in.relation();
  if (const size_t uuid = in.position(); in.accept("UUID")) {
    in.string();
    in.erase_from(uuid);
  }
  skip_cluster(in);
  return name;
}

void skip_options(Cursor& in) {
  while (in.accept("SYNC") || in.accept("NO DELAY") || in.accept("PERMANENTLY")) {
  }
  if (in.accept("SETTINGS")) {
    read_settings(in);
  }
  in.expect_end();
}

// Rows that are given in the statement are not SQL, and are not looked at.
void read_insert(Cursor& in) {
  in.expect("INTO");
  in.accept("TABLE");
  in.foreign |= in.at("FUNCTION");
  in.used_relation();
  while (!in.at_end() && !is_one_of(in.peek(), "VALUES FORMAT FROM SELECT WITH")) {
    in.next();
  }
  if (starts_query(in)) {
    try {
      read_query(in);
      in.expect_end();
    } catch (const Error&) {
      in.foreign = true;  // It changes no schema, but there is no telling what it reads.
    }
  } else {
    in.foreign |= !in.at("VALUES");
  }
}

}  // namespace

std::optional<Head> read_head(Cursor& in) {
  const size_t start = in.position();
  if (!is_one_of(in.peek(), "CREATE ATTACH REPLACE ALTER DROP DETACH")) {
    return std::nullopt;
  }
  Head head{.verb = to_upper(in.next().text)};
  head.replaces = in.accept("OR REPLACE") || head.verb == "REPLACE";
  if (in.at("DEFINER") || in.at("SQL SECURITY")) {
    Spec security;
    read_security(in, security);
  }
  head.kind = in.accept("TABLE")               ? kTable
              : in.accept("VIEW")              ? kView
              : in.accept("MATERIALIZED VIEW") ? kMaterializedView
              : in.accept("DICTIONARY")        ? kDictionary
                                               : "";
  if (head.kind.empty()) {
    in.move_to(start);
    return std::nullopt;
  }
  head.is_lenient = in.accept("IF NOT EXISTS") || in.accept("IF EXISTS");
  in.accept("IF EMPTY");
  return head;
}

Names databases_of(const Source& source) {
  Names databases;
  for (size_t offset = 0; offset < source.text.size();) {
    Cursor in(source, offset);
    const std::optional<Head> head = read_head(in);
    if ((head && head->verb == "CREATE" && in.peek(1).is(".")) || (!head && in.accept("USE"))) {
      databases.insert(in.name());
    }
  }
  return databases;
}

Unmodelled row_policy(const std::string& name, const std::string& shown_table, bool is_restrictive,
                      const std::string& filter) {
  return {.kind = std::string(kRowPolicy),
          .name = shown_table + '.' + shown_name(name),
          .definition = (is_restrictive ? "restrictive " : "permissive ") + filter};
}

const Relation* Catalog::find(const std::string& shown) const {
  const auto found = relations_.find(shown);
  return found == relations_.end() ? nullptr : &found->second;
}

Relation& Catalog::existing(const Cursor& in, size_t at, const std::string& shown) {
  const auto found = relations_.find(shown);
  if (found == relations_.end()) {
    throw in.error(at, "SQL_ERROR", fmt::format("{} does not exist at this point", shown));
  }
  return found->second;
}

void Catalog::copy_structure(const std::string& like, Relation& table) const {
  const Relation* model = find(like);
  if (model == nullptr || model->kind != kTable || model->spec.has("unknown")) {
    return;
  }
  const bool keeps_engine = !table.spec.has("engine");
  for (const auto& [attribute, keyword] : kStorageClauses) {
    const bool is_key = attribute != "engine" && attribute != "settings";
    if (!table.spec.has(attribute) && (keeps_engine || (is_key && table.is_merge_tree()))) {
      table.spec.set(attribute, model->spec[attribute]);
    }
  }
  if (!table.spec.has("comment")) {
    table.spec.set("comment", model->spec["comment"]);
  }
  table.parts = model->parts;
  if (!table.is_merge_tree()) {
    std::erase_if(table.parts,
                  [](const Part& part) { return part.kind == kIndex || part.kind == kProjection; });
    for (Part& part : table.parts) {
      part.spec.erase("ttl");
    }
  }
}

Statement Catalog::create(Cursor& in, const Head& head) {
  const size_t at = in.position();
  const std::string name = read_subject(in);
  auto [relation, like] = read_creation(in, head.kind, plain_name(name), dialect_);
  if (is_one_of(in.token(1), "DEFINER SQL") || in.token(3).is("DEFINER")) {
    in.move_to(in.token(1).is("OR") ? 3 : 1);
    read_security(in, relation.spec);
    in.skip_rest();
  }
  copy_structure(like, relation);
  if (head.kind == kTable && relation.parts.empty()) {
    relation.spec.set("unknown", in.error(at, "", fmt::format("the columns of {}", name)).what());
  }
  if (!relations_.contains(name) || head.replaces) {
    relations_[name] = std::move(relation);
  } else if (!head.is_lenient) {
    throw in.error(at, "SQL_ERROR", fmt::format("{} exists already", name));
  }
  return {.effect = Effect::schema, .verb = "CREATE", .relation = name};
}

Statement Catalog::alter(Cursor& in, const Head& head) {
  const size_t at = in.position();
  const std::string name = read_subject(in);
  Relation ignored{.spec = {{"unknown", "true"}}};
  const bool is_absent =
      find(name) == nullptr && (head.is_lenient || is_history_table(plain_name(name)));
  const bool changes_schema =
      apply_alteration(in, dialect_, is_absent ? ignored : existing(in, at, name));
  return {.effect = changes_schema ? Effect::schema : Effect::rows,
          .verb = head.verb,
          .relation = name};
}

void Catalog::drop(Cursor& in, const Head& head) {
  do {
    const size_t at = in.position();
    const std::string name = read_subject(in);
    if (!head.is_lenient) {
      existing(in, at, name);
    }
    relations_.erase(name);
  } while (in.accept(","));
  skip_options(in);
}

void Catalog::rename(Cursor& in, bool exchanges) {
  const bool may_lack = in.accept("IF EXISTS");
  do {
    const size_t at = in.position();
    const std::string from = read_subject(in);
    in.expect(exchanges ? "AND" : "TO");
    const size_t second = in.position();
    const std::string to = read_subject(in);
    if (may_lack && find(from) == nullptr) {
      continue;
    }
    Relation& first = existing(in, at, from);
    if (!exchanges && find(to) != nullptr) {
      throw in.error(second, "SQL_ERROR", fmt::format("{} exists already", to));
    }
    Relation& other = exchanges ? existing(in, second, to) : relations_[to];
    std::swap(first, other);
    first.name = plain_name(from);
    other.name = plain_name(to);
    if (!exchanges) {
      relations_.erase(from);
    }
  } while (in.accept(","));
  skip_options(in);
}

// CREATE INDEX i ON t (...) TYPE ..., and DROP INDEX i ON t.
Statement Catalog::change_index(Cursor& in, bool creates) {
  const bool is_lenient = in.accept(creates ? "IF NOT EXISTS" : "IF EXISTS");
  const size_t at = in.position();
  Part index{.kind = std::string(kIndex), .name = in.name()};
  in.expect("ON");
  const std::string name = read_subject(in);
  Relation& table = existing(in, at + 2, name);
  const bool exists = table.find(kIndex, index.name) != nullptr;
  if (exists == creates && !is_lenient) {
    throw in.error(at, "SQL_ERROR",
                   exists ? "this index exists already" : "there is no such index");
  }
  if (!creates) {
    std::erase_if(table.parts,
                  [&](const Part& part) { return part.kind == kIndex && part.name == index.name; });
  } else if (index.spec.set("definition", text_of(in, read_index)); !exists) {
    table.parts.push_back(std::move(index));
  }
  skip_options(in);
  return {.effect = Effect::schema, .verb = "ALTER", .relation = name};
}

void Catalog::change_policy(Cursor& in, bool creates) {
  while (in.accept("IF NOT EXISTS") || in.accept("IF EXISTS") || in.accept("OR REPLACE")) {
  }
  const std::string name = in.name();
  skip_cluster(in);
  in.expect("ON");
  const std::string table = in.accept("*") ? "*" : in.relation();
  bool is_restrictive = false;
  std::string filter;
  while (!in.at_end()) {
    is_restrictive |= in.at("RESTRICTIVE");
    if (in.next().is("USING")) {
      filter = read_expression(in).text;
    }
  }
  Unmodelled policy = row_policy(name, table, is_restrictive, filter);
  std::erase_if(unmodelled, [&](const Unmodelled& each) { return each.name == policy.name; });
  if (creates) {
    unmodelled.push_back(std::move(policy));
  }
}

Statement Catalog::apply_other(Cursor& in) {
  Statement statement{.verb = to_upper(in.peek().text)};
  if (in.accept("SET")) {
    statement.settings = read_settings(in);
    in.expect_end();
    dialect_.apply(statement.settings);
  } else if (in.accept("INSERT")) {
    read_insert(in);
    statement.effect = Effect::rows;
  } else if (is_one_of(in.peek(), "CREATE ALTER DROP")) {
    in.next();
    in.accept("OR REPLACE");
    if (in.accept("ROW POLICY") || in.accept("POLICY")) {
      change_policy(in, statement.verb != "DROP");
    } else if (is_one_of(in.peek(),
                         "USER ROLE QUOTA SETTINGS PROFILE FUNCTION NAMED WORKLOAD "
                         "RESOURCE")) {
      passed_over.insert(to_upper(in.peek().text));
    } else if (!in.at("DATABASE") && !in.at("TEMPORARY")) {
      in.fail("TABLE, VIEW, MATERIALIZED VIEW or DICTIONARY");
    } else if (statement.verb == "DROP" && in.at("DATABASE")) {
      in.next();
      in.accept("IF EXISTS");
      if (in.own_databases.contains(in.name()) && !relations_.empty()) {
        throw in.error(0, "STATEMENT_REFUSED", "this drops the database that the state describes");
      }
    }
  } else if (is_one_of(in.peek(), "GRANT REVOKE")) {
    passed_over.insert(statement.verb);
  } else if (!in.at_end() && !is_one_of(in.peek(),
                                        "USE SELECT WITH DELETE UPDATE TRUNCATE OPTIMIZE "
                                        "SYSTEM SHOW DESCRIBE EXPLAIN CHECK KILL")) {
    in.fail("a statement");
  }
  in.skip_rest();
  return statement;
}

Statement Catalog::apply(Cursor& in) {
  if (const std::optional<Head> head = read_head(in)) {
    if (head->verb == "ATTACH" || head->verb == "DETACH") {
      throw in.error(0, "STATEMENT_REFUSED",
                     fmt::format("{} depends on a server's files; use CREATE or DROP", head->verb));
    }
    if (head->verb != "DROP") {
      return head->verb == "ALTER" ? alter(in, *head) : create(in, *head);
    }
    drop(in, *head);
  } else if (in.accept("RENAME TABLE") || in.accept("RENAME DICTIONARY")) {
    rename(in, false);
  } else if (in.accept("EXCHANGE TABLES") || in.accept("EXCHANGE DICTIONARIES")) {
    rename(in, true);
  } else if (in.accept("CREATE INDEX") || in.accept("DROP INDEX")) {
    return change_index(in, in.token(0).is("CREATE"));
  } else {
    return apply_other(in);
  }
  return {.effect = Effect::schema, .verb = to_upper(in.token(0).text)};
}

Snapshot Catalog::take() {
  std::vector<Relation> relations;
  for (auto& [name, relation] : relations_) {
    if (is_history_table(relation.name)) {
      continue;
    }
    if (relation.spec.has("unknown")) {
      throw make_error("COLUMNS_UNKNOWN", "{} cannot be told from this statement; list them in it",
                       relation.spec["unknown"]);
    }
    relations.push_back(std::move(relation));
  }
  relations_.clear();
  Snapshot snapshot{.engine = "clickhouse", .unmodelled = std::exchange(unmodelled, {})};
  std::ranges::sort(snapshot.unmodelled);
  add_relations(std::move(relations), snapshot);
  return snapshot;
}

}  // namespace lockstep::schema::clickhouse
