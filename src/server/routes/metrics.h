#pragma once

#include "server/routes/call.h"

namespace lockstep::server {

// In Prometheus's text format. A mapping's figures are those of its newest finished result.
Response metrics(const Call& call);

}  // namespace lockstep::server
