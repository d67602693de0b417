#pragma once

#include <string>

#include "source/table.h"

namespace lockstep::sqlite {

// SQLite takes any words for a type and stores any value under them, so the kind is only a hint.
Column declared_column(std::string name, const std::string& declared_type);

}  // namespace lockstep::sqlite
