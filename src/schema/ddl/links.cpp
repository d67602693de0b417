#include <algorithm>
#include <set>

#include "base/text.h"
#include "schema/ddl/names.h"

namespace lockstep::schema::ddl {
namespace {

using Relations = std::multimap<std::string, const Object*>;  // By name or alias, in lower case.

// The relations that stand where a query names its tables.
Relations relations_in(const Tokens& tokens, const Relations& known) {
  Relations found;
  std::vector<bool> in_from{false};  // For each open bracket.
  bool expects = false;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const Cursor next(Span(tokens).subspan(i + 1));
    const auto relation = expects && token.is_name() && !next.sees(".")
                              ? known.find(to_lower(token.value()))
                              : known.end();
    if (relation != known.end()) {
      found.insert(*relation);
      found.emplace(to_lower(next.peek(next.sees("AS") ? 1 : 0).value()), relation->second);
    }
    if (token.is("(")) {
      in_from.push_back(expects);
      continue;
    }
    if (token.is(")") && in_from.size() > 1) {
      in_from.pop_back();
    } else if (token.is_any({"FROM", "SELECT", "WHERE", "GROUP", "ORDER", "LIMIT", "SET", ";"})) {
      in_from.back() = token.is("FROM");
    }
    expects = token.is_any({"FROM", "JOIN", "INTO", "UPDATE"}) || (token.is(",") && in_from.back());
  }
  return found;
}

std::set<std::string> needs_of(const Object& user, const Snapshot& state, const Relations& known,
                               const LexicalRules& rules) {
  const Tokens tokens = tokenize(user.spec[kDefinition], rules);
  const Relations relations = relations_in(tokens, known);
  std::set<std::string> needs(user.needs.begin(), user.needs.end());
  for (const auto& [name, relation] : relations) {
    needs.insert(relation->id());
  }
  const auto need_column = [&](const Object& table, const Token& name) {
    if (const Object* column = find_column(state, table, name.value())) {
      needs.insert(column->id());
    }
  };
  for (size_t i = 2; i < tokens.size(); ++i) {
    if (!tokens[i].is_name() || tokens[i - 1].is("AS")) {
      continue;
    }
    const std::string qualifier = tokens[i - 1].is(".") ? to_lower(tokens[i - 2].value()) : "";
    if (!user.parent.empty() && (qualifier == "new" || qualifier == "old")) {
      need_column(state.at(user.parent), tokens[i]);
    }
    for (const auto& [name, relation] : relations) {
      if (qualifier.empty() || qualifier == name) {
        need_column(*relation, tokens[i]);
      }
    }
  }
  needs.erase(user.id());
  needs.erase(user.parent);
  return needs;
}

}  // namespace

void link_definitions(Snapshot& state, const LexicalRules& rules) {
  Relations known;
  for (const auto& [id, object] : state.objects) {
    if (object.kind == kTable || object.kind == kView) {
      known.emplace(to_lower(own_name(object.name)), &object);
    }
  }
  for (auto& [id, object] : state.objects) {
    if (object.kind == kView || object.kind == kTrigger) {
      const std::set<std::string> needs = needs_of(object, state, known, rules);
      object.needs.assign(needs.begin(), needs.end());
    }
  }
}

}  // namespace lockstep::schema::ddl
