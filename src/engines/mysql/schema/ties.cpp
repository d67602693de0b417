#include "engines/mysql/schema/ties.h"

#include <algorithm>

#include "base/text.h"
#include "engines/mysql/schema/catalog.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;
bool is_generated(const Object& part) { return part.spec.has(kGenerated); }

}  // namespace

Links::Objects inputs_of(const Object& part, const Snapshot& state) {
  Links::Objects inputs;
  for (const Token& token :
       tokenize(part.kind == kColumn ? part.spec[kGenerated] : part.spec[kDefinition])) {
    const Object* column = token.kind == Token::Kind::name
                               ? find_column(state, state.at(part.parent), token.value())
                               : nullptr;
    if (column != nullptr) {
      inputs.push_back(column);
    }
  }
  return inputs;
}

bool counts(const Object& column) {
  return Cursor(tokenize(column.spec[kExtra])).skip_past("AUTO_INCREMENT");
}

bool is_primary(const Object& part) {
  return part.kind == kIndex && own_name(part.name) == kPrimary;
}

bool is_remade(const std::string& column_id, const Changes& changes) {
  const Object* from = changes.from().find(column_id);
  const Object* to = changes.to().find(column_id);
  const auto is_virtual = [](const Object* column) {
    return column->spec[kGenerated].ends_with("VIRTUAL");
  };
  return from != nullptr && to != nullptr &&
         (is_virtual(from) != is_virtual(to) || changes.action(column_id) == ChangeAction::rebuilt);
}

void rebuild_users(const Object& column, Changes& changes) {
  for (const Object* part : changes.links(Side::from).children(column.parent)) {
    const Object* wanted = changes.to().find(part->id());
    const bool can_use = part->kind == kIndex || part->kind == kCheck ||
                         (wanted != nullptr && is_generated(*wanted));
    if (can_use && std::ranges::count(inputs_of(*part, changes.from()), &column) > 0) {
      changes.raise(part->id(), ChangeAction::rebuilt, column);
    }
  }
}

}  // namespace lockstep::schema::mysql
