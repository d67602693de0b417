// What a change of a column does to the values that it holds.

#include <algorithm>

#include "engines/postgres/schema/expression.h"
#include "engines/postgres/schema/handlers/parts.h"
#include "engines/postgres/schema/hierarchy.h"
#include "engines/postgres/schema/tokens.h"
#include "engines/postgres/schema/type_names.h"

namespace lockstep::schema::postgres {
namespace {

// Composite values are converted by position, so a field that moves takes another's value.
bool mixes_fields(const Object& from, const Object& to, const Changes& changes) {
  const auto fields = [](const Object& column, const Snapshot& state) {
    std::vector<std::string> names;
    if (const Object* type =
            state.find(make_id(kComposite, for_display(parse_type(column.spec[kType]).base)))) {
      for (const std::string& attribute : split_list(type->spec["attributes"])) {
        names.emplace_back(first_token(attribute).text);
      }
    }
    return names;
  };
  const std::vector<std::string> before = fields(from, changes.from());
  const std::vector<std::string> after = fields(to, changes.to());
  return !before.empty() && !after.empty() && before != after;
}

// The server casts a varchar to text wherever an expression takes it as one.
std::string generation_of(const Object& column) {
  std::string expression = column.spec[kGenerated];
  for (const std::string& need : column.needs) {
    const std::string input = last_part(name_of(need));
    expression = replace_all(expression, '(' + input + ")::text", input);
  }
  return canonical_sql(expression);
}

bool is_plain_arithmetic(const std::string& expression) {
  const auto is_call = [](char left, char right) {
    return right == '(' && left != '(' && left != ' ';
  };
  return expression.find_first_of("<>:#~&|") == std::string::npos &&
         std::ranges::adjacent_find(expression, is_call) == expression.end();
}

// Whether only the room for values changes, as far as this expression can tell.
bool is_resized(const Object& from, const Object& to, const std::string& expression) {
  const TypeName before = parse_type(from.spec[kType]);
  const TypeName after = parse_type(to.spec[kType]);
  const auto is_varying = [](const TypeName& type) {
    return type.is_string() && type.base != "char";
  };
  return (is_varying(before) && is_varying(after)) ||
         (before.is_integer() && after.is_integer() && is_plain_arithmetic(expression));
}

// Whether a column, function or type that its expression uses may make it give other values.
bool has_changing_input(const Object& generated, const Changes& changes) {
  return std::ranges::any_of(generated.needs, [&](const std::string& need) {
    const Object* from = changes.from().find(need);
    const Object* to = changes.to().find(need);
    if (from == nullptr || to == nullptr || changes.action(need) == ChangeAction::kept ||
        to->kind == kTable) {
      return false;
    }
    if (to->kind != kColumn) {
      return changes.vanishes(need) || !changes.differences(*from, *to).empty();
    }
    return to->parent == generated.parent &&
           (changes.differs(*from, *to, "collation") ||
            (changes.differs(*from, *to, kType) &&
             !is_resized(*from, *to, generated.spec[kGenerated])));
  });
}

}  // namespace

bool is_redefined(const Object& from, const Changes& changes) {
  return std::ranges::any_of(from.needs, [&](const std::string& need) {
    return is_type(kind_of(need)) && changes.vanishes(need);
  });
}

bool is_only_resized(const Object& column, const Changes& changes) {
  const Object* to = changes.to().find(column.id());
  if (column.kind != kColumn || changes.vanishes(column.id()) || is_redefined(column, changes)) {
    return false;
  }
  const TypeName before = parse_type(column.spec[kType]);
  const TypeName after = parse_type(to->spec[kType]);
  return before.base == after.base && before.is_array == after.is_array &&
         column.spec["collation"] == to->spec["collation"];
}

bool is_converted_on_assignment(const Object& column, const Changes& changes) {
  return !is_redefined(column, changes) &&
         convert("", column.spec[kType], changes.to().at(column.id()).spec[kType], changes.to(),
                 false)
             .expression.empty();
}

bool loses_values(const Object& from, const Object& to, const Changes& changes) {
  return (to.spec.has(kGenerated) &&
          (generation_of(from) != generation_of(to) || has_changing_input(from, changes))) ||
         rounds_values(from.spec[kType], changes.from(), to.spec[kType], changes.to()) ||
         mixes_fields(from, to, changes);
}

// The tables below get theirs through the same statements, if they are below it throughout.
bool inherits_values(std::string_view column_id, const Changes& changes) {
  const Object* from = changes.from().find(column_id);
  const Object* to = changes.to().find(column_id);
  if (from == nullptr || to == nullptr || !from->spec.has("virtual") || to->spec.has(kGenerated) ||
      changes.vanishes(from->parent) || from->spec.has(kInherited) || to->spec.has(kInherited)) {
    return false;
  }
  const auto stays_below = [&](const Object* table) {
    const Object* copy =
        changes.from().find(make_id(kColumn, table->name + '.' + last_part(to->name)));
    return stays_linked(table->id(), changes) && copy != nullptr && !copy->spec.has("local");
  };
  return std::ranges::all_of(descendants(from->parent, changes.from(), changes.links(Side::from)),
                             stays_below);
}

}  // namespace lockstep::schema::postgres
