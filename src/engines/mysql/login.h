#pragma once

#include <chrono>

#include "base/handle.h"
#include "source/location.h"

struct st_mysql;

namespace lockstep::mysql {

void close_session(st_mysql* session);
using Session = Handle<st_mysql, close_session>;

// Connects as the location says, with ~/.my.cnf filling in what it leaves out. A timeout of zero is
// for ever.
Session log_in(const Location& location, std::chrono::milliseconds connect_timeout,
               std::chrono::milliseconds read_timeout);

}  // namespace lockstep::mysql
