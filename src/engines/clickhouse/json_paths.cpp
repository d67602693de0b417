#include "engines/clickhouse/json_paths.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "value/json_scalar.h"

namespace lockstep::clickhouse {
namespace {

using Names = std::vector<std::string_view>;

Names names_in(const std::string& path, const std::map<std::string, std::string>& values_by_path) {
  Names names;
  size_t start = 0;
  for (size_t dot = path.find('.');
       dot != std::string::npos && !values_by_path.contains(path.substr(0, dot));
       dot = path.find('.', start)) {
    names.push_back(std::string_view(path).substr(start, dot - start));
    start = dot + 1;
  }
  names.push_back(std::string_view(path).substr(start));
  return names;
}

}  // namespace

// Sorted paths that share their first names follow each other.
void append_object(const std::map<std::string, std::string>& values_by_path, std::string& out) {
  out += '{';
  Names open;
  bool is_first = true;
  for (const auto& [path, value] : values_by_path) {
    Names names = names_in(path, values_by_path);
    const auto shared = static_cast<size_t>(
        std::mismatch(open.begin(), open.end(), names.begin(), names.end() - 1).first -
        open.begin());
    out.append(open.size() - shared, '}');
    out += std::exchange(is_first, false) ? "" : ",";
    for (size_t i = shared; i < names.size(); ++i) {
      append_json_scalar(Value::of_text(names[i]), out);
      out += i + 1 < names.size() ? ":{" : ":";
    }
    out += value;
    names.pop_back();
    open = std::move(names);
  }
  out.append(open.size() + 1, '}');
}

}  // namespace lockstep::clickhouse
