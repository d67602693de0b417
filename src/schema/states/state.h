#pragma once

#include <memory>
#include <string>
#include <vector>

#include "schema/engine.h"

namespace lockstep::schema {

struct StateOptions {
  std::string engine;   // Needed only where no state tells; empty is the default engine.
  std::string scratch;  // A URL, or empty.
  ModelOptions models;
  SessionOptions session;
  bool offline = false;
};

// Turns the STATE arguments of one command into snapshots. Use it on one thread.
class StateReader {
 public:
  explicit StateReader(StateOptions options) : options_(std::move(options)) {}

  // Reads databases and snapshot files at once, then declared states in the likeness of the first
  // of those. Call it once.
  std::vector<Snapshot> read(const std::vector<std::string>& states);

  // In place of `read`: makes scratch hold the state. `holder` gets at least its engine, and must
  // stay in place while the reader is in use.
  Scratch& install(const std::string& state, Snapshot& holder);

  // Opened on first use. `peer` must stay in place while the reader is in use.
  Scratch& scratch(const Engine& engine, const Snapshot* peer);

  std::vector<Notice> notices() const;

 private:
  Snapshot load(const std::string& state, const Engine& engine, Snapshot* peer);
  const Engine& engine_beside(const Snapshot* peer) const;

  StateOptions options_;
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace lockstep::schema
