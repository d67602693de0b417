#pragma once

#include <map>
#include <string>

namespace lockstep::clickhouse {

// A JSON value is stored as a list of paths, such as a.b, each with the JSON of its value. This
// appends the object that they spell. Where both http and http.status have a value, the second
// keeps its dot, so that no name is repeated.
void append_object(const std::map<std::string, std::string>& values_by_path, std::string& out);

}  // namespace lockstep::clickhouse
