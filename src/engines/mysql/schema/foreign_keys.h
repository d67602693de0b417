#pragma once

#include "schema/diff/steps.h"

namespace lockstep::schema::mysql {

// Whether the key comes or goes in the ALTER TABLE of its table's other changes. It cannot if the
// table that it refers to changes too, or if its name passes from one key to another.
bool joins_its_table(const Object& key, const Changes& changes);

// Emits the change of any other. One of `from` and `to` is null.
void change_foreign_key(const Object* from, const Object* to, Steps& steps);

// Whether the key can stay while an index of its own table goes, since another will serve it.
bool outlives_index(const Object& foreign_key, const Object& index, const Changes& changes);

}  // namespace lockstep::schema::mysql
