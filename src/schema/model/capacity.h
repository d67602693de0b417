#pragma once

#include <limits>
#include <string>
#include <vector>

namespace lockstep::schema {

inline constexpr long double kUnlimited = std::numeric_limits<long double>::infinity();

// The values that a type holds, in terms that all engines share.
struct Capacity {
  enum class Family { exact, approximate, text, binary, uuid, json, date, timestamp, time, other };

  Family family = Family::other;

  // Of a number, its range; of a date or timestamp, its years; of a time, its hours.
  long double least = -kUnlimited;
  long double most = kUnlimited;

  // Decimals of an exact number or of seconds; bits of an approximate one.
  long double digits = kUnlimited;

  long double characters = kUnlimited;
  long double bytes = kUnlimited;
  std::string repertoire;           // Of text that cannot hold all of Unicode.
  std::vector<std::string> labels;  // Of an enumeration.
  bool zoned = false;               // A timestamp that is an instant.
  std::string name;                 // Tells the types of Family::other apart.

  static Capacity integer(int bits, bool is_signed);
  static Capacity decimal(long double precision, long double scale);
  static Capacity enumeration(std::vector<std::string> labels);
};

// What a value of the first type may lose in the second, in words; empty if nothing.
std::string narrowing(const Capacity& from, const Capacity& to);

// A type's name in lower case, its arguments without their quotes, and the words after them.
struct TypeName {
  explicit TypeName(std::string_view type);

  long double number(size_t index, long double otherwise) const;
  bool is(std::initializer_list<std::string_view> names) const;

  std::string name;
  std::vector<std::string> arguments;
  std::string suffix;
};

}  // namespace lockstep::schema
