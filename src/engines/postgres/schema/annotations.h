#pragma once

#include "engines/postgres/schema/handler.h"

namespace lockstep::schema::postgres {

// Emits what it takes to give `to` its owner, privileges and comment. `from` is null for an object
// that the plan has just created.
void annotate(const Handler& handler, const Object* from, const Object& to, Steps& steps);

// The role that must be made the owner of `to` if the plan creates it: the declared one under
// --owners, or else that of the object it replaces. Empty leaves it to whoever runs the plan.
std::string planned_owner(const Object& to, const Changes& changes);

// The event of an object getting its owner.
std::string owned(std::string_view id);

// A string constant, or NULL for no text.
std::string text_or_null(const std::string& text);

}  // namespace lockstep::schema::postgres
