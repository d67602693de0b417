#include "engines/clickhouse/schema/scratch.h"

#include <random>

#include "base/output.h"
#include "base/text.h"
#include "engines/clickhouse/schema/declared.h"
#include "engines/clickhouse/schema/differences.h"
#include "engines/clickhouse/schema/server.h"
#include "engines/clickhouse/schema/syntax/ddl.h"
#include "engines/clickhouse/schema/witness.h"

namespace lockstep::schema::clickhouse {
namespace {

using Effect = Statement::Effect;

// A database with a random name, dropped on destruction.
class TemporaryDatabase {
 public:
  TemporaryDatabase(const Location& location, const SessionOptions& session)
      : client(location, session, Access::read_write), home_(client.database()) {
    std::random_device random;
    name_ = fmt::format("lockstep_scratch_{:08x}{:08x}", random(), random());
    client.execute("CREATE DATABASE " + name_);
    client.use(name_);
  }
  TemporaryDatabase(const TemporaryDatabase&) = delete;
  TemporaryDatabase& operator=(const TemporaryDatabase&) = delete;

  ~TemporaryDatabase() {
    try {
      client.set_stop({});
      client.use(home_);
      client.execute("DROP DATABASE " + name_ + " SYNC");
    } catch (const Error& error) {
      print_message(
          fmt::format("lockstep: the scratch database {} is left behind: {}", name_, error.what()));
    }
  }

  Client client;

 private:
  std::string home_;
  std::string name_;
};

// Whether creating it touches nothing outside its database: no Keeper, cluster, queue or bucket.
bool is_self_contained(const Relation& relation) {
  const std::string family = relation.family();
  if (relation.spec.has("function") || contains(relation.spec["settings"], "disk")) {
    return false;
  }
  return relation.is_merge_tree()
             ? !family.starts_with("replicated") && !family.starts_with("shared")
             : family.empty() || is_listed(family, "null memory log tinylog stripelog set join");
}

// The same columns, on an engine that is self-contained.
Relation stand_in_for(Relation relation) {
  if (!relation.is_merge_tree()) {
    relation.spec = {{"engine", "Null"}, {"query", relation.spec["query"]}};
    return relation;
  }
  Settings settings = parse_settings(relation.spec["settings"]);
  std::erase_if(settings, [](const auto& entry) { return contains(entry.first, "disk"); });
  relation.spec.set("settings", settings_text(settings));
  relation.spec.set("engine", "MergeTree");
  return relation;
}

class ServerScratch : public Scratch {
 public:
  explicit ServerScratch(ScratchOptions options) : options_(std::move(options)) {}

  Snapshot load(const Declaration& declaration) override {
    return load_declaration(declaration, options_.peer, notices);
  }

  void reset() override {
    database_.reset();
    catalog_ = {};
    client();
  }

  void run(const std::vector<SqlFile>& files) override {
    std::vector<Task> tasks;
    const SqlFile* current = nullptr;
    Client::Settings session;
    follow_files(
        files, options_.peer, catalog_,
        [&](Cursor& in, const Statement& statement, const SqlFile& file) {
          if (std::exchange(current, &file) != &file) {
            session.clear();
          }
          for (const auto& [name, value] : statement.settings) {
            session[name] = value.canonical;
          }
          if (std::string sql = contained(in, statement); !sql.empty()) {
            tasks.push_back(
                {{file.name, file.text}, in.token(0).text.data(), std::move(sql), session});
          }
        });
    for (const Task& task : tasks) {
      try {
        client().execute(task.sql, task.settings);
      } catch (const Error& error) {
        throw Error(error.error_class(), error.code(),
                    task.source.error(task.start, "", error.what()).what());
      }
    }
  }

  std::unique_ptr<lint::Witness> watch() override { return open_witness(*this, client()); }

  // A stand-in gets back the storage that its statements asked for.
  Snapshot read() override {
    Snapshot snapshot = read_database(client());
    snapshot.surroundings.erase(kDatabase);
    for (auto& [id, object] : snapshot.objects) {
      const Relation* declared = object.parent.empty() ? catalog_.find(object.name) : nullptr;
      if (declared == nullptr || is_self_contained(*declared)) {
        continue;
      }
      for (const auto& [attribute, keyword] : kStorageClauses) {
        object.spec.set(attribute, declared->spec[attribute]);
      }
      object.spec.set("function", declared->spec["function"]);
      object.spec.set("comment", declared->spec["comment"]);
    }
    snapshot.unmodelled.insert(snapshot.unmodelled.end(), catalog_.unmodelled.begin(),
                               catalog_.unmodelled.end());
    std::sort(snapshot.unmodelled.begin(), snapshot.unmodelled.end());
    return snapshot;
  }

 private:
  struct Task {
    Source source;
    const char* start;
    std::string sql;
    Client::Settings settings;
  };

  Client& client() {
    if (!options_.location) {
      throw make_error("SCRATCH_UNAVAILABLE",
                       "running ClickHouse statements takes a server; give --scratch URL");
    }
    if (!database_) {
      database_ = std::make_unique<TemporaryDatabase>(*options_.location, options_.session);
    }
    return database_->client;
  }

  // The statement in a form that stays inside the scratch database; empty if it is not to run.
  std::string contained(Cursor& in, const Statement& statement) const {
    if (statement.effect == Effect::none || (statement.effect == Effect::rows && in.foreign)) {
      return "";
    }
    const Relation* relation = catalog_.find(statement.relation);
    if (relation != nullptr && !is_self_contained(*relation) && relation->kind == kTable) {
      // Scratch holds no rows worth keeping, so a stand-in is made anew for each change.
      return create_statement(stand_in_for(*relation), true);
    }
    // A plain view does nothing until it is read.
    if (in.foreign && (relation == nullptr || relation->kind != kView)) {
      throw in.error(0, "STATEMENT_REFUSED",
                     "this reaches outside its database, and so cannot run on scratch");
    }
    if (relation != nullptr && !is_self_contained(*relation) && statement.verb == "CREATE") {
      return create_statement(stand_in_for(*relation), true);
    }
    return in.lines_from(0);
  }

  ScratchOptions options_;
  Catalog catalog_;  // Follows the database, and knows what its stand-ins stand for.
  std::unique_ptr<TemporaryDatabase> database_;
};

}  // namespace

std::unique_ptr<Scratch> open_server_scratch(const ScratchOptions& options) {
  return std::make_unique<ServerScratch>(options);
}

}  // namespace lockstep::schema::clickhouse
