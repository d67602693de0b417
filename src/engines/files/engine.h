#pragma once

#include "source/engine.h"

namespace lockstep::files {

// Files on this machine, and files on S3, whose locations are written in different ways.
Engine engine();
Engine s3_engine();

}  // namespace lockstep::files
