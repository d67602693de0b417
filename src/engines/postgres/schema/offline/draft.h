#pragma once

#include <set>
#include <string>
#include <vector>

#include "engines/postgres/schema/handler.h"
#include "engines/postgres/schema/offline/syntax.h"

namespace lockstep::schema::postgres::offline {

// A type as the server prints it, and the id of the object that defines it, if any.
struct Type {
  std::string name;
  std::string need;
};

// A state in the making: what a server's catalog would hold after the statements so far.
class Draft {
 public:
  // Models may use the types of `peer` without creating them.
  Draft(const Snapshot& peer, bool from_models);

  // The statement that is being applied. It must outlive its turn.
  void begin(const Syntax& syntax) { syntax_ = &syntax; }
  const Syntax& syntax() const { return *syntax_; }

  const Snapshot& state() const { return state_; }
  const Snapshot& peer() const { return peer_; }
  Snapshot take();

  // Throws OFFLINE_UNPROVEN unless `is_known`: only a server can tell what `what` comes to.
  void require_known(bool is_known, std::string_view what) const;

  // Throws SQL_ERROR.
  [[noreturn]] void fail(std::string_view cause) const;

  // Fails if the id or a claim is taken. What is directly in a schema gets its owner and need.
  Object& add(Object object);
  void erase(const std::string& id) { state_.objects.erase(id); }
  Object* find(std::string_view kind, const std::string& name);
  Object& get(std::string_view kind, const std::string& name);
  Object& relation(const std::string& name);  // A table, view or sequence.

  // The ids of an object's parts, in the order of their creation.
  const std::vector<std::string>& parts_of(const Object& object) { return parts_[object.id()]; }

  // The name of one identifier, of a RangeVar, and of a list of identifiers.
  std::string name(const std::string& identifier) const;
  std::string name(Node range) const;
  std::string name(const std::vector<std::string>& identifiers) const;

  Object& column(const Object& table, const std::string& identifier);

  // One that the statements have created, or that models borrow.
  const Object& extension(const std::string& name);

  // Of a TypeName.
  Type type(Node node);

  // The identifier that the server makes up: TABLE_COLUMNS_LABEL, shortened and numbered as needed.
  enum class Namespace { relations, constraints, both };
  std::string choose_name(const Object& table, const std::vector<std::string>& columns,
                          std::string_view label, Namespace among) const;

  bool is_relation_taken(const std::string& name) const {
    return claims_.contains(relation_claim(name));
  }

 private:
  std::string modifier(Node node) const;
  Type foreign_type(const std::string& name, const std::string& modifier);

  const Snapshot& peer_;
  const Syntax* syntax_ = nullptr;
  Snapshot state_;
  std::set<std::string> claims_;
  std::set<std::string> constraint_names_;  // Qualified by the schema alone.
  std::map<std::string, std::vector<std::string>> parts_;
};

// Each of these applies one statement or clause.

// tables.cpp
void create_table(Draft& draft, Node statement);
void alter_table(Draft& draft, Node statement);
void change_owner(Draft& draft, Object& object, Node role);
void set_default(Draft& draft, const Object& column, Node expression, const std::string& words);

// sequences.cpp
void create_sequence(Draft& draft, Node statement);
void alter_sequence(Draft& draft, Node statement);
void add_serial(Draft& draft, const Object& column);
void add_identity(Draft& draft, const Object& column, Node constraint);

// constraints.cpp

// A Constraint node, with what the column that it is written on adds to it.
struct Constraint {
  Node node;
  std::string column;
  bool deferrable = false;
  bool deferred = false;
};

// In the order in which the server names them. CREATE TABLE is `at_creation`.
void add_constraints(Draft& draft, const Object& table, std::vector<Constraint> constraints,
                     bool at_creation);

// indexes.cpp
void create_index(Draft& draft, Node statement);

// A list of DefElem as "a=1, b=on".
std::string storage_parameters(const Draft& draft, Node list);

// views.cpp
void create_view(Draft& draft, Node statement);

}  // namespace lockstep::schema::postgres::offline
