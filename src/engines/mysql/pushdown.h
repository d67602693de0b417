#pragma once

#include "sql/pushdown.h"

namespace lockstep::mysql {

const Pushdown& pushdown();

}  // namespace lockstep::mysql
