#pragma once

#include <set>
#include <string>

#include "engines/postgres/schema/scratch_database.h"

namespace lockstep::schema::postgres {

// Models use extensions, functions and types that they do not create. Scratch borrows those from
// the other state, as statements turn out to need them.
class Loans {
 public:
  Loans(const ScratchDatabase& database, const Snapshot& lender)
      : database_(database), lender_(lender) {}

  // Creates something that may cure `failure`. False once there is nothing more to try.
  bool supply(const lockstep::postgres::Result& failure);

  // Makes what was borrowed read exactly as the lender has it.
  void restore(Snapshot& loaded) const;

 private:
  bool borrow(const Object& object);
  bool borrow_extensions();
  bool install_known_extension(const std::string& message);

  const ScratchDatabase& database_;
  const Snapshot& lender_;
  std::set<std::string> borrowed_;
};

}  // namespace lockstep::schema::postgres
