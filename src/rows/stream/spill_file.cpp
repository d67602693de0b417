#include "rows/stream/spill_file.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>

#include "base/error.h"

namespace lockstep::inline rows {

SpillFile::Extent SpillFile::reserve(uint64_t size) {
  const std::scoped_lock lock(mutex_);
  if (!file_.valid()) {
    std::string path = folder_ + "/lockstep-spill-XXXXXX";
    file_ = FileDescriptor(mkostemp(path.data(), O_CLOEXEC));
    if (!file_.valid() || unlink(path.c_str()) != 0) {
      fail("create a");
    }
  }
  return {std::exchange(size_, size_ + size), size};
}

SpillFile::Extent SpillFile::append(std::string_view bytes) {
  const Extent extent = reserve(bytes.size());
  write(extent.offset, bytes);
  return extent;
}

void SpillFile::write(uint64_t offset, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t written = pwrite(file_.get(), bytes.data() + done, bytes.size() - done,
                                   static_cast<off_t>(offset + done));
    if (written <= 0) {
      fail("write the");
    }
    done += static_cast<size_t>(written);
  }
}

void SpillFile::release(Extent extent) noexcept {
  fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
            static_cast<off_t>(extent.offset), static_cast<off_t>(extent.size));
}

void SpillFile::read(Extent extent, Bytes& out) const {
  out.clear();
  char* const data = out.extend(extent.size);
  for (size_t done = 0; done < extent.size;) {
    const ssize_t count = pread(file_.get(), data + done, extent.size - done,
                                static_cast<off_t>(extent.offset + done));
    if (count <= 0) {
      fail("read the");
    }
    done += static_cast<size_t>(count);
  }
}

void SpillFile::fail(const char* action) const {
  const std::string cause = errno_text();
  throw make_error("SPILL_FAILED",
                   "cannot {} spill file in {}: {}; free space there, name another folder with "
                   "--spill-dir, or raise --memory",
                   action, folder_, cause);
}

}  // namespace lockstep::inline rows
