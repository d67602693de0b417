#pragma once

#include <functional>

#include "engines/clickhouse/schema/syntax/catalog.h"
#include "schema/engine.h"

namespace lockstep::schema::clickhouse {

using StatementVisitor = std::function<void(Cursor&, const Statement&, const SqlFile&)>;

// Applies every statement to `catalog`, and then shows it to `visit`. The own database is the one
// that the files create things in, and also that of `peer`, if any.
void follow_files(const std::vector<SqlFile>& files, const Snapshot* peer, Catalog& catalog,
                  const StatementVisitor& visit = {});

// The state that a declaration describes, by parsing alone.
Snapshot load_declaration(const Declaration& declaration, const Snapshot* peer,
                          std::vector<Notice>& notices);

}  // namespace lockstep::schema::clickhouse
