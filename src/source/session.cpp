#include "source/session.h"

#include "base/quantities.h"
#include "base/text.h"

namespace lockstep::inline source {

void confirm_pin(const Pin& pin, std::string_view reported) {
  if (!equal_ignoring_case(pin.value, reported)) {
    throw make_error("SESSION_PIN_FAILED",
                     "the session setting {} must be '{}' but reads back as '{}'; connect "
                     "without a proxy that drops session settings",
                     pin.name, pin.value, reported);
  }
}

Error stalled_error(const SessionOptions& options) {
  return make_error("SERVER_STALLED",
                    "the server sent nothing for {}; check it for locks and load, or raise "
                    "--stall-timeout",
                    format_duration(options.stall_timeout));
}

}  // namespace lockstep::inline source
