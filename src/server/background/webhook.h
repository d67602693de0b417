#pragma once

#include <atomic>
#include <stop_token>
#include <string>

#include "server/site.h"
#include "store/announcements.h"

namespace lockstep::server {

// Tells a URL of each change of a mapping's verdict, in order and at least once.
class Webhook {
 public:
  // Throws if the settings hold an unset variable or something that is no HTTP URL.
  Webhook(Site& site, std::string console_url);

  // Throws at the first delivery that fails; the next call starts with that one. Call it from one
  // thread.
  void deliver_pending(const std::stop_token& stop);

  uint64_t failures() const { return failures_; }

 private:
  std::string message_for(Store& store, const Announcement& change) const;
  void post(const std::string& body, const std::stop_token& stop) const;

  Site& site_;
  std::string console_url_;
  std::string origin_;  // Empty if there is no webhook.
  std::string target_;  // Often a secret, so it is never shown.
  std::string secret_;
  std::atomic<uint64_t> failures_ = 0;
};

}  // namespace lockstep::server
