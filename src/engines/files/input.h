#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/handle.h"
#include "engines/files/stored_file.h"

namespace lockstep::files {

// The bytes of a file, plain or compressed, turned into UTF-8 if an encoding is named.
class Input {
 public:
  Input(const std::string& path, const std::string& encoding);

  // Fills a part of `out`, which must have room for a character. Zero is the file's proper end: one
  // that is cut short or damaged throws.
  size_t read(std::span<char> out);

  // How many bytes of the file as it is stored lie behind those read so far.
  uint64_t stored_bytes_read() const { return file_.stored_bytes_read(); }

 private:
  static void close_converter(void* converter);

  StoredFile file_;
  std::string encoding_;
  Handle<void, close_converter> converter_;
  std::vector<char> raw_;
  std::span<char> unconverted_;
};

}  // namespace lockstep::files
