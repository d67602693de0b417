#include "engines/postgres/schema/loans.h"

#include <algorithm>
#include <array>

#include "engines/postgres/schema/engine.h"
#include "engines/postgres/schema/handler.h"
#include "engines/postgres/schema/statements.h"

namespace lockstep::schema::postgres {
namespace {

// What the server says is missing, and the extension that has it.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kKnownExtensions{{
    {"\"citext\"", "citext"},
    {"\"hstore\"", "hstore"},
    {"\"ltree\"", "ltree"},
    {"\"vector\"", "vector"},
    {"\"geometry\"", "postgis"},
    {"\"geography\"", "postgis"},
    {"_trgm_ops\"", "pg_trgm"},
    {"uuid_generate_v", "uuid-ossp"},
    {"operator class for access method \"gist\"", "btree_gist"},
}};

bool can_be_lent(const Object& object) {
  return object.parent.empty() && !is_relation(object.kind) && object.kind != kDefaultPrivileges &&
         object.kind != kStatistics && object.kind != kPublication && object.kind != kEventTrigger;
}

}  // namespace

bool Loans::supply(const lockstep::postgres::Result& failure) {
  // An undefined object, function, relation or schema.
  if (!has({"42704", "42883", "42P01", "3F000"}, failure.sqlstate())) {
    return false;
  }
  const std::string message = failure.message();
  bool has_borrowed = false;
  for (const auto& [id, object] : lender_.objects) {
    const std::string name =
        can_be_lent(object) ? unquote(last_part(object.name.substr(0, object.name.find('(')))) : "";
    if (!name.empty() && (contains(message, name + '"') || contains(message, name + '('))) {
      has_borrowed = borrow(object) || has_borrowed;
    }
  }
  return has_borrowed || borrow_extensions() || install_known_extension(message);
}

bool Loans::borrow_extensions() {
  bool has_borrowed = false;
  for (const auto& [id, object] : lender_.objects) {
    has_borrowed = (object.kind == kExtension && borrow(object)) || has_borrowed;
  }
  return has_borrowed;
}

bool Loans::install_known_extension(const std::string& message) {
  for (const auto& [sign, name] : kKnownExtensions) {
    if (contains(message, sign)) {
      return !database_.connect()
                  ->try_execute("CREATE EXTENSION " + enclose(name, '"'))
                  .back()
                  .failed();
    }
  }
  return false;
}

// Whatever fails here shows as the failure of the model that needed it.
bool Loans::borrow(const Object& object) {
  if (!borrowed_.insert(object.id()).second) {
    return false;
  }
  const Snapshot empty{.engine = lender_.engine, .settings = lender_.settings};
  Snapshot wanted = empty;
  for (const Object* member : Links(lender_).family(object)) {
    wanted.add(*member).spec.erase("pinned");
    for (const std::string& need : member->needs) {
      if (can_be_lent(lender_.at(need)) && need != make_id(kSchema, kPublic)) {
        borrow(lender_.at(need));
      }
    }
  }
  const auto client = database_.connect();
  client->execute("SET check_function_bodies = off");
  for (const Operation& operation : emit(Changes(engine(), empty, wanted, {}))) {
    const SqlFile file{.name = object.id(), .text = join(operation.sql, ";\n")};
    for (const Statement& statement : split_statements(file)) {
      require_contained(statement, !database_.is_private());
      client->try_execute(std::string(statement.text));
    }
  }
  return true;
}

void Loans::restore(Snapshot& loaded) const {
  for (const std::string& id : borrowed_) {
    if (const auto found = loaded.objects.find(id); found != loaded.objects.end()) {
      found->second.spec = lender_.at(id).spec;
    }
  }
}

}  // namespace lockstep::schema::postgres
