#pragma once

#include <array>
#include <cstdint>
#include "base/shared_library.h"
#include "engines/columnar/c_data.h"

namespace lockstep::duckdb {

// The part of DuckDB's C API that is used, as of version 1.4. Its library is loaded on first use,
// so that a build needs nothing of it. Its objects are pointers to what only it can read.
using Object = void*;

struct Result {
  std::array<void*, 6> content;
};

enum State { success = 0 };

class Api {
  // It stands first, since all below is taken from it.
  SharedLibrary library_{
      "libduckdb.so",
      "DuckDB files need libduckdb 1.4 or later; install it, or use the portable "
      "archive or the wheel"};

  template <typename Function>
  Function* bind(const char* name) const {
    return library_.function<Function>(("duckdb_" + std::string(name)).c_str());
  }

 public:
  using Destroy = void(Object*);
  using Message = const char*(Object);

  State (*create_config)(Object*) = bind<State(Object*)>("create_config");
  State (*set_config)(Object, const char*,
                      const char*) = bind<State(Object, const char*, const char*)>("set_config");
  State (*open)(const char*, Object*, Object,
                char**) = bind<State(const char*, Object*, Object, char**)>("open_ext");
  State (*connect)(Object, Object*) = bind<State(Object, Object*)>("connect");
  void (*interrupt)(Object) = bind<void(Object)>("interrupt");
  void (*free)(void*) = bind<void(void*)>("free");

  State (*prepare)(Object, const char*,
                   Object*) = bind<State(Object, const char*, Object*)>("prepare");
  State (*execute)(Object, Result*) = bind<State(Object, Result*)>("execute_prepared_streaming");
  Object (*fetch_chunk)(Result) = bind<Object(Result)>("fetch_chunk");
  uint64_t (*column_count)(Result*) = bind<uint64_t(Result*)>("column_count");
  const char* (*column_name)(Result*,
                             uint64_t) = bind<const char*(Result*, uint64_t)>("column_name");
  Object (*column_type)(Result*, uint64_t) = bind<Object(Result*, uint64_t)>("column_logical_type");

  // These give an error, or null.
  Object (*to_arrow_schema)(Object, Object*, const char**, uint64_t, columnar::ArrowSchema*) =
      bind<Object(Object, Object*, const char**, uint64_t, columnar::ArrowSchema*)>(
          "to_arrow_schema");
  Object (*to_arrow_array)(Object, Object, columnar::ArrowArray*) =
      bind<Object(Object, Object, columnar::ArrowArray*)>("data_chunk_to_arrow");
  Object (*arrow_options)(Result*) = bind<Object(Result*)>("result_get_arrow_options");

  Message* prepare_error = bind<Message>("prepare_error");
  Message* error_message = bind<Message>("error_data_message");
  const char* (*result_error)(Result*) = bind<const char*(Result*)>("result_error");

  Destroy* destroy_config = bind<Destroy>("destroy_config");
  Destroy* close = bind<Destroy>("close");
  Destroy* disconnect = bind<Destroy>("disconnect");
  Destroy* destroy_prepared = bind<Destroy>("destroy_prepare");
  Destroy* destroy_chunk = bind<Destroy>("destroy_data_chunk");
  Destroy* destroy_type = bind<Destroy>("destroy_logical_type");
  Destroy* destroy_arrow_options = bind<Destroy>("destroy_arrow_options");
  Destroy* destroy_error = bind<Destroy>("destroy_error_data");
  void (*destroy_result)(Result*) = bind<void(Result*)>("destroy_result");
};

// Throws FEATURE_LEFT_OUT.
inline const Api& api() {
  static const Api loaded;
  return loaded;
}

class Owned {
 public:
  explicit Owned(Api::Destroy* destroy, Object object = nullptr)
      : destroy_(destroy), object_(object) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { destroy_(&object_); }

  Object get() const { return object_; }
  Object* out() { return &object_; }

 private:
  Api::Destroy* destroy_;
  Object object_;
};

}  // namespace lockstep::duckdb
