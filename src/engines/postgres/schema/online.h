#pragma once

#include "engines/postgres/schema/handler.h"

// When --online builds an index or a key. A plan has one transaction that drops and creates, and
// whatever it drops must have its successor by the time it commits.
namespace lockstep::schema::postgres {

enum class Build {
  blocking,  // In the transaction.
  ahead,     // Concurrently before it, under a working name. The transaction puts it in place.
  behind,    // Concurrently after it.
};

// Of an index, or of a constraint that has one. All that is not new counts as blocking.
Build build_of(const Object& index, const Changes& changes);

// Whether this index or key, or the copy that one of its partitions has, is built behind.
bool is_ready_late(const Object& index, const Changes& changes);

// Whether this index can stay until the very end, and be dropped concurrently.
bool can_go_last(const Object& from, const Changes& changes);

// Whether the transaction needs this column to be NOT NULL, for a step that is not built ahead.
bool is_required_in_transaction(const Object& column, const Changes& changes);

// The name under which an index is built ahead, and whether an index has such a name.
std::string interim_name(const Object& index);
bool has_interim_name(const Object& index);

// The step that builds `index` ahead, from what follows the table's name in CREATE INDEX. It
// signals built_ahead.
Step& build_ahead(const Object& index, const std::string& definition, Steps& steps);
std::string built_ahead(const Object& index);

}  // namespace lockstep::schema::postgres
