#pragma once

#include <string>
#include <string_view>

namespace lockstep::inline source {

// So many of a file's first bytes tell what it is.
inline constexpr size_t kFileHeadSize = 512;

struct FileKind {
  std::string_view name;    // Such as "an Excel workbook".
  std::string_view scheme;  // Of the location that reads it, if there is one.
  std::string_view advice;  // For a file that no location reads.

  // What the file is, and what to do about it.
  std::string explain() const;
};

// Null for text, and for anything else that its first bytes do not name.
const FileKind* file_kind(std::string_view head);

}  // namespace lockstep::inline source
