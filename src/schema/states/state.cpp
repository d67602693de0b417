#include "schema/states/state.h"

#include <sys/stat.h>

#include <future>

#include "base/text.h"
#include "schema/ddl/names.h"
#include "schema/diff/comparison.h"
#include "schema/model/snapshot_file.h"

namespace lockstep::schema {
namespace {

constexpr std::string_view kModelsPrefix = "models:";

enum class Source { database, snapshot, sql, models };

Source source_of(const std::string& state) {
  const std::string lower = to_lower(state);
  struct stat status{};
  if (contains(state, "://")) {
    return Source::database;
  }
  if (state.starts_with(kModelsPrefix) || lower.ends_with(".py") || contains(state, ".py:")) {
    return Source::models;
  }
  const bool exists = stat(state.c_str(), &status) == 0;
  if (lower.ends_with(".sql") || S_ISDIR(status.st_mode)) {
    return Source::sql;
  }
  if (lower.ends_with(".json")) {
    return Source::snapshot;
  }
  if (!exists) {
    throw make_error("INVALID_STATE",
                     "there is no file '{}'; a state is a database URL, a .json snapshot, a .sql "
                     "file or a folder of them, a .py file, or models:MODULE:BASE",
                     state);
  }
  return Source::database;
}

Snapshot read_stored(const std::string& state, Source source, const SessionOptions& session) {
  if (source == Source::snapshot) {
    return read_snapshot(state);
  }
  const Location location = parse_location(state);
  const Engine& engine = engine_at(location);
  try {
    return engine.read(location, session);
  } catch (const Error& error) {
    throw error.within(location.display());
  }
}

Declaration read_declared_sql(const std::string& path) {
  Declaration declaration = read_sql_files(path);
  for (const SqlFile& file : declaration.files) {
    if (file.text.starts_with("-- lockstep migration,") || contains(file.text, "\n-- rollback\n")) {
      throw make_error("INVALID_STATE",
                       "{} is a migration, whose rollback would run too; give the snapshot.json "
                       "beside it",
                       file.name);
    }
  }
  return declaration;
}

// A snapshot that only fills its default schema serves for the default schema of any database.
void settle_default_schema(const Engine& engine, const std::string& asked,
                           std::vector<Snapshot>& states) {
  std::string name = to_lower(asked) == asked ? ddl::display(asked) : enclose(asked, '"');
  bool is_known = !asked.empty();
  for (const Snapshot& state : states) {
    const std::string& own = state.settings[kDefaultSchema];
    if (!own.empty() && !state.settings.has(kScope) && (!is_known || ddl::own_name(own) == asked)) {
      name = own;
      is_known = true;
    }
  }
  for (Snapshot& state : states) {
    if ((state.engine == engine.name() || state.engine.empty()) && is_known &&
        (!asked.empty() || state.settings.has(kScope))) {
      engine.set_default_schema(state, name);
    }
  }
}

// Whether the database has none of the declared tables in the first schema of its path, and some in
// the engine's own default, where the application then finds them.
bool misses_the_tables(const Snapshot& declared, const Snapshot& database) {
  const std::string prefix = make_id(kTable, declared.settings[kDefaultSchema] + '.');
  bool is_elsewhere = false;
  for (const auto& [id, object] : declared.objects) {
    if (id.starts_with(prefix) && database.find(id) != nullptr) {
      return false;
    }
    is_elsewhere =
        is_elsewhere || (id.starts_with(prefix) &&
                         database.find(make_id(kTable, id.substr(prefix.size()))) != nullptr);
  }
  return is_elsewhere && declared.settings.has(kScope) && !database.settings.has(kScope);
}

}  // namespace

Scratch& StateReader::install(const std::string& state, Snapshot& holder) {
  if (source_of(state) == Source::sql) {
    Scratch& target = scratch(engine_beside(nullptr), nullptr);
    const Declaration declaration = read_declared_sql(state);
    target.reset();
    target.run(declaration.files);
    holder.engine = engine_beside(nullptr).name();
    return target;
  }
  holder = std::move(read({state}).front());
  Scratch& target = scratch(engine_named(holder.engine), &holder);
  build(engine_named(holder.engine), holder, target);
  return target;
}

std::vector<Snapshot> StateReader::read(const std::vector<std::string>& states) {
  std::vector<Source> sources;
  std::vector<std::future<Snapshot>> stored(states.size());
  for (size_t i = 0; i < states.size(); ++i) {
    sources.push_back(source_of(states[i]));
    if (sources[i] == Source::database || sources[i] == Source::snapshot) {
      stored[i] =
          std::async(std::launch::async, read_stored, states[i], sources[i], options_.session);
    }
  }

  std::vector<Snapshot> snapshots(states.size());
  Snapshot* peer = nullptr;
  for (size_t i = 0; i < states.size(); ++i) {
    if (stored[i].valid()) {
      snapshots[i] = stored[i].get();
      peer = peer == nullptr ? &snapshots[i] : peer;
    }
  }

  const Engine& engine = engine_beside(peer);
  settle_default_schema(engine, options_.session.default_schema, snapshots);
  // Models come last, since they may use what the other state creates.
  for (const Source source : {Source::sql, Source::models}) {
    for (size_t i = 0; i < states.size(); ++i) {
      if (sources[i] == source) {
        snapshots[i] = load(states[i], engine, peer);
      }
    }
  }
  return snapshots;
}

Snapshot StateReader::load(const std::string& state, const Engine& engine, Snapshot* peer) {
  const size_t prefix = state.starts_with(kModelsPrefix) ? kModelsPrefix.size() : 0;
  const Declaration declaration =
      source_of(state) == Source::sql
          ? read_declared_sql(state)
          : export_models(state.substr(prefix), engine, options_.models, options_.session.stop);
  Snapshot snapshot = scratch(engine, peer).load(declaration);
  if (peer != nullptr && options_.session.default_schema.empty() &&
      misses_the_tables(snapshot, *peer)) {
    engine.set_default_schema(*peer, std::string(engine.default_schema()));
    scratch_.reset();
    snapshot = scratch(engine, peer).load(declaration);
  }
  snapshot.settings.set(kHistory, declaration.history_table);
  return snapshot;
}

const Engine& StateReader::engine_beside(const Snapshot* peer) const {
  const Engine* asked = options_.engine.empty() ? nullptr : &engine_named(options_.engine);
  if (peer != nullptr) {
    if (asked != nullptr && asked->name() != peer->engine) {
      throw make_error("ENGINE_MISMATCH", "--engine is {}, but a state is of {}", asked->name(),
                       peer->engine);
    }
    return engine_named(peer->engine);
  }
  if (asked != nullptr) {
    return *asked;
  }
  return options_.scratch.empty() ? engine_named(kDefaultEngine)
                                  : engine_at(parse_location(options_.scratch));
}

Scratch& StateReader::scratch(const Engine& engine, const Snapshot* peer) {
  if (!scratch_) {
    ScratchOptions options{.session = options_.session, .peer = peer, .offline = options_.offline};
    if (options_.offline && !options_.scratch.empty()) {
      throw make_error("INVALID_OPTION", "--offline uses no server; give either it or --scratch");
    }
    if (!options_.scratch.empty()) {
      options.location = parse_location(options_.scratch);
      if (!engine.accepts(*options.location)) {
        throw make_error("ENGINE_MISMATCH", "--scratch must be the URL of a {} server",
                         engine.name());
      }
    }
    scratch_ = engine.open_scratch(options);
  }
  return *scratch_;
}

std::vector<Notice> StateReader::notices() const {
  return scratch_ ? scratch_->notices : std::vector<Notice>();
}

}  // namespace lockstep::schema
