#include "base/text.h"
#include "engines/clickhouse/schema/syntax/clauses.h"

namespace lockstep::schema::clickhouse {
namespace {

constexpr std::string_view kDefaultKinds = "DEFAULT MATERIALIZED ALIAS EPHEMERAL";

bool starts_type(const Cursor& in) {
  return in.peek().is_name() && !is_one_of(in.peek(), kDefaultKinds) &&
         !is_one_of(in.peek(), "COMMENT CODEC STATISTICS TTL SETTINGS REMOVE AFTER FIRST NULL NOT");
}

void skip_bracketed_settings(Cursor& in) {
  in.expect("(");
  read_settings(in);
  in.expect(")");
}

// Returns false if none is here.
bool read_property(Cursor& in, Spec& spec) {
  if (is_one_of(in.peek(), kDefaultKinds)) {
    std::string text = text_of(in, read_default);
    const size_t keyword = std::min(text.find_first_of(" ('[-"), text.size());
    spec.set("default", to_upper(text.substr(0, keyword)) + text.substr(keyword));
  } else if (in.accept("COMMENT")) {
    spec.set("comment", in.string());
  } else if (in.accept("CODEC")) {
    spec.set("codec", text_of(in, read_codecs));
  } else if (in.accept("STATISTICS")) {
    spec.set("statistics", text_of(in, read_codecs));
  } else if (in.accept("TTL")) {
    spec.set("ttl", text_of(in, read_expression));
  } else if (in.at("SETTINGS (")) {
    in.next();
    spec.set("settings", text_of(in, skip_bracketed_settings));
  } else {
    return false;
  }
  return true;
}

std::vector<Part> flattened(const Part& nested, const Type& type) {
  std::vector<Part> columns;
  for (const std::string& field : type.arguments) {
    Cursor in({.name = "a Nested type", .text = field});
    Part& column = columns.emplace_back(nested);
    column.name += '.' + in.dotted_name();
    column.spec.set(kType, "Array(" + text_of(in, read_type) + ')');
  }
  return columns;
}

// An index, unlike a column called index, has a TYPE.
bool starts_index(const Cursor& in) {
  if (!in.at("INDEX") || !in.peek(1).is_name()) {
    return false;
  }
  int depth = 0;
  for (size_t i = 2; depth >= 0 && in.peek(i).kind != Token::Kind::end; ++i) {
    const Token& token = in.peek(i);
    if (depth == 0 && (token.is("TYPE") || token.is(","))) {
      return token.is("TYPE");
    }
    depth += token.is("(") || token.is("[") ? 1 : token.is(")") || token.is("]") ? -1 : 0;
  }
  return false;
}

std::string_view part_kind_at(const Cursor& in) {
  if (starts_index(in)) {
    return kIndex;
  }
  if (in.at("CONSTRAINT") && is_one_of(in.peek(2), "CHECK ASSUME")) {
    return kConstraint;
  }
  const bool has_query = in.peek(2).is("INDEX") || (in.peek(2).is("(") && starts_query(in, 2));
  return in.at("PROJECTION") && has_query ? kProjection : kColumn;
}

}  // namespace

std::vector<Part> read_column(Cursor& in, const Dialect& dialect, Texts& primary_key) {
  const Names outer_uses = std::exchange(in.uses, {});
  Part column{.kind = std::string(kColumn), .name = in.dotted_name()};
  const size_t start = in.position();
  const Type type = starts_type(in) ? read_type(in) : Type();
  column.spec.set(kType, in.text_from(start));
  bool is_nullable = dialect.nullable_by_default;
  while (!in.at(",")) {
    if (in.at("NULL") || in.at("NOT NULL")) {
      is_nullable = !in.accept("NOT");
      in.next();
    } else if (in.accept("PRIMARY KEY")) {
      primary_key.push_back(sql_name(column.name));
    } else if (!read_property(in, column.spec)) {
      break;
    }
  }
  if (is_nullable && !type.name.empty() && type.name != "Nullable") {
    column.spec.set(kType, "Nullable(" + column.spec[kType] + ')');
  }
  column.uses = std::exchange(in.uses, outer_uses);
  if (type.name == "Nested" && dialect.flatten_nested) {
    return flattened(column, type);
  }
  std::vector<Part> columns;
  columns.push_back(std::move(column));
  return columns;
}

Part read_part(Cursor& in, std::string_view kind) {
  Part part{.kind = std::string(kind), .name = in.dotted_name()};
  const auto read = kind == kIndex        ? read_index
                    : kind == kProjection ? read_projection
                                          : read_constraint;
  const Names outer_uses = std::exchange(in.uses, {});
  part.spec.set("definition", text_of(in, read));
  part.uses = std::exchange(in.uses, outer_uses);
  return part;
}

void read_elements(Cursor& in, const Dialect& dialect, Relation& table) {
  Texts primary_key;
  Names seen;
  const auto add = [&](Part part, size_t start) {
    if (!seen.insert(make_id(part.kind, part.name)).second) {
      throw in.error(start, "SQL_ERROR",
                     fmt::format("the {} {} is declared twice", part.kind, shown_name(part.name)));
    }
    table.parts.push_back(std::move(part));
  };
  in.expect("(");
  do {
    const size_t start = in.position();
    if (in.accept("PRIMARY KEY")) {
      table.spec.set("primary_key", text_of(in, read_key));
    } else if (const std::string_view kind = part_kind_at(in); kind != kColumn) {
      in.next();
      add(read_part(in, kind), start);
    } else {
      for (Part& column : read_column(in, dialect, primary_key)) {
        if (table.kind == kTable && !column.spec.has(kType) && !column.spec.has("default")) {
          in.fail("a type");
        }
        add(std::move(column), start);
      }
    }
  } while (in.accept(",") && !in.at(")"));
  if (!in.accept(")")) {
    in.fail("',' or ')'");
  }
  if (!primary_key.empty()) {
    table.spec.set("primary_key", '(' + join(primary_key, ", ") + ')');
  }
}

}  // namespace lockstep::schema::clickhouse
