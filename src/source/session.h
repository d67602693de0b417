#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/error.h"

namespace lockstep::inline source {

// Comparisons only ever open read_only sessions, which the engine itself keeps from writing.
enum class Access { read_only, read_write };

// What every connection to every engine observes.
struct SessionOptions {
  // Cancels the running statement on the server; the waiting call throws CANCELLED.
  std::stop_token stop;

  std::chrono::milliseconds connect_timeout = std::chrono::seconds(15);

  // How long the server may stay silent while an answer is due. Zero is for ever.
  std::chrono::milliseconds stall_timeout = std::chrono::minutes(5);

  // How long the server lets one statement run. Zero is for ever.
  std::chrono::milliseconds statement_timeout{0};

  // For schemas and migrations: where names without a schema go, in place of the database's choice.
  std::string default_schema;

  // Gets each statement before it is sent, from any thread.
  std::function<void(std::string_view)> trace;

  void log(std::string_view sql) const {
    if (trace) {
      trace(sql);
    }
  }
};

inline constexpr const char* kApplicationName = "lockstep";

// A session setting that results depend on. It is set on connecting, and then read back.
struct Pin {
  std::string name;
  std::string value;
};

// Throws SESSION_PIN_FAILED unless the server reports the pinned value, in any letter case.
void confirm_pin(const Pin& pin, std::string_view reported);

Error stalled_error(const SessionOptions& options);

}  // namespace lockstep::inline source
