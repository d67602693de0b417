#include "engines/postgres/schema/scratch_database.h"

#include <algorithm>
#include <random>

#include "base/output.h"
#include "engines/postgres/schema/handler.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

using lockstep::postgres::Client;
using lockstep::postgres::quote_name;
using lockstep::postgres::quote_text;

std::string locale_clauses(const Spec& settings) {
  std::string sql = " ENCODING " + quote_text(or_else(settings["encoding"], "UTF8"));
  if (settings.has("collation")) {
    sql += fmt::format(" LC_COLLATE {} LC_CTYPE {}", quote_text(settings["collation"]),
                       quote_text(settings["ctype"]));
  }
  if (const std::string& provider = settings["provider"];
      provider == "icu" || provider == "builtin") {
    sql += fmt::format(" LOCALE_PROVIDER {0} {0}_LOCALE {1}", provider,
                       quote_text(settings["locale"]));
  }
  return sql;
}

}  // namespace

ScratchDatabase::ScratchDatabase(const ScratchOptions& options, std::vector<Notice>& notices)
    : session_(options.session), notices_(notices) {
  if (options.peer != nullptr) {
    likeness_ = options.peer->settings;
  }
  if (const std::string& asked = session_.default_schema;
      !asked.empty() && options.peer == nullptr && asked != kPublic) {
    likeness_.set(kDefaultSchema, quote_name(asked));
    likeness_.set(kSearchPathSetting, fmt::format("{}, {}", quote_name(asked), kPublic));
  }
  if (options.location) {
    location_ = *options.location;
    return;
  }
  // What a file gives to nobody then belongs to the role that owns the peer's database.
  server_ =
      std::make_unique<PrivateServer>(options.peer != nullptr ? version_of(*options.peer) : 0,
                                      unquote(or_else(likeness_["owner"], "postgres")), session_);
  location_ = server_->location();
}

ScratchDatabase::~ScratchDatabase() {
  if (is_private() || name_.empty()) {
    return;
  }
  try {
    SessionOptions uncancelled = session_;
    uncancelled.stop = {};
    Client admin = administer(uncancelled);
    drop(admin);
  } catch (const Error& error) {
    print_message(
        fmt::format("lockstep: drop the scratch database {} yourself: {}", name_, error.what()));
  }
}

Client ScratchDatabase::administer(const SessionOptions& session) const {
  try {
    Client admin(location_, session, Access::read_write);
    admin.claim_session();
    return admin;
  } catch (const Error& error) {
    throw error.within("the scratch server");
  }
}

void ScratchDatabase::drop(Client& admin) {
  if (!name_.empty()) {
    admin.execute("DROP DATABASE IF EXISTS " + name_ + " WITH (FORCE)");
    name_.clear();
  }
}

void ScratchDatabase::renew() {
  // A cancellation must not leave a CREATE DATABASE running that would outlive its DROP.
  Client admin = administer(session_);
  admin.set_stop({});
  drop(admin);
  std::random_device random;
  name_ = fmt::format("lockstep_scratch_{:08x}{:08x}", random(), random());
  const std::string create = "CREATE DATABASE " + name_ + " TEMPLATE template0";
  if (admin.try_execute(create + locale_clauses(likeness_)).back().failed()) {
    try {
      admin.execute(create);
    } catch (const Error& error) {
      throw error.within("the scratch server");
    }
    if (likeness_.has("collation")) {
      note({"SCRATCH_LOCALE_DIFFERS",
            fmt::format("the scratch server lacks the other state's encoding or locale ({}, {}), "
                        "and uses its own",
                        likeness_["encoding"],
                        or_else(likeness_["locale"], likeness_["collation"]))});
    }
  }
  if (likeness_.has(kSearchPathSetting)) {
    admin.execute(fmt::format("ALTER DATABASE {} SET search_path = {}", name_, search_path()));
  }
  if (!default_schema().empty()) {
    connect()->execute("CREATE SCHEMA " + quote_name(unquote(default_schema())));
  }
  const std::string version = std::to_string(admin.server_version() / 10000);
  if (likeness_.has("version") && likeness_["version"] != version) {
    note({"SCRATCH_VERSION_DIFFERS",
          fmt::format(
              "the other state is of PostgreSQL {}, and the scratch server is {}; to match it, "
              "set LOCKSTEP_POSTGRES_BIN or give --scratch URL",
              likeness_["version"], version)});
  }
}

// It may come from a snapshot, whose text must not become SQL.
std::string ScratchDatabase::search_path() const {
  std::vector<std::string> names = split_list(likeness_[kSearchPathSetting]);
  std::ranges::transform(names, names.begin(),
                         [](const std::string& name) { return quote_name(unquote(name)); });
  return join(names, ", ");
}

void ScratchDatabase::note(Notice notice) {
  if (std::ranges::find(notices_, notice) == notices_.end()) {
    notices_.push_back(std::move(notice));
  }
}

std::unique_ptr<Client> ScratchDatabase::connect() const {
  Location location = location_;
  location.path = name_;
  // These options would win over the path, and lead to a database that is not scratch.
  std::erase_if(location.options, [](const auto& option) { return option.first == "dbname"; });
  auto client = std::make_unique<Client>(location, session_, Access::read_write);
  // A pooler may answer to any name with one database.
  if (client->query("SELECT pg_catalog.current_database()").view(0, 0) != name_) {
    throw make_error("SCRATCH_UNAVAILABLE",
                     "--scratch leads to another database than the one asked for; "
                     "connect to the server itself, not to a pooler");
  }
  client->claim_session();
  if (likeness_.has(kSearchPathSetting)) {
    client->execute("SET search_path = " + search_path());  // The role or the URL may set another.
  }
  return client;
}

// The private server's messages are in English.
bool ScratchDatabase::supply_stand_in(const lockstep::postgres::Result& failure) const {
  const std::string message = failure.message();
  const size_t open = message.find(" \"");
  const size_t close = message.rfind("\" does not exist");
  if (!is_private() || open == std::string::npos || close == std::string::npos ||
      close < open + 2) {
    return false;
  }
  const std::string kind = message.substr(0, open);
  const std::string name = quote_name(message.substr(open + 2, close - open - 2));
  if (kind != "role" && kind != "tablespace") {
    return false;
  }
  const std::string sql = kind == "role" ? "CREATE ROLE " + name + " NOLOGIN SUPERUSER"
                                         : "CREATE TABLESPACE " + name + " LOCATION ''";
  return !administer(session_).try_execute(sql).back().failed();
}

}  // namespace lockstep::schema::postgres
