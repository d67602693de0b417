#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/handle.h"

namespace lockstep::inline rows {

// Disk space for what does not fit in memory. The file is made on first use and has no name, so
// nothing is left behind however the process ends. Thread-safe. Throws SPILL_FAILED.
class SpillFile {
 public:
  struct Extent {
    uint64_t offset;
    uint64_t size;
  };

  explicit SpillFile(std::string folder) : folder_(std::move(folder)) {}

  Extent append(std::string_view bytes);

  // Room at the end, which `write` then fills.
  Extent reserve(uint64_t size);
  void write(uint64_t offset, std::string_view bytes);

  // Gives the extent's disk space back, where the file system can.
  void release(Extent extent) noexcept;

  // Replaces the content of `out`.
  void read(Extent extent, Bytes& out) const;

 private:
  [[noreturn]] void fail(const char* action) const;

  std::string folder_;
  std::mutex mutex_;
  FileDescriptor file_;
  uint64_t size_ = 0;
};

}  // namespace lockstep::inline rows
