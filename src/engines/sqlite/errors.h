#pragma once

#include <string_view>

#include "base/error.h"

namespace lockstep::sqlite {

Error classify(int result_code, std::string_view message);

// Says what the file is instead, if its first bytes tell.
Error not_a_database(const char* path);

}  // namespace lockstep::sqlite
