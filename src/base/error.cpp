#include "base/error.h"

#include <cerrno>
#include <new>
#include <system_error>

#include "base/codes.h"
#include "base/secrets.h"

namespace lockstep::inline base {
namespace {

ErrorClass class_of(std::string_view name) {
  const Code* const code = find_code(name);
  return code != nullptr && code->kind == CodeKind::failure ? ErrorClass::runtime
                                                            : ErrorClass::config;
}

}  // namespace

std::string_view to_string(ErrorClass error_class) {
  return error_class == ErrorClass::config ? "config" : "runtime";
}

Error::Error(const std::string& code, std::string_view message)
    : Error(class_of(code), code, message) {}

Error::Error(ErrorClass error_class, std::string code, std::string_view message)
    : std::runtime_error(mask_passwords(message)), class_(error_class), code_(std::move(code)) {}

Error Error::within(std::string_view context) const {
  return {class_, code_, fmt::format("{}: {}", context, what())};
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return make_error("OUT_OF_MEMORY", "out of memory; lower --memory or --jobs");
  } catch (const std::exception& error) {
    return make_error("INTERNAL", "internal error: {}", error.what());
  }
}

std::string errno_text() { return std::generic_category().message(errno); }

}  // namespace lockstep::inline base
