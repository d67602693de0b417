#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace lockstep::inline base {

// The values are the exit codes. Over several results the highest wins.
enum class Verdict { match = 0, mismatch = 1, refused = 2, failed = 3 };

constexpr std::string_view to_string(Verdict verdict) {
  switch (verdict) {
    case Verdict::match:
      return "match";
    case Verdict::mismatch:
      return "mismatch";
    case Verdict::refused:
      return "refused";
    case Verdict::failed:
      break;
  }
  return "failed";
}

inline Verdict verdict_of(const Error& error) {
  return error.error_class() == ErrorClass::config ? Verdict::refused : Verdict::failed;
}

// Something that the user should know about a result. `code` is stable.
struct Notice {
  std::string code;
  std::string message;

  bool operator==(const Notice&) const = default;
};

}  // namespace lockstep::inline base
