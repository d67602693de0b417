#pragma once

#include <memory>

#include "engines/sqlite/client.h"
#include "schema/engine.h"

namespace lockstep::schema::sqlite {

// Runs one statement to its end, and discards its rows.
void run_statement(const lockstep::sqlite::Client& client, std::string_view sql);

std::unique_ptr<Scratch> open_memory_scratch(const SessionOptions& session);

}  // namespace lockstep::schema::sqlite
