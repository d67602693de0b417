#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>
#include "engines/columnar/c_data.h"

namespace lockstep::files {

// What the program asks of Apache Arrow. That library and all that it loads would take several
// times as long to start as the rest, so src/arrow_module is a shared library of its own. It links
// nothing of the program. A path is a local one, or starts with s3://.

struct Entry {
  std::string path;
  bool is_folder = false;
  uint64_t size = 0;
  std::string version;  // Changes whenever the content may have.

  bool operator==(const Entry&) const = default;
};

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Zero at the end.
  virtual size_t read(std::span<char> out) = 0;
};

// A Parquet or an Arrow file.
class BatchFile {
 public:
  // False ends the read.
  using BatchHandler = std::function<bool(const columnar::ArrowArray&)>;

  virtual ~BatchFile() = default;

  virtual void describe(columnar::ArrowSchema* out) = 0;
  virtual std::vector<columnar::RawLeaf> raw_leaves() { return {}; }
  virtual uint64_t estimated_rows() = 0;

  // How many groups of rows can be read apart.
  virtual int groups() { return 1; }

  // Each batch is valid, and its children are the columns at these places, which must ascend.
  // Unless it is ended, it passes on every row of the group or throws.
  virtual void read(int group, const std::vector<int>& columns, const BatchHandler& handler) = 0;
};

// All that the module throws, but for what a handler does.
struct ArrowFailure : std::runtime_error {
  enum class Cause { content, storage };

  ArrowFailure(Cause its_cause, const std::string& message)
      : std::runtime_error(message), cause(its_cause) {}

  Cause cause;
};

class ArrowModule {
 public:
  virtual ~ArrowModule() = default;

  virtual std::unique_ptr<BatchFile> open_parquet(const std::string& path) = 0;
  virtual std::unique_ptr<BatchFile> open_arrow(const std::string& path) = 0;

  // These are for S3. The entry of an absent path has no path.
  virtual Entry entry_at(const std::string& path) = 0;
  virtual std::vector<Entry> entries_under(const std::string& folder) = 0;
  virtual std::unique_ptr<ByteStream> open_bytes(const std::string& path) = 0;
};

// The module's one symbol, "lockstep_arrow_module".
using ArrowModuleEntry = ArrowModule*();

}  // namespace lockstep::files
