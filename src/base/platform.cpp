#include "base/platform.h"

#ifdef __APPLE__
#include <malloc/malloc.h>
#else
#include <fcntl.h>
#include <malloc.h>
#include <sys/prctl.h>
#endif

namespace lockstep::inline base {

#ifdef __APPLE__

void signal_on_parent_death(int /*signal*/) {}

void release_free_memory() { malloc_zone_pressure_relief(nullptr, 0); }

void reuse_large_buffers() {}

timespec modification_time(const struct stat& status) { return status.st_mtimespec; }

// /dev/fd cannot be walked through, but the usual temporary folder is short enough.
ShortPath::ShortPath(const std::string& folder) : text_(folder) {}

#else

void signal_on_parent_death(int signal) { prctl(PR_SET_PDEATHSIG, signal); }

void release_free_memory() { malloc_trim(0); }

void reuse_large_buffers() {
  constexpr int kLargestKept = 16 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargestKept);
  mallopt(M_TRIM_THRESHOLD, 2 * kLargestKept);
}

timespec modification_time(const struct stat& status) { return status.st_mtim; }

ShortPath::ShortPath(const std::string& folder)
    : handle_(open(folder.c_str(), O_PATH | O_CLOEXEC)),
      text_("/proc/self/fd/" + std::to_string(handle_.get())) {}

#endif

}  // namespace lockstep::inline base
