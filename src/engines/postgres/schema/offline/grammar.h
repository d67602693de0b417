#pragma once

#include <string>

namespace lockstep::schema::postgres::offline {

struct Parsed {
  std::string json;  // The tree, unless there is an error.
  std::string error;
  size_t position = 0;  // Of the error, in characters from 1.
};

// By PostgreSQL's own grammar. Throws FEATURE_LEFT_OUT in a build without libpg_query.
Parsed parse_sql(const std::string& sql);

}  // namespace lockstep::schema::postgres::offline
