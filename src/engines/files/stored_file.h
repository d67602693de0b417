#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>
#include "engines/files/arrow_module.h"

namespace lockstep::files {

class Unpacker;

// The content of a plain, gzip or zstd file.
class StoredFile {
 public:
  explicit StoredFile(const std::string& path);
  ~StoredFile();

  // Zero is the file's proper end: one that is cut short or damaged throws.
  size_t read(std::span<char> out);

  uint64_t stored_bytes_read() const { return fetched_ - unread_.size(); }

 private:
  bool refill();

  std::unique_ptr<ByteStream> stream_;
  std::unique_ptr<Unpacker> unpacker_;  // Null for a plain file.
  std::vector<char> piece_;
  std::string_view unread_;
  uint64_t fetched_ = 0;
};

// The start of that content, which tells what the file is.
std::string read_head(const std::string& path);

}  // namespace lockstep::files
