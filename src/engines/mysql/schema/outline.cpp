#include "schema/across/outline.h"
#include "base/text.h"
#include "engines/mysql/schema/catalog.h"
#include "engines/mysql/schema/engine.h"
#include "engines/mysql/schema/types.h"

namespace lockstep::schema::across {

TableOutline outline_mysql(const Object& table, const Snapshot& state, const Links& /*links*/) {
  TableOutline outline;
  for (const Object* column : ddl::columns_of(state, table)) {
    const Spec& spec = column->spec;
    const Capacity capacity = mysql::capacity_of(*column);
    outline.columns.push_back({.name = ddl::own_name(column->name),
                               .type = spec[kType],
                               .holds = capacity,
                               .takes = capacity,
                               .not_null = spec.has(ddl::kNotNull),
                               .fills_itself = spec.has(ddl::kDefault) ||
                                               spec.has(ddl::kGenerated) ||
                                               spec[mysql::kExtra].starts_with("AUTO_INCREMENT"),
                               .ignores_case = spec[ddl::kCollation].ends_with("_ci")});
  }
  for (const Object* index : ddl::parts_of(state, table, ddl::kIndex)) {
    if (index->spec[mysql::kIndexKind] == "PRIMARY KEY") {
      outline.primary_key = mysql::key_columns(*index);
    } else if (index->spec[mysql::kIndexKind] == "UNIQUE KEY") {
      outline.unique_keys.push_back(mysql::key_columns(*index));
    }
  }
  return outline;
}

}  // namespace lockstep::schema::across
