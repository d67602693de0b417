#include "engines/postgres/schema/default_schema.h"

#include <algorithm>
#include "base/text.h"
#include "engines/postgres/client.h"
#include "engines/postgres/schema/annotations.h"
#include "engines/postgres/schema/handler.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

// Gives the names of one schema another qualifier, or none.
class Requalifier {
 public:
  Requalifier(std::string from, std::string to, std::initializer_list<const Snapshot*> states)
      : from_(std::move(from)), to_(std::move(to)) {
    for (const Snapshot* state : states) {
      for (const auto& [id, object] : state->objects) {
        if (object.parent.empty() && schema_of(object.name) == from_) {
          members_.insert(last_part(object.name.substr(0, object.name.find('('))));
        }
      }
    }
  }

  std::string operator()(std::string_view sql) const {
    const Tokens tokens = tokenize(sql);
    const auto at = [&](size_t index) { return index < tokens.size() ? tokens[index] : Token{}; };
    const bool has_namesake = names_a_relation_alike(tokens);
    Rewriter rewriter(sql);
    for (size_t i = 0; i < tokens.size(); ++i) {
      const bool holds_sql = (at(i + 1).is("::") && at(i + 2).text.starts_with("reg")) ||
                             at(i - 2).is("setval") || at(i - 1).is("DO");
      if (tokens[i].kind == Token::Kind::string && holds_sql) {
        rewriter.replace(tokens[i].text, in_string(tokens[i]));
      } else if (tokens[i].text == from_ && at(i + 1).is(".") && !at(i - 1).is(".") &&
                 (!has_namesake || at(i - 1).is("::") || at(i + 3).is("(") ||
                  members_.contains(std::string(at(i + 2).text)))) {
        rewriter.replace(text_between(tokens[i], tokens[i + 1]), to_.empty() ? "" : to_ + '.');
      }
    }
    return rewriter.finish();
  }

 private:
  // In a query, a table or an alias of the schema's name qualifies its columns in the same way.
  bool names_a_relation_alike(const Tokens& tokens) const {
    const auto is_bare = [&](const Token& token, const Token& next) {
      return token.text == from_ && !next.is(".");
    };
    return std::ranges::count(tokens, "SELECT", &Token::text) > 0 &&
           (std::ranges::adjacent_find(tokens, is_bare) != tokens.end() ||
            tokens.back().text == from_);
  }

  std::string in_string(const Token& token) const {
    return token.text.starts_with('\'') ? enclose((*this)(token.value()), '\'')
                                        : std::string(token.text);
  }

  std::string from_;
  std::string to_;
  std::set<std::string> members_;
};

void move_objects(Snapshot& state, const std::string& from, const std::string& to) {
  const Requalifier requalify(from, to, {&state});
  const auto move_id = [&](std::string& id) {
    const std::string name = id == make_id(kSchema, from) ? to : requalify(name_of(id));
    const bool is_public = kind_of(id) != kSchema && name.starts_with(std::string(kPublic) + '.');
    id = id.empty() ? id : make_id(kind_of(id), is_public ? name.substr(kPublic.size() + 1) : name);
  };
  for (auto& [old_id, object] : std::exchange(state.objects, {})) {
    std::string id = old_id;
    move_id(id);
    object.name = name_of(id);
    move_id(object.parent);
    std::ranges::for_each(object.needs, move_id);
    std::ranges::sort(object.needs);
    for (const auto& [attribute, value] : Spec(object.spec)) {
      if (attribute != kComment) {
        object.spec.set(attribute, attribute == "schema" && value == from ? to : requalify(value));
      }
    }
    state.add(std::move(object));
  }
}

// SQL cannot name the current schema itself, other than in a statement that it puts together.
std::string for_current_schema(const std::string& sql, const std::string& schema) {
  const Tokens tokens = tokenize(sql);
  const auto found = std::ranges::adjacent_find(tokens, [&](const Token& token, const Token& next) {
    return token.text == "SCHEMA" && next.text == schema;
  });
  if (found == tokens.end()) {
    return sql;
  }
  const auto start = static_cast<size_t>(std::next(found)->text.data() - sql.data());
  return "DO " + text_or_null(fmt::format(
                     "BEGIN EXECUTE {} || quote_ident(current_schema()) || {}; END",
                     lockstep::postgres::quote_text(sql.substr(0, start)),
                     lockstep::postgres::quote_text(sql.substr(start + schema.size()))));
}

}  // namespace

void move_default_schema(Snapshot& state, const std::string& name) {
  if (state.settings.has(kScope) && state.settings[kDefaultSchema] != name) {
    move_objects(state, state.settings[kDefaultSchema], name);
  }
  const bool is_public = name == kPublic;
  state.settings.set(kDefaultSchema, is_public ? "" : name);
  state.settings.set(kSearchPathSetting, is_public ? "" : fmt::format("{}, {}", name, kPublic));
  if (is_public) {
    state.settings.erase(kScope);
  }
}

void make_portable(std::vector<Operation>& operations, const Changes& changes) {
  const std::string& schema = changes.from().settings[kDefaultSchema];
  if (schema.empty()) {
    return;
  }
  const Requalifier unqualify(schema, "", {&changes.from(), &changes.to()});
  for (Operation& operation : operations) {
    for (std::string& sql : operation.sql) {
      sql = for_current_schema(unqualify(sql), schema);
      // Another tenant's run may have made it.
      if (constexpr std::string_view kStart = "CREATE EXTENSION "; sql.starts_with(kStart)) {
        sql.insert(kStart.size(), "IF NOT EXISTS ");
      }
    }
  }
}

}  // namespace lockstep::schema::postgres
