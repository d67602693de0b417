#pragma once

#include <string>

namespace lockstep::inline base {

// A library that is loaded on first use, since most commands do without it and would start far more
// slowly with it. It is sought like those that the program is linked with, and stays loaded.
class SharedLibrary {
 public:
  // Throws FEATURE_LEFT_OUT, with `remedy`.
  SharedLibrary(const char* file, std::string remedy);

  template <typename Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(find(name));
  }

 private:
  void* find(const char* name) const;

  void* handle_;
  std::string remedy_;
};

}  // namespace lockstep::inline base
