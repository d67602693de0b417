#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"

struct pg_result;

namespace lockstep::postgres {

// The answer to one statement, in text format. Views into it last as long as it does.
class Result {
 public:
  Result() = default;
  explicit Result(pg_result* owned) : result_(owned) {}
  Result(Result&& other) noexcept : result_(std::exchange(other.result_, nullptr)) {}
  Result& operator=(Result&& other) noexcept {
    std::swap(result_, other.result_);
    return *this;
  }
  ~Result();

  const pg_result* get() const { return result_; }

  int rows() const;
  int columns() const;
  bool is_null(int row, int column) const;
  std::string_view view(int row, int column) const;  // Empty for NULL.
  std::string text(int row, int column) const { return std::string(view(row, column)); }
  int64_t integer(int row, int column) const;  // Zero for NULL.
  bool boolean(int row, int column) const { return view(row, column) == "t"; }
  uint64_t affected_rows() const;

  std::string column_name(int column) const;
  uint32_t column_type(int column) const;
  int column_modifier(int column) const;

  bool failed() const;

  // These describe a failed result.
  std::string sqlstate() const;
  bool ends_session() const;
  std::string message() const;  // With the server's detail and hint.
  size_t position() const;      // In characters of the statement, from 1; 0 if there is none.
  Error error() const;

 private:
  std::string field(char code) const;

  pg_result* result_ = nullptr;
};

}  // namespace lockstep::postgres
