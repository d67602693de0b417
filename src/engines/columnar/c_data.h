#pragma once

#include <cstdint>

namespace lockstep::columnar {

// Apache Arrow's C data interface, whose layout is frozen. Columns come through it from Arrow's own
// library and from DuckDB, so one decoder serves both and needs neither's headers.

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t child_count;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* producer;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t buffer_count;
  int64_t child_count;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* producer;
};

// Owns what a producer writes into it.
template <typename Exported>
class Imported {
 public:
  Imported() = default;
  Imported(const Imported&) = delete;
  Imported& operator=(const Imported&) = delete;
  ~Imported() {
    if (content_.release != nullptr) {
      content_.release(&content_);
    }
  }

  Exported* get() { return &content_; }
  const Exported& operator*() const { return content_; }

 private:
  Exported content_{};
};

// A column of Parquet that Arrow would cut or refuse, and so passes on as its stored bytes.
struct RawLeaf {
  enum class Kind { none, int96, interval, decimal };

  Kind kind = Kind::none;
  int scale = 0;
};

}  // namespace lockstep::columnar
