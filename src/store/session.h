#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "source/session.h"
#include "value/value.h"

namespace lockstep::inline store {

// One row of an answer. Binary columns hold their bytes, and all others their text.
struct Record {
  std::vector<std::optional<std::string>> cells;

  std::string text(size_t column) const { return cells[column].value_or(""); }
  std::optional<int64_t> optional_integer(size_t column) const;
  int64_t integer(size_t column) const { return optional_integer(column).value_or(0); }
};

// What differs between the engines that can hold a store. SQL is written once for both, with $1 for
// a parameter.
class StoreSession {
 public:
  virtual ~StoreSession() = default;

  virtual std::vector<Record> query(const std::string& sql, Row parameters) = 0;

  // Runs statements in which {id} stands for a key that is never used twice, {bytes} for the binary
  // type, and {clustered} for the option that keeps rows in key order.
  virtual void define(const std::string& script) = 0;

  virtual bool has_table(const std::string& name) = 0;
  virtual void begin_writing() = 0;

  // Numbered locks, which end with the session however it ends.
  virtual bool try_lock(int64_t number) = 0;
  virtual void unlock(int64_t number) = 0;
  virtual bool is_locked_elsewhere(int64_t number) = 0;
};

std::unique_ptr<StoreSession> open_sqlite_store(const std::string& path,
                                                const SessionOptions& options);
std::unique_ptr<StoreSession> open_postgres_store(const std::string& url,
                                                  const SessionOptions& options);

}  // namespace lockstep::inline store
