#include "base/text.h"
#include "engines/clickhouse/schema/syntax/clauses.h"

namespace lockstep::schema::clickhouse {
namespace {

// Returns false if no clause is here.
bool read_storage_clause(Cursor& in, Spec& spec) {
  if (in.accept("ENGINE")) {
    in.accept("=");
    spec.set("engine", text_of(in, read_engine));
  } else if (in.accept("PARTITION BY")) {
    spec.set("partition_by", text_of(in, read_key));
  } else if (in.accept("PRIMARY KEY")) {
    spec.set("primary_key", text_of(in, read_key));
  } else if (in.accept("ORDER BY")) {
    spec.set("order_by", text_of(in, read_key));
  } else if (in.accept("SAMPLE BY")) {
    spec.set("sample_by", text_of(in, read_key));
  } else if (in.accept("TTL")) {
    spec.set("ttl", text_of(in, read_ttl));
  } else if (in.accept("SETTINGS")) {
    // A second list is the statement's own.
    const std::string text = text_of(in, read_settings);
    spec.set("settings", spec.has("settings") ? spec["settings"] : text);
  } else if (in.accept("COMMENT")) {
    spec.set("comment", in.string());
  } else {
    return false;
  }
  return true;
}

void read_storage(Cursor& in, Spec& spec) {
  while (read_storage_clause(in, spec)) {
  }
}

// The statement's own settings come after the columns that they bear on.
Dialect dialect_of(Cursor& in, Dialect dialect) {
  for (size_t i = in.position(); in.token(i).kind != Token::Kind::end; ++i) {
    const Token& token = in.token(i);
    if (in.token(i + 1).is("=") && is_one_of(token, "FLATTEN_NESTED DATA_TYPE_DEFAULT_NULLABLE")) {
      const Token& value = in.token(i + 2);
      dialect.apply(
          {{to_lower(token.text), {.canonical = value.is("FALSE") ? "0" : value.value()}}});
    }
  }
  return dialect;
}

void read_origin(Cursor& in, Creation& creation) {
  if (starts_query(in)) {
    const Names uses = in.uses;
    read_query(in);
    in.uses = uses;
  } else if (in.peek(1).is("(")) {
    in.foreign = true;
    creation.relation.spec.set("function", text_of(in, read_engine));
  } else {
    creation.like = in.relation();
  }
}

void read_table(Cursor& in, const Dialect& dialect, Creation& creation) {
  Relation& table = creation.relation;
  if (in.at("(")) {
    read_elements(in, dialect_of(in, dialect), table);
  }
  read_storage(in, table.spec);
  if (in.accept("AS") || in.accept("EMPTY AS") || in.accept("CLONE AS")) {
    read_origin(in, creation);
    read_storage(in, table.spec);
  }
}

// (a, b) only names the columns, and (a UInt8, b String) gives their types. The server keeps both.
void read_view_columns(Cursor& in, const Dialect& dialect, Spec& spec) {
  while (in.at("(")) {
    Relation list;
    const size_t start = in.position();
    read_elements(in, dialect, list);
    const bool is_typed = !list.parts.empty() && list.parts.front().spec.has(kType);
    spec.set(is_typed ? Attribute("columns") : Attribute("aliases"), in.text_from(start));
  }
}

void read_view(Cursor& in, const Dialect& dialect, Relation& view) {
  Spec& spec = view.spec;
  if (in.accept("REFRESH")) {
    spec.set("refresh", text_of(in, read_refresh));
    spec.set("append", in.accept("APPEND") ? "true" : "");
  }
  if (in.accept("TO INNER UUID")) {
    in.string();
  } else if (in.accept("TO")) {
    spec.set("to", text_of(in, [](Cursor& at) { at.used_relation(); }));
  }
  read_view_columns(in, dialect, spec);
  for (size_t before = 0; before != in.position();) {
    before = in.position();
    read_storage(in, spec);
    read_security(in, spec);
    if (is_one_of(in.peek(), "POPULATE EMPTY")) {
      spec.set("start", to_upper(in.next().text));
    }
  }
  in.expect("AS");
  const size_t start = in.position();
  read_query(in);
  spec.set("query", in.lines_from(start));
  if (in.accept("COMMENT")) {
    spec.set("comment", in.string());
  }
}

}  // namespace

void read_security(Cursor& in, Spec& spec) {
  while (in.at("DEFINER") || in.at("SQL SECURITY")) {
    if (in.accept("SQL SECURITY")) {
      spec.set("security", to_upper(in.name()));
      continue;
    }
    in.next();
    in.accept("=");
    const Token& user = in.next();
    spec.set(kOwner, user.is("CURRENT_USER") ? "" : user.value());
    spec.set("security", spec.has("security") ? spec["security"] : "DEFINER");
  }
}

Creation read_creation(Cursor& in, std::string_view kind, std::string name,
                       const Dialect& dialect) {
  Creation creation{.relation = {.kind = std::string(kind), .name = std::move(name)}};
  Relation& relation = creation.relation;
  if (kind == kTable) {
    read_table(in, dialect, creation);
  } else if (kind == kDictionary) {
    read_dictionary(in, relation.spec);
  } else {
    read_view(in, dialect, relation);
  }
  in.expect_end();
  relation.uses = in.uses;
  const bool has_storage = kind == kTable ? !relation.spec.has("function") && creation.like.empty()
                                          : kind == kMaterializedView && !relation.spec.has("to");
  if (has_storage && !relation.spec.has("engine")) {
    relation.spec.set("engine", "MergeTree");
  }
  return creation;
}

}  // namespace lockstep::schema::clickhouse
