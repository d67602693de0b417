#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace lockstep::inline config {

inline constexpr size_t kLargestDocument = size_t{16} << 20;
inline constexpr size_t kDeepestDocument = 32;
inline constexpr size_t kMostDocumentNodes = 2'000'000;

// A YAML or JSON value. Scalars keep their spelling, so a number keeps every digit.
struct Node {
  // `word` is written bare, as numbers and booleans are; `text` is a string whatever it holds.
  enum class Kind { null, word, text, list, map };

  Kind kind = Kind::null;
  std::string scalar;
  std::vector<Node> children;
  std::string name;     // Under which its map holds it.
  int line = 0;         // From 1; zero for a node that was not parsed.
  std::string comment;  // Written beside it in YAML, where it takes one line.

  static Node of_text(std::string text) { return {.kind = Kind::text, .scalar = std::move(text)}; }
  static Node of_word(std::string word) { return {.kind = Kind::word, .scalar = std::move(word)}; }
  static Node of_texts(const std::vector<std::string>& texts);
  static Node empty_map() { return {.kind = Kind::map}; }

  bool is_scalar() const { return kind == Kind::word || kind == Kind::text; }

  // These are for maps.
  Node& add(std::string member, Node value);
  const Node* find(std::string_view member) const;
  Node* find(std::string_view member);
};

// Reads one document, with its aliases and merge keys resolved. Throws INVALID_CONFIG with the
// line, or LIMIT_EXCEEDED.
Node parse_document(const std::string& text);

// Words are written as they stand, so they must be JSON's.
std::string to_json(const Node& node);
std::string to_yaml(const Node& node);

// INVALID_CONFIG, at the node's line.
Error invalid_at(const Node& node, std::string_view message);

// `error` with the node's line before its message.
Error located(const Error& error, const Node& node);

}  // namespace lockstep::inline config
