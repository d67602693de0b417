#include "engines/mysql/schema/scratch.h"

#include <algorithm>
#include <random>

#include "base/output.h"
#include "base/text.h"
#include "engines/mysql/schema/catalog.h"
#include "engines/mysql/schema/statements.h"
#include "engines/mysql/schema/witness.h"
#include "schema/states/rejections.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

struct Statement {
  const SqlFile* file;
  std::string_view text;
  Purpose purpose;
};

class ServerScratch : public Scratch {
 public:
  explicit ServerScratch(const ScratchOptions& options)
      : location_(*options.location),
        session_(options.session),
        likeness_(options.peer != nullptr ? options.peer->settings : Spec()) {}
  ServerScratch(const ServerScratch&) = delete;
  ServerScratch& operator=(const ServerScratch&) = delete;

  ~ServerScratch() override {
    try {
      if (!name_.empty()) {
        administer().execute("DROP DATABASE IF EXISTS " + name_);
      }
    } catch (const Error& error) {
      print_message(
          fmt::format("lockstep: drop the scratch database {} yourself: {}", name_, error.what()));
    }
  }

  void reset() override {
    Client admin = administer();
    if (!name_.empty()) {
      admin.execute("DROP DATABASE IF EXISTS " + std::exchange(name_, ""));
    }
    for (const auto& row : admin.query("SHOW DATABASES")) {
      databases_.insert(to_lower(row[0]));
    }
    std::random_device random;
    const std::string name = fmt::format("lockstep_scratch_{:08x}{:08x}", random(), random());
    admin.execute("CREATE DATABASE " + name + collation_clause(admin));
    name_ = name;
    const std::string product = admin.is_mariadb() ? "MariaDB" : "MySQL";
    if (likeness_.has("product") && likeness_["product"] != product) {
      note({"SCRATCH_VERSION_DIFFERS",
            fmt::format("the other state is of {}, and the scratch server is {}; the two print "
                        "some definitions differently",
                        likeness_["product"], product)});
    }
  }

  void run(const std::vector<SqlFile>& files) override { execute(check(files, false)); }

  Snapshot read() override { return read_catalog(*connect()); }

  std::unique_ptr<lint::Witness> watch() override {
    const auto may_run = [this](const SqlFile& file) { return !check({file}, true).empty(); };
    return open_witness(*this, [this] { return connect(); }, may_run);
  }

  // Rows are no part of a schema, and loading them could fire triggers.
  Snapshot load(const Declaration& declaration) override {
    reset();
    std::vector<Statement> statements = check(declaration.files, declaration.from_models);
    std::erase_if(statements, [](const Statement& each) { return each.purpose == Purpose::rows; });
    std::vector<Unmodelled> rejected;
    declaration.from_models ? create_models(statements, rejected) : execute(statements);
    const std::vector<std::string> columns = set_python_defaults(declaration.python_defaults);
    Snapshot snapshot = read();
    snapshot.from_models = declaration.from_models;
    snapshot.unmodelled.insert(snapshot.unmodelled.end(), rejected.begin(), rejected.end());
    std::ranges::sort(snapshot.unmodelled);
    for (const std::string& id : columns) {
      if (declaration.python_defaults_are_optional && snapshot.find(id) != nullptr) {
        snapshot.objects.at(id).spec.set(kOptionalDefault, "true");
      }
    }
    return snapshot;
  }

 private:
  // Not cancellable: a CREATE DATABASE that was left running could outlive its DROP.
  Client administer() const {
    SessionOptions uncancelled = session_;
    uncancelled.stop = {};
    try {
      return {location_, uncancelled, Access::read_write};
    } catch (const Error& error) {
      throw error.within("the scratch server");
    }
  }

  std::unique_ptr<Client> connect() const {
    Location location = location_;
    location.path = name_;
    auto client = std::make_unique<Client>(location, session_, Access::read_write);
    // A proxy may answer to any name with one database.
    if (client->query("SELECT DATABASE()").at(0).at(0) != name_) {
      throw make_error("SCRATCH_UNAVAILABLE",
                       "--scratch leads to another database than the one asked for; connect to "
                       "the server itself, not to a proxy");
    }
    return client;
  }

  std::string collation_clause(Client& admin) {
    const std::string& collation = likeness_["collation"];
    if (collation.empty()) {
      return "";
    }
    if (admin.query("SHOW COLLATION WHERE Collation = " + lockstep::mysql::quote_text(collation))
            .empty()) {
      note({"SCRATCH_LOCALE_DIFFERS",
            fmt::format("the scratch server lacks the other state's collation {}, and uses its own",
                        collation)});
      return "";
    }
    return " COLLATE " + quote_name(collation);
  }

  void note(Notice notice) {
    if (std::ranges::find(notices, notice) == notices.end()) {
      notices.push_back(std::move(notice));
    }
  }

  // Each file of models is one statement, whatever semicolons it holds.
  std::vector<Statement> check(const std::vector<SqlFile>& files, bool from_models) const {
    std::vector<Statement> statements;
    for (const SqlFile& file : files) {
      for (const std::string_view text :
           from_models ? std::vector{trim(file.text)} : statements_in(file)) {
        try {
          statements.push_back({&file, text, classify(text, databases_)});
        } catch (const Error& error) {
          throw error.within(place_of(file.name, file.text, text));
        }
      }
    }
    std::erase_if(statements, [](const Statement& each) { return each.purpose == Purpose::none; });
    return statements;
  }

  static void send(Client& client, const Statement& statement, const std::string& sql) {
    try {
      client.execute(sql);
    } catch (const Error& error) {
      throw error.within(place_of(statement.file->name, statement.file->text, statement.text));
    }
  }

  // Each file gets a session of its own, as it does from the client.
  void execute(const std::vector<Statement>& statements) const {
    std::unique_ptr<Client> client;
    const SqlFile* file = nullptr;
    for (const Statement& statement : statements) {
      if (std::exchange(file, statement.file) != statement.file) {
        client = connect();
      }
      send(*client, statement, without_definer(statement.text));
    }
  }

  void create_models(const std::vector<Statement>& statements,
                     std::vector<Unmodelled>& rejected) const {
    const std::unique_ptr<Client> client = connect();
    for (const Statement& statement : statements) {
      const Attempt attempt = [&](const std::string& sql) { send(*client, statement, sql); };
      create_or_reject(without_definer(statement.text), kRules, attempt, rejected);
    }
  }

  // Returns the ids of the columns. A constant that the column's type cannot take is no default.
  std::vector<std::string> set_python_defaults(const std::vector<PythonDefault>& defaults) const {
    std::vector<std::string> ids;
    const auto client = defaults.empty() ? nullptr : connect();
    for (const PythonDefault& each : defaults) {
      try {
        client->execute(fmt::format("ALTER TABLE {} ALTER COLUMN {} SET DEFAULT {}",
                                    quote_name(each.table), quote_name(each.column), each.literal));
        ids.push_back(make_id(kColumn, display(each.table) + '.' + display(each.column)));
      } catch (const Error& error) {
        if (error.code() != "SQL_ERROR") {
          throw;
        }
      }
    }
    return ids;
  }

  Location location_;
  SessionOptions session_;
  Spec likeness_;
  std::set<std::string> databases_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Scratch> open_server_scratch(const ScratchOptions& options) {
  if (!options.location) {
    throw make_error("SCRATCH_REQUIRED",
                     "MySQL reads SQL and models in a temporary database; give --scratch URL of "
                     "a server where this user may create one");
  }
  return std::make_unique<ServerScratch>(options);
}

}  // namespace lockstep::schema::mysql
