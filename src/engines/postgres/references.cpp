#include "engines/postgres/references.h"

#include <algorithm>

#include "base/text.h"
#include "engines/postgres/dialect.h"

namespace lockstep::postgres {
namespace {

// A row for each column of each key. A partition's copy of a key that is itself listed is left out.
// The last three spell the comparison that the server's own check makes: the key's operator, on the
// types that it takes, under the parent's collation.
constexpr std::string_view kReferences = R"(
SELECT k.oid, n.nspname, c.relname, child.attname, parent.attname, k.confupdtype IN ('c', 'n', 'd'),
  pg_catalog.has_schema_privilege(n.oid, 'USAGE') AND NOT pg_catalog.row_security_active(c.oid)
    AND pg_catalog.has_column_privilege(c.oid, child.attnum, 'SELECT'),
  CASE WHEN o.oprleft <> parent.atttypid AND l.typtype <> 'p'
    THEN '::' || pg_catalog.format_type(o.oprleft, -1) END,
  CASE WHEN o.oprnamespace = 'pg_catalog'::regnamespace THEN o.oprname::text
    ELSE pg_catalog.format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname) END,
  pg_catalog.concat(
    CASE WHEN o.oprright <> child.atttypid AND l.typtype <> 'p'
      THEN '::' || pg_catalog.format_type(o.oprright, -1) END,
    (SELECT pg_catalog.format(' COLLATE %s.%I', collnamespace::regnamespace, collname)
     FROM pg_catalog.pg_collation WHERE oid = parent.attcollation AND oid <> child.attcollation))
FROM pg_catalog.pg_constraint k
JOIN pg_catalog.pg_class c ON c.oid = k.conrelid
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
CROSS JOIN unnest(k.conkey, k.confkey, k.conpfeqop) WITH ORDINALITY pair(child, parent, operator, place)
JOIN pg_catalog.pg_attribute child ON (child.attrelid, child.attnum) = (k.conrelid, pair.child)
JOIN pg_catalog.pg_attribute parent ON (parent.attrelid, parent.attnum) = (k.confrelid, pair.parent)
JOIN pg_catalog.pg_operator o ON o.oid = pair.operator
JOIN pg_catalog.pg_type l ON l.oid = o.oprleft
WHERE k.confrelid = ANY ({0}) AND NOT EXISTS (
  SELECT FROM pg_catalog.pg_constraint WHERE oid = k.conparentid AND confrelid = ANY ({0}))
ORDER BY n.nspname, c.relname, k.conname, k.oid, pair.place)";

struct ForeignKey {
  Reference reference;
  std::vector<std::string> matches;
  bool is_readable = true;
};

std::vector<ForeignKey> read_keys(Client& client, const Table& table, const std::string& holders) {
  const Result pairs = client.query(fmt::format(kReferences, holders));
  std::vector<ForeignKey> keys;
  for (int row = 0; row < pairs.rows(); ++row) {
    if (row == 0 || pairs.view(row, 0) != pairs.view(row - 1, 0)) {
      keys.push_back({.reference = {.child = {pairs.text(row, 1), pairs.text(row, 2)},
                                    .may_act_on_update = pairs.boolean(row, 5)}});
    }
    ForeignKey& key = keys.back();
    key.reference.child_columns.push_back(pairs.text(row, 3));
    key.reference.parent_columns.push_back(pairs.text(row, 4));
    key.is_readable &= pairs.boolean(row, 6);
    key.matches.push_back(
        fmt::format("{}.{}{} {} {}.{}{}", dialect().table_name(table.relation.name),
                    quote_name(pairs.view(row, 4)), pairs.view(row, 7), pairs.view(row, 8),
                    kChildAlias, quote_name(pairs.view(row, 3)), pairs.view(row, 9)));
  }
  return keys;
}

// Which of a view's columns a key refers to is not told, so it may be any.
void refer_through_view(const Table& view, ForeignKey& key) {
  Reference& reference = key.reference;
  reference.child_columns.clear();
  reference.parent_columns.clear();
  for (size_t i = 0; reference.may_act_on_update && i < view.columns.size(); ++i) {
    reference.parent_columns.push_back(view.columns[i].name);
  }
  reference.obstacle = fmt::format(
      "the target is a view, and a foreign key of '{}' refers to a table behind it (map that table "
      "itself)",
      reference.child.name);
}

}  // namespace

std::vector<Reference> references_to(Client& client, const Table& table, bool is_view,
                                     const std::string& holders) {
  const auto is_column = [&](const std::string& name) { return table.find(name) != nullptr; };
  std::vector<Reference> references;
  for (ForeignKey& key : read_keys(client, table, holders)) {
    Reference& reference = key.reference;
    if (is_view) {
      refer_through_view(table, key);
    } else if (!std::ranges::all_of(reference.parent_columns, is_column)) {
      reference.obstacle = fmt::format(
          "a foreign key of '{}' refers to a column that only an inheriting table has (map that "
          "table itself)",
          reference.child.name);
    } else if (!key.is_readable) {
      reference.obstacle = fmt::format(
          "this user cannot read all of '{}', whose rows may refer to them (grant SELECT, and "
          "BYPASSRLS for row security)",
          reference.child.name);
    } else {
      reference.is_unreferenced =
          no_child_exists(dialect().table_name(reference.child), key.matches);
    }
    references.push_back(std::move(reference));
  }
  return references;
}

}  // namespace lockstep::postgres
