#include "engines/postgres/schema/offline/syntax.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "engines/postgres/schema/offline/grammar.h"

namespace lockstep::schema::postgres::offline {
namespace {

// The library walks its trees by recursion, with no limit of its own.
constexpr size_t kMostTokens = 20000;

}  // namespace

std::string_view Node::kind() const {
  if (json_ == nullptr || !json_->is_object() || json_->size() != 1) {
    return "";
  }
  const std::string& key = json_->begin().key();
  return key.front() >= 'A' && key.front() <= 'Z' ? key : std::string_view();
}

const nlohmann::json* Node::body() const { return kind().empty() ? json_ : &json_->front(); }

Node Node::operator[](std::string_view field) const {
  const nlohmann::json* const fields = body();
  return Node(fields != nullptr && fields->contains(field) ? &fields->at(field) : nullptr);
}

std::vector<Node> Node::items() const {
  if (kind() == "List") {
    return (*this)["items"].items();
  }
  std::vector<Node> nodes;
  if (json_ != nullptr && json_->is_array()) {
    for (const nlohmann::json& item : *json_) {
      nodes.emplace_back(&item);
    }
  }
  return nodes;
}

std::string Node::text() const {
  if (json_ != nullptr && json_->is_string()) {
    return json_->get<std::string>();
  }
  return json_ != nullptr ? (*this)["sval"].text() : "";
}

int64_t Node::number() const {
  return json_ != nullptr && json_->is_number() ? json_->get<int64_t>() : 0;
}

std::vector<std::string> Node::names() const {
  std::vector<std::string> texts;
  for (const Node item : items()) {
    texts.push_back(item.text());
  }
  return texts;
}

bool Node::has_only(std::initializer_list<std::string_view> fields) const {
  if (json_ == nullptr) {
    return true;
  }
  for (auto at = body()->begin(); at != body()->end(); ++at) {
    if (at.key() != "location" && std::ranges::find(fields, at.key()) == fields.end()) {
      return false;
    }
  }
  return true;
}

void Node::each(std::string_view wanted, const std::function<void(Node)>& visit) const {
  if (kind() == wanted) {
    visit(*this);
  }
  if (json_ != nullptr && json_->is_structured()) {
    for (const nlohmann::json& child : *json_) {
      Node(&child).each(wanted, visit);
    }
  }
}

Syntax::Syntax(const Statement& statement)
    : statement_(statement), tokens_(tokenize(statement.text)) {
  if (tokens_.size() > kMostTokens) {
    throw make_error("LIMIT_EXCEEDED", "{}: --offline reads statements of up to {} tokens",
                     statement.place(), kMostTokens);
  }
  const Parsed parsed = parse_sql(std::string(statement.text));
  if (!parsed.error.empty()) {
    throw make_error("SQL_ERROR", "{}: {}", statement.place_of_character(parsed.position),
                     parsed.error);
  }
  tree_ = std::make_shared<nlohmann::json>(nlohmann::json::parse(parsed.json));
}

Node Syntax::root() const { return Node(tree_.get())["stmts"].items().at(0)["stmt"]; }

Tokens Syntax::tokens_at(Node node) const {
  const char* const start =
      statement_.text.data() + std::max<int64_t>(0, node["location"].number());
  return {std::ranges::lower_bound(tokens_, start, {},
                                   [](const Token& token) { return token.text.data(); }),
          tokens_.end()};
}

std::string Syntax::number_at(Node located) const {
  bool is_negative = false;
  for (const Token& token : tokens_at(located)) {
    is_negative = is_negative != token.is("-");
    if (token.kind == Token::Kind::number) {
      return (is_negative ? "-" : "") + std::string(token.text);
    }
  }
  return "";
}

std::string Syntax::parenthesized_at(Node node) const {
  const Tokens tokens = tokens_at(node);
  const auto open = std::ranges::find(tokens, "(", &Token::text);
  int depth = 0;
  const auto close = std::find_if(
      open, tokens.end(), [&](const Token& token) { return (depth += nesting_of(token)) == 0; });
  return close == tokens.end() ? "" : std::string(text_between(*(open + 1), *(close - 1)));
}

std::string quote_if_needed(const std::string& name) {
  const bool is_plain =
      !name.empty() && !is_digit(name.front()) &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
  // Only a word that is not reserved in any way can name both an argument and a table.
  thread_local std::map<std::string, bool> unreserved;
  if (is_plain && !unreserved.contains(name)) {
    unreserved[name] = parse_sql(fmt::format("SELECT f({0} => 1) FROM {0}", name)).error.empty();
  }
  return is_plain && unreserved[name] ? name : enclose(name, '"');
}

}  // namespace lockstep::schema::postgres::offline
