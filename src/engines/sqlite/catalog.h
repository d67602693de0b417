#pragma once

#include <string>

#include "engines/sqlite/client.h"
#include "source/table.h"

namespace lockstep::sqlite {

Catalog list_tables(const Client& client, const std::string& schema);
Table describe(const Client& client, const Relation& relation);

}  // namespace lockstep::sqlite
