#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "engines/postgres/schema/statements.h"

namespace lockstep::schema::postgres::offline {

// A place in a parse tree of libpg_query, whose names are those of PostgreSQL's parsenodes.h. What
// is false, zero or empty is absent, and reading an absent node gives just that.
class Node {
 public:
  explicit Node(const nlohmann::json* json = nullptr) : json_(json) {}

  explicit operator bool() const { return json_ != nullptr; }

  // Such as "CreateStmt". Empty where the field's type is fixed.
  std::string_view kind() const;

  Node operator[](std::string_view field) const;
  std::vector<Node> items() const;
  std::string text() const;
  int64_t number() const;

  // Of a list of String nodes.
  std::vector<std::string> names() const;

  // Whether it has no other fields, a location aside.
  bool has_only(std::initializer_list<std::string_view> fields) const;

  // Calls `visit` for each node of a kind, this one included.
  void each(std::string_view wanted, const std::function<void(Node)>& visit) const;

 private:
  const nlohmann::json* body() const;

  const nlohmann::json* json_;
};

// A parsed statement, with the way back from its nodes to the author's words.
class Syntax {
 public:
  // Throws SQL_ERROR. The statement's file must outlive it.
  explicit Syntax(const Statement& statement);

  const Statement& statement() const { return statement_; }
  Node root() const;

  // The tokens from the node's location to the end of the statement.
  Tokens tokens_at(Node node) const;

  // The text of a number, with its sign. The tree of this version loses negative integers.
  std::string number_at(Node located) const;

  // What stands inside the first parentheses at or after the node.
  std::string parenthesized_at(Node node) const;

 private:
  Statement statement_;
  Tokens tokens_;
  std::shared_ptr<const nlohmann::json> tree_;
};

// A name as the server's quote_ident writes it.
std::string quote_if_needed(const std::string& name);

}  // namespace lockstep::schema::postgres::offline
