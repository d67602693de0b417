#include "config/server_settings.h"

#include "base/quantities.h"
#include "config/members.h"

namespace lockstep::inline config {

ServerSettings read_server_settings(const Node& node) {
  ServerSettings settings;
  Members members(node);
  members.text("webhook", settings.webhook);
  members.text("webhook_secret", settings.webhook_secret);
  members.text("public_url", settings.public_url);
  members.number("max_runs", 1, 64, settings.max_runs);
  members.parsed("max_body", [&](const std::string& text) {
    settings.max_body = parse_size(text);
    if (settings.max_body < 1024 || settings.max_body > kLargestDocument) {
      throw make_error("INVALID_OPTION", "'{}' is not between 1K and 16M", text);
    }
  });
  members.parsed("keep_runs_for", [&](const std::string& text) {
    // A bare 30 is more likely meant as days or as runs than as seconds.
    settings.keep_runs_for = parse_duration(text);
    if (settings.keep_runs_for < std::chrono::hours(1)) {
      throw make_error("INVALID_OPTION", "'{}' is less than an hour; give a unit, as in 30d", text);
    }
  });
  members.flag("allow_sql", settings.allow_sql);
  members.refuse_others();
  return settings;
}

}  // namespace lockstep::inline config
