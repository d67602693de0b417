#pragma once

#include <functional>
#include <initializer_list>
#include <mutex>
#include <set>

#include "store/session.h"

namespace lockstep::inline store {

// A parameter of a statement. It does not own its text.
struct Parameter {
  Parameter(int64_t number) : value(Value::of_integer(number)) {}
  Parameter(std::string_view text) : value(Value::of_text(text)) {}
  Parameter(const std::string& text) : value(Value::of_text(text)) {}
  Parameter(const Value& any) : value(any) {}

  Value value;
};

// One session with the database that keeps runs and their evidence, brought up to this version's
// layout. Threads may share it, and take turns. Errors say that they are the store's.
class Store {
 public:
  // `location` is a SQLite file, which is created if need be, or a PostgreSQL database. The stop
  // token is not used, so that a cancelled run can still say so.
  Store(const std::string& location, SessionOptions options);

  std::vector<Record> query(const std::string& sql,
                            std::initializer_list<Parameter> parameters = {});
  std::vector<Record> query_with(const std::string& sql, Row parameters);

  // Keeps all that `work` writes, or if it throws, nothing.
  void transaction(const std::function<void()>& work);

  // A run is alive exactly while some session holds its number.
  bool try_hold(int64_t run);
  void release(int64_t run);
  bool is_held(int64_t run);

 private:
  int64_t layout_version();
  void upgrade();

  std::recursive_mutex mutex_;
  std::unique_ptr<StoreSession> session_;
  std::set<int64_t> held_;
};

// Milliseconds from 1970, as the store keeps times.
int64_t now_in_milliseconds();

}  // namespace lockstep::inline store
