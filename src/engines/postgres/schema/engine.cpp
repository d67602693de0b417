#include "engines/postgres/schema/engine.h"

#include <algorithm>
#include <unordered_map>

#include "engines/postgres/schema/catalog.h"
#include "engines/postgres/schema/default_schema.h"
#include "engines/postgres/schema/handler.h"
#include "engines/postgres/schema/offline/loader.h"
#include "engines/postgres/schema/rename.h"
#include "engines/postgres/schema/scratch.h"
#include "engines/postgres/schema/surroundings.h"
#include "schema/ddl/script.h"

namespace lockstep::schema::postgres {
namespace {

std::string statements_of(const Operation& operation) {
  return ddl::hazard_comment(operation) + join(operation.sql, ";\n") + ";\n\n";
}

// Only those settings that the statements depend on.
std::string settings_for(const std::string& body, const std::vector<Operation>& operations,
                         const PlanOptions& options) {
  std::string text;
  if (std::ranges::any_of(body, [](char c) { return static_cast<unsigned char>(c) >= 0x80; })) {
    text += "SET client_encoding = 'UTF8';\n";
  }
  if (contains(body, "\\")) {
    text += "SET standard_conforming_strings = on;\n";
  }
  // A body may name what comes later in the plan, and nothing records that.
  if (std::ranges::any_of(operations, is_routine, &Operation::kind)) {
    text += "SET check_function_bodies = off;\n";
  }
  if (options.online) {
    text += "SET lock_timeout = '5s';\n";
  }
  return text.empty() ? text : text + '\n';
}

// An older snapshot says nothing of the privileges on an extension's objects.
void forget_unread_privileges(const Snapshot& older, Snapshot& other) {
  const std::string prefix = make_id(kExtensionPrivileges, "");
  for (auto at = other.objects.lower_bound(prefix);
       at != other.objects.end() && at->first.starts_with(prefix);) {
    const Object* extension = older.find(at->second.parent);
    at = extension != nullptr && !extension->spec.has("members") ? other.objects.erase(at)
                                                                 : std::next(at);
  }
}

class PostgresEngine : public Engine {
 public:
  PostgresEngine() {
    for (const auto& each : handlers()) {
      handlers_.emplace(each->traits().kind, each.get());
    }
  }

  std::string_view name() const override { return "postgres"; }
  const migrate::Driver& migrations() const override { return migrate::postgres_driver(); }
  across::TableOutline outline(const Object& table, const Snapshot& state,
                               const Links& links) const override {
    return across::outline_postgres(table, state, links);
  }
  std::string_view default_schema() const override { return kPublic; }
  std::string_view model_dialect() const override { return "postgresql"; }

  const schema::Handler* find_handler(std::string_view kind) const override {
    const auto found = handlers_.find(kind);
    return found == handlers_.end() ? nullptr : found->second;
  }

  Snapshot read(const Location& location, const SessionOptions& session) const override {
    Client client(location, session, Access::read_only);
    return read_catalog(client, session.default_schema);
  }

  std::unique_ptr<Scratch> open_scratch(const ScratchOptions& options) const override {
    return options.offline ? offline::open(options) : open_server_scratch(options);
  }

  void set_default_schema(Snapshot& state, const std::string& name) const override {
    move_default_schema(state, name);
  }

  void reconcile(Snapshot& from, Snapshot& to) const override {
    forget_unread_privileges(from, to);
    forget_unread_privileges(to, from);
    to.surroundings = from.surroundings;  // Both directions run on the first state's server.
  }

  std::vector<std::string_view> renamable_kinds() const override {
    return {kEnum, kDomain, kComposite, kSequence};
  }

  void finish(std::vector<Operation>& operations, const Changes& changes) const override {
    Engine::finish(operations, changes);
    require_surroundings(operations, changes.from().surroundings);
    if (changes.options().portable) {
      make_portable(operations, changes);
    }
  }

  std::vector<Operation> rename(Snapshot& from, const Snapshot& to,
                                const std::vector<Rename>& renames) const override {
    return apply_renames(from, to, renames);
  }

  std::string script(const std::vector<Operation>& operations,
                     const PlanOptions& options) const override {
    std::string body;
    bool in_transaction = false;
    for (const Operation& operation : operations) {
      if (std::exchange(in_transaction, operation.transactional) != operation.transactional) {
        body += in_transaction ? "BEGIN;\n\n" : "COMMIT;\n\n";
      }
      body += statements_of(operation);
    }
    body += in_transaction ? "COMMIT;\n\n" : "";
    return body.empty() ? ""
                        : settings_for(body, operations, options) + body.substr(0, body.size() - 1);
  }

 private:
  std::unordered_map<std::string_view, const Handler*> handlers_;
};

}  // namespace

const Engine& engine() {
  static const PostgresEngine instance;
  return instance;
}

}  // namespace lockstep::schema::postgres
