#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engines/postgres/client.h"
#include "engines/postgres/schema/private_server.h"
#include "schema/engine.h"

namespace lockstep::schema::postgres {

// An empty database that is as like the peer's as can be: on the --scratch server, or else on a
// private one. It is dropped on destruction, after a cancellation too.
class ScratchDatabase {
 public:
  ScratchDatabase(const ScratchOptions& options, std::vector<Notice>& notices);
  ScratchDatabase(const ScratchDatabase&) = delete;
  ScratchDatabase& operator=(const ScratchDatabase&) = delete;
  ~ScratchDatabase();

  // Replaces the database with a new one. Call it before the first connect.
  void renew();

  std::unique_ptr<lockstep::postgres::Client> connect() const;

  // Empty where that is public.
  const std::string& default_schema() const { return likeness_[kDefaultSchema]; }

  bool is_private() const { return server_ != nullptr; }

  // Creates the role or tablespace whose absence `failure` reports, if the server is private.
  bool supply_stand_in(const lockstep::postgres::Result& failure) const;

 private:
  lockstep::postgres::Client administer(const SessionOptions& session) const;
  void drop(lockstep::postgres::Client& admin);
  std::string search_path() const;
  void note(Notice notice);

  SessionOptions session_;
  Spec likeness_;
  std::vector<Notice>& notices_;
  std::unique_ptr<PrivateServer> server_;
  Location location_;
  std::string name_;
};

}  // namespace lockstep::schema::postgres
