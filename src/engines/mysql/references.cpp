#include "engines/mysql/references.h"

#include <algorithm>

#include "base/text.h"
#include "engines/mysql/dialect.h"

namespace lockstep::mysql {
namespace {

bool shows_every_column(std::string_view grant) {
  const size_t scope = grant.find(" ON *.* TO ");
  const std::string_view privileges = grant.substr(0, scope);
  if (!grant.starts_with("GRANT ") || scope == std::string_view::npos ||
      privileges.find_first_of("`\"'") != std::string_view::npos) {
    return false;
  }
  return std::ranges::any_of(split(privileges.substr(5), ','), [](std::string_view name) {
    return name == " ALL PRIVILEGES" || name == " REFERENCES" || name == " SELECT" ||
           name == " INSERT" || name == " UPDATE";
  });
}

// The catalog shows a foreign key only to a user who has a privilege on its columns. The grants
// include those of the active roles. A partial revoke takes single databases out of a global one.
bool sees_every_table(Client& client) {
  const std::vector<Client::TextRow> grants = client.query("SHOW GRANTS");
  return std::ranges::any_of(grants, [](const auto& row) { return shows_every_column(row[0]); }) &&
         std::ranges::none_of(grants, [](const auto& row) { return row[0].starts_with("REVOKE"); });
}

// A foreign key can refer only to indexed columns.
Reference hidden_references(Client& client, const Table& table) {
  Reference hidden{.obstacle = fmt::format(
                       "foreign keys that refer to them may be hidden from {} (GRANT REFERENCES ON "
                       "*.* shows them, and no rows)",
                       client.query("SELECT CURRENT_USER()").at(0).at(0))};
  for (const Index& index : table.indexes) {
    hidden.parent_columns.insert(hidden.parent_columns.end(), index.columns.begin(),
                                 index.columns.end());
  }
  return hidden;
}

void add_condition(Client& client, const TableName& parent, Reference& reference) {
  std::vector<std::string> columns;
  std::vector<std::string> matches;
  for (size_t i = 0; i < reference.child_columns.size(); ++i) {
    columns.push_back(quote_name(reference.child_columns[i]));
    matches.push_back(fmt::format("{}.{} = {}.{}", dialect().table_name(parent),
                                  quote_name(reference.parent_columns[i]), kChildAlias,
                                  columns.back()));
  }
  const std::string child = dialect().table_name(reference.child);
  const std::string values = fmt::format("SELECT DISTINCT {} FROM {}", join(columns, ", "), child);
  if (client.is_denied(values + " LIMIT 0")) {
    reference.obstacle = fmt::format(
        "this user cannot read {0}, whose rows may refer to them (GRANT SELECT ON {0})", child);
    return;
  }
  // MySQL reads the table that it writes to only through a copy.
  reference.is_unreferenced =
      no_child_exists(reference.child == parent ? '(' + values + ')' : child, matches);
}

}  // namespace

std::vector<Reference> references_to(Client& client, const Table& table) {
  const TableName& name = table.relation.name;
  std::vector<Reference> references;
  for (const Client::TextRow& row : client.query(fmt::format(
           "SELECT ORDINAL_POSITION, TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, REFERENCED_COLUMN_NAME "
           "FROM information_schema.KEY_COLUMN_USAGE WHERE REFERENCED_TABLE_SCHEMA = {} AND "
           "REFERENCED_TABLE_NAME = {} ORDER BY BINARY TABLE_SCHEMA, BINARY TABLE_NAME, "
           "BINARY CONSTRAINT_NAME, ORDINAL_POSITION",
           quote_text(name.schema), quote_text(name.name)))) {
    const TableName child{row[1], row[2]};
    if (row[0] == "1" || references.empty() || references.back().child != child) {
      references.push_back({.child = child});
    }
    references.back().child_columns.push_back(row[3]);
    references.back().parent_columns.push_back(row[4]);
  }
  for (Reference& reference : references) {
    add_condition(client, name, reference);
  }
  if (!table.indexes.empty() && !sees_every_table(client)) {
    references.push_back(hidden_references(client, table));
  }
  return references;
}

}  // namespace lockstep::mysql
