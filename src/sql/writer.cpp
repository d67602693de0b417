#include "sql/writer.h"

#include "source/engine.h"

namespace lockstep::inline sql {

std::unique_ptr<Writer> open_writer(const Location& location, const SessionOptions& options) {
  const Engine& engine = engine_for(location);
  if (engine.open_writer == nullptr) {
    throw make_error("READ_ONLY", "Lockstep does not write to {}", location.display());
  }
  try {
    return engine.open_writer(location, options);
  } catch (const Error& error) {
    throw error.within("cannot open " + location.display());
  }
}

}  // namespace lockstep::inline sql
