#pragma once

#include <string>
#include <vector>

namespace lockstep::test {

enum class Use { key, unindexed_key, value };

// Two close values of one type, in SQL.
struct Sample {
  std::string type;
  std::string one;
  std::string other;
  Use use = Use::key;
};

// Every built-in type of "postgres", "mariadb" or "sqlite".
const std::vector<Sample>& type_samples(const std::string& server);

// Those, as far as the server has them, and more that are only tried as values: nested types, and
// values that some text of the engine's writes alike. For any test server.
std::vector<Sample> neighbour_samples(const std::string& server);

// What a database needs before it can hold the samples.
std::string sample_preamble(const std::string& server);

// Table vN has sample N as a value and kN as the key, both named k and v. The target changes one
// row of each vN and two of each kN.
std::string sample_tables(const std::string& server, bool target);

}  // namespace lockstep::test
