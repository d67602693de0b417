#pragma once

#include "schema/model/object.h"

namespace lockstep::schema::mysql {

// Handler::canonicalize, for every kind.
Spec canonical_spec(const Object& object, const Snapshot& state);

}  // namespace lockstep::schema::mysql
