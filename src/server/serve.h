#pragma once

#include "app/project.h"
#include "server/http/listener.h"

namespace lockstep::server {

// Answers requests and keeps the schedule until the settings' stop token is set.
void serve(const ProjectPaths& paths, const ListenOptions& listening, const RunSettings& settings);

}  // namespace lockstep::server
