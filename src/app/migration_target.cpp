#include "app/migration_target.h"

#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "base/text.h"
#include "config/variables.h"
#include "schema/migrate/checkpoint.h"
#include "schema/model/snapshot_file.h"

namespace lockstep::inline app {

namespace fs = std::filesystem;
namespace migrate = schema::migrate;

MigrationTarget::MigrationTarget(const Contract& contract, const MigratedDatabase& entry,
                                 schema::StateOptions states)
    : contract_(contract),
      entry_(entry),
      states_(std::move(states)),
      folder_(path_of(entry.folder.empty() ? "migrations/" + entry.name : entry.folder)),
      engine_(find_engine()),
      driver_(engine_.migrations()),
      migrations_(migrate::read_migrations(folder_, driver_)) {}

// Relative to the working folder, so that messages stay short.
std::string MigrationTarget::path_of(const std::string& written) const {
  return (fs::path(contract_.folder) / written)
      .lexically_normal()
      .lexically_proximate(fs::current_path());
}

std::string MigrationTarget::checkpoint() const {
  return fs::path(folder_) / migrate::kCheckpointFile;
}

const schema::Engine& MigrationTarget::find_engine() const {
  if (const std::string& named = states_.engine.empty() ? entry_.engine : states_.engine;
      !named.empty()) {
    return schema::engine_named(named);
  }
  const std::string& written = contract_.connections.at(entry_.connection);
  if (const size_t end = written.find("://"); end != std::string::npos && written.find('$') > end) {
    return schema::engine_at(parse_location(written.substr(0, end) + ":///database"));
  }
  try {
    return schema::engine_at(parse_location(resolve_location(written, contract_.folder)));
  } catch (const Error& error) {
    if (error.code() != "UNSET_VARIABLE") {
      throw;
    }
    if (std::error_code absent; fs::exists(checkpoint(), absent)) {
      return schema::engine_named(schema::read_snapshot(checkpoint()).engine);
    }
    throw make_error(error.code(), "{}; for make and check, `engine:` in the entry is enough",
                     error.what());
  }
}

Location MigrationTarget::location() const {
  Location location = parse_location(
      resolve_location(contract_.connections.at(entry_.connection), contract_.folder));
  if (!engine_.accepts(location)) {
    throw make_error("ENGINE_MISMATCH", "the migrations are for {}, and the connection is {}",
                     engine_.name(), location.display());
  }
  return location;
}

std::string MigrationTarget::wanted_state() const {
  const std::string& state = entry_.schema;
  if (state.empty()) {
    throw make_error("INVALID_CONFIG",
                     "the entry has no `schema`; name the models or the SQL there");
  }
  if (contains(state, "://") || contains(state, "${")) {
    return resolve_location(state, contract_.folder);
  }
  return state.starts_with("models:") ? state : path_of(state);
}

schema::StateOptions MigrationTarget::state_options() const {
  schema::StateOptions options = states_;
  options.engine = engine_.name();
  if (options.scratch.empty() && !options.offline && !entry_.scratch.empty()) {
    options.scratch = resolve_location(entry_.scratch, contract_.folder);
  }
  if (options.models.python.empty()) {
    options.models.python = contains(entry_.python, "/")
                                ? (fs::path(contract_.folder) / entry_.python).string()
                                : entry_.python;
  }
  if (entry_.python_defaults == "enforce" || entry_.python_defaults == "ignore") {
    options.models.defaults = entry_.python_defaults == "enforce" ? schema::PythonDefaults::enforce
                                                                  : schema::PythonDefaults::ignore;
  }
  return options;
}

schema::CompareOptions MigrationTarget::compare_options(schema::CompareOptions given) const {
  given.filter = {.include = entry_.include, .exclude = entry_.exclude};
  given.plan.cluster = entry_.cluster;
  return given;
}

schema::Snapshot MigrationTarget::replay(Migrations migrations, const schema::Snapshot* peer,
                                         std::vector<Notice>& notices) const {
  schema::StateReader reader(state_options());
  schema::Scratch& scratch = reader.scratch(engine_, peer);
  if (migrations.empty()) {
    return scratch.load({});
  }
  std::vector<schema::SqlFile> files;
  for (const migrate::Migration& migration : migrations) {
    files.push_back(migrate::replay_script(migration, driver_));
  }
  scratch.reset();
  scratch.run(files);
  schema::Snapshot state = scratch.read();
  notices.insert(notices.end(), scratch.notices.begin(), scratch.notices.end());
  return state;
}

std::vector<MigratedDatabase> choose_databases(const Contract& contract,
                                               const MigrateOptions& options) {
  const std::vector<std::string>& names = options.databases;
  const auto entries = read_migrated_databases(
      parse_document(read_file(options.contract, kLargestDocument)), contract.connections);
  if (entries.empty()) {
    throw make_error(
        "INVALID_CONFIG",
        "the mapping file has no `migrations`; `lockstep migrate --help` shows an example");
  }
  std::vector<std::string> known;
  std::vector<MigratedDatabase> chosen;
  for (const MigratedDatabase& entry : entries) {
    known.push_back(entry.name);
    if (names.empty() || std::ranges::count(names, entry.name) > 0) {
      chosen.push_back(entry);
    }
  }
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0) {
      throw make_error("UNKNOWN_DATABASE", "there is no '{}' under `migrations`{}", name,
                       suggest(name, known));
    }
  }
  return chosen;
}

}  // namespace lockstep::inline app
