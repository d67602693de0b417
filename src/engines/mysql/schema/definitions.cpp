#include "engines/mysql/schema/definitions.h"

#include "engines/mysql/schema/catalog.h"

namespace lockstep::schema::mysql {

using namespace ddl;

std::string definition_of(const Object& part, const std::string& inherited) {
  const Spec& spec = part.spec;
  if (part.kind == kIndex) {
    const std::string name = own_name(part.name) == kPrimary ? "" : quoted_name(part.name) + ' ';
    return fmt::format("{} {}{}", spec[kIndexKind], name, spec[kDefinition]);
  }
  if (part.kind != kColumn) {
    return fmt::format("CONSTRAINT {} {}", quoted_name(part.name), spec[kDefinition]);
  }
  std::string sql = quoted_name(part.name) + ' ' + spec[kType];
  const auto add = [&](std::string_view keyword, Attribute attribute) {
    sql += spec.has(attribute) ? fmt::format(" {}{}", keyword, spec[attribute]) : "";
  };
  if (spec[kCollation] != inherited) {
    add("COLLATE ", kCollation);
  }
  add("GENERATED ALWAYS AS ", kGenerated);
  if (spec.has(kNotNull)) {
    sql += " NOT NULL";
  } else if (spec[kType].starts_with("timestamp") && !spec.has(kGenerated)) {
    sql += " NULL";  // Without it, some settings make a timestamp NOT NULL.
  }
  add("DEFAULT ", kDefault);
  add("", kExtra);
  return sql;
}

}  // namespace lockstep::schema::mysql
