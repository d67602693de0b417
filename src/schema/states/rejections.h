#pragma once

#include <functional>
#include <set>
#include <string>
#include "base/error.h"
#include "schema/model/object.h"
#include "sql/lexer.h"

namespace lockstep::schema {

// Models may declare what the server rejects, where a project makes its tables by migrations. Such
// an object becomes an unmodelled one, whose kind starts with this.
inline constexpr std::string_view kRejected = "rejected_";

// Runs a statement. It throws SQL_ERROR if the server rejects it.
using Attempt = std::function<void(const std::string& sql)>;

// Runs a statement of models, and notes the table, view, index or constraint that the server
// rejects. A table is made without the constraints that are at fault. Any other failure is thrown.
void create_or_reject(const std::string& sql, const LexicalRules& rules, const Attempt& attempt,
                      std::vector<Unmodelled>& rejected);

std::string reason_of(const Unmodelled& rejected);

// The ids of the objects of `other` that may be what `models` failed to create.
std::set<std::string> twins_of_rejected(const Snapshot& models, const Snapshot& other);

}  // namespace lockstep::schema
