#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engines/postgres/schema/offline/draft.h"

// Predicts what the server prints for an expression, from the types of its parts. The rules cover
// common expressions on common types; whatever they do not cover is unproven, never guessed.
namespace lockstep::schema::postgres::offline {

// A table or view that an expression can see.
struct Source {
  const Object* relation;
  std::string alias;  // Quoted.
};

struct Scope {
  std::vector<Source> sources;
  bool qualifies = false;  // Whether columns print with their alias.
  bool is_view = false;
};

struct Prediction {
  std::string text;
  std::string type;  // As the server prints it.
  std::vector<std::string> needs;
};

// A constant without a type takes `wanted`. Nothing if the expression is unproven.
std::optional<Prediction> predict(Draft& draft, const Scope& scope, Node expression,
                                  const Type& wanted);

// The predicted text of an expression on `table`, or else the author's `words`. Adds what it needs
// to `object`, which is marked if it is unproven.
std::string express(Draft& draft, const Object& table, Node expression, const Type& wanted,
                    const std::string& words, Object& object);

// Marks an object that has the author's words, and adds what `expression` is seen to need.
void mark_unproven(Draft& draft, const Object& table, Node expression, Object& object);

Type type_of(const Object& column);

// The quoted name and the type of each column. Nothing for a view that is unproven.
std::optional<std::vector<std::pair<std::string, Type>>> columns_in(Draft& draft,
                                                                    const Object& relation);

}  // namespace lockstep::schema::postgres::offline
