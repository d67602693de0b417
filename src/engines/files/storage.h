#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>
#include "base/error.h"
#include "engines/files/arrow_module.h"

namespace lockstep::files {

// Files on this machine and on S3, whose paths start with s3://.

std::optional<Entry> find_entry(const std::string& path);

// Throws FILE_NOT_FOUND.
Entry entry_at(const std::string& path);

// Files and folders at any depth, in the order of their paths. It is whole or throws. What lies in
// a hidden folder may be left out.
std::vector<Entry> entries_under(const std::string& folder);

std::unique_ptr<ByteStream> open_bytes(const std::string& path);

// Equal for two paths only if they lead to the same files.
std::string identity_of(const std::string& path);

// Whether it is "-" for standard input, or names a pipe.
bool is_pipe(const std::string& path);

// The path of a copy of all that the pipe gives, since rows may be read twice. The pipe is read
// once in a process, and the copy removed at its end.
std::string copy_of_pipe(const std::string& path, const std::stop_token& stop);

// Loads it on first use. Throws FEATURE_LEFT_OUT.
ArrowModule& arrow_module();

Error error_of(const ArrowFailure& failure);

template <typename Action>
auto with_arrow(const Action& action) {
  try {
    return action(arrow_module());
  } catch (const ArrowFailure& failure) {
    throw error_of(failure);
  }
}

}  // namespace lockstep::files
