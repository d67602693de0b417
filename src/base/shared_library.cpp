#include "base/shared_library.h"

#include <dlfcn.h>
#include "base/error.h"

namespace lockstep::inline base {

SharedLibrary::SharedLibrary(const char* file, std::string remedy)
    : handle_(dlopen(file, RTLD_LAZY | RTLD_LOCAL)), remedy_(std::move(remedy)) {
  if (handle_ == nullptr) {
    throw make_error("FEATURE_LEFT_OUT", "{} ({})", remedy_, dlerror());
  }
}

void* SharedLibrary::find(const char* name) const {
  void* const address = dlsym(handle_, name);
  if (address == nullptr) {
    throw make_error("FEATURE_LEFT_OUT", "{} ({})", remedy_, dlerror());
  }
  return address;
}

}  // namespace lockstep::inline base
