#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace lockstep::inline base {

enum class ErrorClass {
  config,   // A retry cannot help: the user has to change something.
  runtime,  // A retry may help.
};

std::string_view to_string(ErrorClass error_class);

// The one exception type. `code` is stable and part of the public interface; the message names the
// cause and what to change. Passwords in URLs are masked on construction.
class Error : public std::runtime_error {
 public:
  Error(const std::string& code, std::string_view message);
  Error(ErrorClass error_class, std::string code, std::string_view message);

  const std::string& code() const { return code_; }
  ErrorClass error_class() const { return class_; }

  // The same error with "`context`: " before its message.
  Error within(std::string_view context) const;

  // For the few codes that have both classes, as their meanings say.
  Error as(ErrorClass error_class) const { return {error_class, code_, what()}; }

 private:
  ErrorClass class_;
  std::string code_;
};

// Of the class that base/codes.cpp gives the code.
template <typename... Args>
Error make_error(const std::string& code, fmt::format_string<Args...> message, Args&&... args) {
  return {code, fmt::format(message, std::forward<Args>(args)...)};
}

// The exception being handled, as an Error. Call it only inside a catch block.
Error current_error();

// The text of the calling thread's `errno`.
std::string errno_text();

}  // namespace lockstep::inline base
