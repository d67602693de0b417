#include "engines/clickhouse/schema/syntax/ddl.h"

#include <algorithm>

#include "base/text.h"

namespace lockstep::schema::clickhouse {
namespace {

// Nothing for an empty text.
std::string after(std::string_view lead, const std::string& text) {
  return text.empty() ? "" : std::string(lead) + text;
}

std::string comment_line(const Spec& spec) {
  return spec.has("comment") ? "\nCOMMENT " + string_literal(spec["comment"]) : "";
}

std::string storage_lines(const Spec& spec) {
  std::string text;
  for (const auto& [attribute, keyword] : kStorageClauses) {
    text += after(fmt::format("\n{} ", keyword), spec[attribute]);
  }
  return text;
}

std::string table_body(const Relation& table) {
  Texts lines;
  for (const auto& [kind, list] : kPartKinds) {
    for (const Part* part : table.all(kind)) {
      lines.push_back(fmt::format("    {}{} {}", kind == kColumn ? "" : to_upper(kind) + ' ',
                                  sql_name(part->name), definition_of(*part)));
    }
  }
  Spec spec = table.spec;
  if (std::ranges::any_of(table.parts, is_nested) &&
      !contains(spec["settings"], "flatten_nested")) {
    spec.set("settings", "flatten_nested = 0" + after(", ", spec["settings"]));
  }
  return "\n(\n" + join(lines, ",\n") + "\n)" + after("\nAS ", spec["function"]) +
         storage_lines(spec) + comment_line(spec);
}

// The brackets keep COMMENT from being read as an alias.
std::string view_body(const Spec& spec) {
  const std::string query = spec.has("comment") ? '(' + spec["query"] + ')' : spec["query"];
  return after("\nREFRESH ", spec["refresh"]) + (spec.has("append") ? " APPEND" : "") +
         after(" TO ", spec["to"]) +
         after("\n", spec.has("aliases") ? spec["aliases"] : spec["columns"]) +
         storage_lines(spec) + after("\n", spec["start"]) + after("\n", security_clause(spec)) +
         after("\nAS ", query) + comment_line(spec);
}

std::string dictionary_body(const Spec& spec) {
  return after("\n", spec["attributes"]) + after("\nPRIMARY KEY ", spec["primary_key"]) +
         after("\nSOURCE", spec["source"]) + after("\nLIFETIME", spec["lifetime"]) +
         after("\nLAYOUT", spec["layout"]) + after("\nRANGE", spec["range"]) +
         (spec.has("settings") ? "\nSETTINGS(" + spec["settings"] + ')' : "") + comment_line(spec);
}

}  // namespace

std::string clause_of(const Part& column, Attribute attribute) {
  const std::string& text = column.spec[attribute];
  const auto* clause = std::ranges::find(kColumnClauses, attribute, &Clause::attribute);
  if (text.empty() || clause == kColumnClauses.end()) {
    return text;
  }
  if (attribute == "comment") {
    return "COMMENT " + string_literal(text);
  }
  return fmt::format("{}{}{}", clause->keyword, attribute == "ttl" ? " " : "", text);
}

std::string definition_of(const Part& part) {
  if (part.kind != kColumn) {
    return part.spec["definition"];
  }
  Texts clauses{part.spec[kType], part.spec["default"]};
  for (const Clause& clause : kColumnClauses) {
    clauses.push_back(clause_of(part, clause.attribute));
  }
  std::erase(clauses, "");
  return join(clauses, " ");
}

std::string security_clause(const Spec& view) {
  return (view.has(kOwner) ? "DEFINER = " + sql_name(view[kOwner]) + ' ' : "") +
         after("SQL SECURITY ", view["security"]);
}

std::string create_statement(const Relation& relation, bool or_replace) {
  const std::string body = relation.kind == kTable        ? table_body(relation)
                           : relation.kind == kDictionary ? dictionary_body(relation.spec)
                                                          : view_body(relation.spec);
  return fmt::format("CREATE {}{} {}{}", or_replace ? "OR REPLACE " : "",
                     replace_all(to_upper(relation.kind), "_", " "), sql_name(relation.name), body);
}

bool is_nested(const Part& part) { return part.spec[kType].starts_with("Nested"); }

}  // namespace lockstep::schema::clickhouse
