#include "engines/postgres/schema/expression.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"
#include "engines/postgres/schema/tokens.h"
#include "engines/postgres/schema/type_names.h"

namespace lockstep::schema::postgres {
namespace {

// Deeper SQL is compared as it stands.
constexpr size_t kDeepestNesting = 1000;

// A token, or a pair of brackets: then `text` is the opening one.
struct Node {
  std::string text;
  std::vector<Node> inside;
};

using Nodes = std::vector<Node>;

// The server prints keywords in capitals and quotes any name that has some, so comparing a node's
// text tells the two apart.
bool has_at(const Nodes& nodes, size_t at, std::string_view text) {
  return at < nodes.size() && nodes[at].text == text;
}

size_t find(const Nodes& nodes, std::string_view text) {
  return static_cast<size_t>(std::ranges::find(nodes, text, &Node::text) - nodes.begin());
}

bool is_any(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

bool is_query(const Nodes& nodes) { return find(nodes, "SELECT") < nodes.size(); }

Nodes slice(const Nodes& nodes, size_t from, size_t to) {
  const auto part = std::span(nodes).subspan(from, to - from);
  return {part.begin(), part.end()};
}

void splice(Nodes& nodes, size_t from, size_t to, Nodes replacement) {
  const auto at = nodes.erase(nodes.begin() + static_cast<ptrdiff_t>(from),
                              nodes.begin() + static_cast<ptrdiff_t>(to));
  nodes.insert(at, std::make_move_iterator(replacement.begin()),
               std::make_move_iterator(replacement.end()));
}

void print(const Nodes& nodes, std::string& out) {
  for (const Node& node : nodes) {
    out.append(out.empty() ? "" : " ").append(node.text);
    if (node.text == "(" || node.text == "[") {
      print(node.inside, out);
      out += node.text == "(" ? " )" : " ]";
    }
  }
}

std::string print(const Nodes& nodes) {
  std::string out;
  print(nodes, out);
  return out;
}

// Where the type that starts at `at` ends, short of any [].
size_t end_of_type(const Nodes& nodes, size_t at) {
  at += has_at(nodes, at + 1, ".") ? 3 : 1;
  while (at < nodes.size() &&
         is_any(nodes[at].text, {"(", "varying", "precision", "with", "without", "time", "zone"})) {
    ++at;
  }
  return std::min(at, nodes.size());
}

Nodes cast_each(const Nodes& elements, const Nodes& cast) {
  Nodes result;
  for (size_t start = 0, end = 0; start < elements.size(); start = ++end) {
    while (end < elements.size() && !has_at(elements, end, ",")) {
      ++end;
    }
    if (start > 0) {
      result.push_back({","});
    }
    result.push_back({"(", slice(elements, start, end)});
    result.insert(result.end(), cast.begin(), cast.end());
  }
  return result;
}

// (ARRAY[a, b])::text[], which IN on a varchar gives, reloads as ARRAY[(a)::text, (b)::text].
void distribute_array_casts(Nodes& nodes) {
  for (size_t at = 0; at + 3 < nodes.size(); ++at) {
    const Nodes& array = nodes[at].inside;
    if (!has_at(nodes, at, "(") || array.size() != 2 || !has_at(array, 0, "ARRAY") ||
        !has_at(array, 1, "[") || !has_at(nodes, at + 1, "::")) {
      continue;
    }
    const size_t end = end_of_type(nodes, at + 2);
    if (has_at(nodes, end, "[") && nodes[end].inside.empty() && !array[1].inside.empty()) {
      Nodes elements = cast_each(array[1].inside, slice(nodes, at + 1, end));
      splice(nodes, at, end + 1, {{"ARRAY"}, {"[", std::move(elements)}});
    }
  }
}

// ((a AND b) AND c), which BETWEEN gives, reloads as (a AND b AND c).
void flatten_leading_junction(Nodes& nodes) {
  if (nodes.size() > 2 && has_at(nodes, 0, "(") && is_any(nodes[1].text, {"AND", "OR"}) &&
      find(nodes[0].inside, nodes[1].text) < nodes[0].inside.size() && !is_query(nodes[0].inside)) {
    splice(nodes, 0, 1, std::move(nodes[0].inside));
  }
}

std::string implicit_name(const std::string& type) {
  if (type == "integer" || type == "bigint") {
    return type == "integer" ? "int4" : "int8";
  }
  return type == "numeric" ? "\"numeric\"" : type;
}

// SELECT 'x'::text in a subquery reloads as SELECT 'x'::text AS text.
void drop_names_of_constants(Nodes& nodes) {
  for (size_t at = 0; at + 4 < nodes.size(); ++at) {
    if ((nodes[at].text.starts_with('\'') || has_at(nodes, at, "NULL")) &&
        has_at(nodes, at + 1, "::") && has_at(nodes, at + 3, "AS") &&
        has_at(nodes, at + 4, implicit_name(nodes[at + 2].text))) {
      splice(nodes, at + 3, at + 5, {});
    }
  }
}

// An index's WITH (...). The server quotes a value or not by its looks alone.
void sort_storage_parameters(Nodes& nodes) {
  for (size_t at = 0; at + 1 < nodes.size(); ++at) {
    if (has_at(nodes, at, "WITH") && has_at(nodes, at + 1, "(") &&
        has_at(nodes[at + 1].inside, 1, "=")) {
      nodes[at + 1].inside = {{canonical_options(print(nodes[at + 1].inside))}};
    }
  }
}

void drop_qualifier(Nodes& nodes, const std::string& relation) {
  for (size_t at = 0; at < nodes.size(); ++at) {
    if (has_at(nodes, at, relation) && has_at(nodes, at + 1, ".") && !has_at(nodes, at + 2, "*") &&
        (at == 0 || !is_any(nodes[at - 1].text, {".", "::", "FROM"}))) {
      splice(nodes, at, at + 2, {});
    } else if (!is_query(nodes[at].inside)) {
      drop_qualifier(nodes[at].inside, relation);
    }
  }
}

// From version 16, a query on one relation does not qualify its columns.
void drop_only_qualifier(Nodes& query) {
  size_t from = 1;
  while (from < query.size() &&
         (!has_at(query, from, "FROM") || has_at(query, from - 1, "DISTINCT"))) {
    ++from;
  }
  std::string relation;
  for (size_t at = from + 1; at < query.size(); ++at) {
    const std::string& text = query[at].text;
    if (is_any(text, {"WHERE", "GROUP", "HAVING", "WINDOW", "ORDER", "LIMIT", "OFFSET", "FETCH",
                      "FOR", "TABLESAMPLE"})) {
      break;
    }
    if (text == ",") {
      return;
    }
    relation = text == "(" ? relation : text;
  }
  const auto combines = [](const Node& node) {
    return is_any(node.text, {"UNION", "INTERSECT", "EXCEPT"});
  };
  if (!relation.empty() && std::ranges::none_of(query, combines)) {
    drop_qualifier(query, relation);
  }
}

void settle(Nodes& nodes) {
  distribute_array_casts(nodes);
  flatten_leading_junction(nodes);
  drop_names_of_constants(nodes);
}

// Nothing if the brackets do not pair up.
std::optional<Nodes> parse(std::string_view sql) {
  Nodes open(1);
  for (const Token& token : tokenize(sql)) {
    if (nesting_of(token) > 0) {
      open.push_back({std::string(token.text)});
    } else if (nesting_of(token) == 0) {
      open.back().inside.push_back({std::string(token.text)});
    } else if (open.size() == 1 || open.size() > kDeepestNesting) {
      return std::nullopt;
    } else {
      Node closed = std::move(open.back());
      open.pop_back();
      settle(closed.inside);
      open.back().inside.push_back(std::move(closed));
    }
  }
  if (open.size() > 1) {
    return std::nullopt;
  }
  distribute_array_casts(open[0].inside);
  return std::move(open[0].inside);
}

bool is_plain_number(std::string_view text) {
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  return !text.empty() && text.find_first_not_of("0123456789.") == std::string_view::npos;
}

}  // namespace

std::string canonical_sql(std::string_view sql) {
  auto nodes = parse(sql);
  if (!nodes) {
    return std::string(sql);
  }
  sort_storage_parameters(*nodes);
  return print(*nodes);
}

std::string canonical_query(std::string_view sql) {
  auto nodes = parse(sql);
  if (!nodes) {
    return std::string(sql);
  }
  drop_only_qualifier(*nodes);
  return print(*nodes);
}

std::string plain_default(std::string_view sql, std::string_view type) {
  const Tokens tokens = tokenize(sql);
  if (tokens.size() < 3 || tokens[0].kind != Token::Kind::string || !tokens[1].is("::")) {
    return std::string(sql);
  }
  const TypeName cast = parse_type(text_between(tokens[2], tokens.back()));
  const TypeName own = parse_type(type);
  const std::string_view content = tokens[0].text.substr(1, tokens[0].text.size() - 2);
  const bool is_own = cast.base == own.base && cast.is_array == own.is_array;
  if (!cast.modifier.empty()) {
    return std::string(sql);
  }
  // A negative number prints as '-1'::integer, whatever the column's type.
  if (own.is_number() && (is_own || cast.is_integer() || cast.base == "numeric") &&
      !cast.is_array && is_plain_number(content)) {
    return std::string(content);
  }
  return std::string(is_own ? tokens[0].text : sql);
}

std::string canonical_default(std::string_view sql, std::string_view type) {
  // The server's manual gives these three names to one function.
  return canonical_sql(sql == "CURRENT_TIMESTAMP" || sql == "transaction_timestamp()"
                           ? "now()"
                           : plain_default(sql, type));
}

std::string canonical_options(std::string_view list) {
  std::vector<std::string> options = split_list(list);
  for (std::string& option : options) {
    const size_t equals = std::min(option.find('='), option.size() - 1);
    std::string value = to_lower(trim(option.substr(equals + 1)));
    std::erase_if(value, [](char c) { return c == '\'' || c == '"'; });
    if (is_any(value, {"on", "yes", "off", "no"})) {
      value = is_any(value, {"on", "yes"}) ? "true" : "false";
    }
    option = std::string(trim(option.substr(0, equals))) + '=' + enclose(value, '\'');
  }
  std::ranges::sort(options);
  return join(options, ", ");
}

}  // namespace lockstep::schema::postgres
