#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <thread>

#include "server/site.h"

namespace lockstep::server {

// Follows the mappings that say `follow: true`, unless another server on the store does.
class Follower {
 public:
  // `on_change` is called when a verdict may have changed.
  Follower(Site& site, std::function<void()> on_change)
      : site_(site), on_change_(std::move(on_change)) {}

  // Starts following, or starts again if those mappings or their connections have been edited.
  // Throws what ended the last attempt.
  void keep_up();

 private:
  void follow(Project& project, const std::vector<std::string>& mappings,
              const std::stop_token& stop);

  Site& site_;
  std::function<void()> on_change_;
  std::string followed_;  // The mappings as they were started.
  std::exception_ptr failure_;
  std::atomic<bool> has_ended_ = true;
  std::jthread thread_;
};

}  // namespace lockstep::server
