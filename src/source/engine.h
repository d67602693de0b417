#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "source/location.h"
#include "source/session.h"
#include "sql/connection.h"
#include "sql/writer.h"

namespace lockstep {

struct ScratchSql;

// One kind of database. Each engine's folder defines one, and engine.cpp lists them.
struct Engine {
  std::string_view name;
  std::vector<std::string_view> schemes;
  std::unique_ptr<Connection> (*connect)(const Location&, const SessionOptions&);
  // Null for an engine that is only ever read.
  std::unique_ptr<Writer> (*open_writer)(const Location&, const SessionOptions&) = nullptr;
  // For the conformance suite. Null for an engine that has no SQL.
  ScratchSql (*scratch_sql)(Connection&) = nullptr;
  // Whether a bare path is this engine's. One that no engine claims is SQLite's.
  bool (*claims_path)(const std::string&) = nullptr;
};

// Throws INVALID_LOCATION for a scheme that no engine has.
const Engine& engine_for(const Location& location);

// The errors of these name the location.
std::unique_ptr<Connection> connect(const Location& location, const SessionOptions& options);
std::unique_ptr<Writer> open_writer(const Location& location, const SessionOptions& options);

}  // namespace lockstep
