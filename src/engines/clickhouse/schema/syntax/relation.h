#pragma once

#include <array>

#include "engines/clickhouse/schema/syntax/grammar.h"
#include "schema/model/object.h"

namespace lockstep::schema::clickhouse {

inline constexpr std::string_view kView = "view";
inline constexpr std::string_view kMaterializedView = "materialized_view";
inline constexpr std::string_view kDictionary = "dictionary";
inline constexpr std::string_view kIndex = "index";
inline constexpr std::string_view kProjection = "projection";
inline constexpr std::string_view kConstraint = "constraint";

// The kinds of a table's parts, each with the attribute of the table that lists them in order.
struct PartKind {
  std::string_view kind;
  Attribute list;
};
inline constexpr std::array kPartKinds{PartKind{kColumn, "columns"}, PartKind{kIndex, "indexes"},
                                       PartKind{kConstraint, "constraints"},
                                       PartKind{kProjection, "projections"}};

// An attribute, and the keyword that introduces its text.
struct Clause {
  Attribute attribute;
  std::string_view keyword;
};

// Both in the order in which the server wants them.
inline constexpr std::array kStorageClauses{
    Clause{"engine", "ENGINE ="},         Clause{"partition_by", "PARTITION BY"},
    Clause{"primary_key", "PRIMARY KEY"}, Clause{"order_by", "ORDER BY"},
    Clause{"sample_by", "SAMPLE BY"},     Clause{"ttl", "TTL"},
    Clause{"settings", "SETTINGS"}};
inline constexpr std::array kColumnClauses{Clause{"comment", "COMMENT"}, Clause{"codec", "CODEC"},
                                           Clause{"statistics", "STATISTICS"}, Clause{"ttl", "TTL"},
                                           Clause{"settings", "SETTINGS"}};

// A column, skip index, projection or constraint. A column's "default" starts with its kind, as in
// "MATERIALIZED a + b"; the others have only a "definition".
struct Part {
  std::string kind;
  std::string name;  // Without quotes.
  Spec spec;
  Names uses;
};

// A table, view or dictionary, in the words of its author or of the server.
struct Relation {
  std::string kind;
  std::string name;  // Without quotes.
  Spec spec;
  std::vector<Part> parts;  // Only a table has any.
  Names uses;

  const Part* find(std::string_view part_kind, std::string_view part_name) const;
  Part* find(std::string_view part_kind, std::string_view part_name);
  std::vector<const Part*> all(std::string_view part_kind) const;

  // The engine's name in lower case.
  std::string family() const;
  bool is_merge_tree() const { return family().ends_with("mergetree"); }

  // False for one that only passes on rows, or whose rows another system keeps.
  bool stores_rows() const;

  // Changes the name wherever the table's own definition has it.
  void rename_column(const std::string& from, const std::string& to);
};

// The names in a piece of SQL that could be columns, and "*" if it selects them all.
Names mentions(std::string_view sql);

// The columns that a table's keys and its engine's arguments use.
Names key_columns(const Relation& table);

// Adds the objects of `relations` to `snapshot`, with their links.
void add_relations(std::vector<Relation> relations, Snapshot& snapshot);

Relation relation_of(const Object& object, const Links& links);

}  // namespace lockstep::schema::clickhouse
