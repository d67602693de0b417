#include "config/migrations.h"

#include <array>

#include <limits>
#include "base/text.h"
#include "config/members.h"

namespace lockstep::inline config {
namespace {

constexpr std::array<std::pair<const char*, std::string MigratedDatabase::*>, 9> kTexts{{
    {"connection", &MigratedDatabase::connection},
    {"schema", &MigratedDatabase::schema},
    {"folder", &MigratedDatabase::folder},
    {"engine", &MigratedDatabase::engine},
    {"scratch", &MigratedDatabase::scratch},
    {"cluster", &MigratedDatabase::cluster},
    {"default_schema", &MigratedDatabase::default_schema},
    {"python", &MigratedDatabase::python},
    {"python_defaults", &MigratedDatabase::python_defaults},
}};

MigratedDatabase read_migrated_database(const Node& node, const ConnectionMap& connections) {
  MigratedDatabase database{.name = node.name, .connection = node.name};
  Members members(node);
  for (const auto& [name, member] : kTexts) {
    members.text(name, database.*member);
  }
  members.flag("no_drops", database.no_drops);
  members.number("lint_from", 0, std::numeric_limits<int64_t>::max(), database.lint_from);
  members.names("include", database.include);
  members.names("exclude", database.exclude);
  members.refuse_others();

  // The name is not shown: it may be a URL that was put in the wrong place.
  if (!connections.contains(database.connection)) {
    std::vector<std::string> known;
    for (const auto& [name, location] : connections) {
      known.push_back(name);
    }
    throw invalid_at(node, "its `connection` must be a name under `connections`" +
                               suggest(database.connection, known));
  }
  if (const std::string& choice = database.python_defaults;
      !choice.empty() && choice != "accept" && choice != "enforce" && choice != "ignore") {
    throw invalid_at(*node.find("python_defaults"), "python_defaults is accept, enforce or ignore");
  }
  return database;
}

}  // namespace

std::vector<MigratedDatabase> read_migrated_databases(const Node& document,
                                                      const ConnectionMap& connections) {
  std::vector<MigratedDatabase> databases;
  for (const Node& entry : entries_of(document.find("migrations"))) {
    databases.push_back(read_migrated_database(entry, connections));
  }
  return databases;
}

}  // namespace lockstep::inline config
