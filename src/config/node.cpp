#include "config/node.h"

#include <algorithm>

#include "base/json_writer.h"

namespace lockstep::inline config {
namespace {

void write(const Node& node, JsonWriter& json) {
  switch (node.kind) {
    case Node::Kind::null:
      json.null();
      break;
    case Node::Kind::word:
      json.raw(node.scalar);
      break;
    case Node::Kind::text:
      json.value(node.scalar);
      break;
    case Node::Kind::list:
      json.begin_array();
      for (const Node& child : node.children) {
        write(child, json);
      }
      json.end_array();
      break;
    case Node::Kind::map:
      json.begin_object();
      for (const Node& child : node.children) {
        write(child, json.key(child.name));
      }
      json.end_object();
  }
}

}  // namespace

Node Node::of_texts(const std::vector<std::string>& texts) {
  Node list{.kind = Kind::list};
  for (const std::string& text : texts) {
    list.children.push_back(of_text(text));
  }
  return list;
}

Node& Node::add(std::string member, Node value) {
  value.name = std::move(member);
  return children.emplace_back(std::move(value));
}

const Node* Node::find(std::string_view member) const {
  const auto found = std::ranges::find(children, member, &Node::name);
  return found == children.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view member) {
  const auto found = std::ranges::find(children, member, &Node::name);
  return found == children.end() ? nullptr : &*found;
}

std::string to_json(const Node& node) {
  JsonWriter json;
  write(node, json);
  return json.take();
}

Error invalid_at(const Node& node, std::string_view message) {
  return located(make_error("INVALID_CONFIG", "{}", message), node);
}

Error located(const Error& error, const Node& node) {
  return node.line == 0 ? error : error.within(fmt::format("line {}", node.line));
}

}  // namespace lockstep::inline config
