#pragma once

#include "schema/lint/finding.h"
#include "schema/states/declaration.h"

namespace lockstep::schema::lint {

// Runs migrations on scratch, one statement at a time, and tells what the server did. Only what
// was there before a migration can be harmed by it.
class Witness {
 public:
  virtual ~Witness() = default;

  // Starts a session, and takes all that exists now for old.
  virtual void start_migration() = 0;

  // Around statements that share a transaction.
  virtual void begin() {}
  virtual void commit() {}

  // `statement` holds one, on the line that it has in its file.
  virtual Findings run(const SqlFile& statement) = 0;

  // Whether something goes by the name that a finding gave.
  virtual bool has(const std::string& name) = 0;
};

}  // namespace lockstep::schema::lint
