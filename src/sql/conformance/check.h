#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace lockstep::conformance {

// Off: keyed lookup trusts the engine's `=`, and the page walk goes on from `>` its last key.
enum class Guards { on, off };

enum class Outcome {
  passed,
  failed,
  skipped,  // The server cannot make the column.
};

std::string_view to_string(Outcome outcome);

struct Check {
  std::string_view group;
  std::string name;
  Outcome outcome = Outcome::passed;
  std::string detail;

  // The rows are such that only a guard lets it pass.
  bool needs_guard = false;
};

inline constexpr std::string_view kKeyedLookup = "keyed lookup";
inline constexpr std::string_view kPageWalk = "page walk";
inline constexpr std::string_view kPaddedKeys = "padded keys";
inline constexpr std::string_view kTypes = "types";

using CheckHandler = std::function<void(const Check&)>;

// Ends a check as failed.
[[noreturn]] void fail(std::string_view why);

// Hands on `check` with the outcome of `body`. A wrong answer or refused SQL fails the check; any
// other error, such as a lost connection or a missing privilege, says nothing about it and is
// thrown.
void run_check(Check check, const CheckHandler& handler, const std::function<void(Check&)>& body);

}  // namespace lockstep::conformance
