#include "schema/lint/finding.h"

#include <fmt/format.h>

namespace lockstep::schema::lint {

Finding dropped_with_data(std::string_view kind, const std::string& name) {
  return {kDataLoss, name, fmt::format("drops the {} {}, with its data", kind, name),
          "release code that no longer uses it, keep a copy, and then accept this"};
}

Finding name_removed(std::string_view kind, const std::string& name) {
  return {kBreaksCode, name, fmt::format("running code may still use the {} {}", kind, name),
          "keep the old name beside the new one until no running code uses it", true};
}

Finding emptied(const std::string& table) {
  return {kDataLoss, table, "deletes every row of " + table,
          "name the rows with WHERE, or keep a copy and accept this"};
}

Finding default_dropped(const std::string& column) {
  return {kBreaksCode, column,
          fmt::format("{} is required and loses its default, so an INSERT that leaves it out fails",
                      column),
          "release code that always gives a value, and then accept this"};
}

Finding required_without_default(const std::string& column) {
  return {kMayFail, column,
          fmt::format("{} is required and has no default, so neither the existing rows nor those "
                      "of running code have a value",
                      column),
          "give it a default, or add it without NOT NULL and fill it first"};
}

}  // namespace lockstep::schema::lint
