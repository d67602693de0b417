#include "server/routes/json_body.h"

#include <nlohmann/json.hpp>
#include <set>

namespace lockstep::server {
namespace {

class NodeBuilder : public nlohmann::json_sax<nlohmann::json> {
 public:
  Node take() { return std::move(root_); }

  bool null() override { return add({}); }
  bool boolean(bool value) override { return add(Node::of_word(value ? "true" : "false")); }
  bool number_integer(number_integer_t value) override {
    return add(Node::of_word(std::to_string(value)));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return add(Node::of_word(std::to_string(value)));
  }
  bool number_float(number_float_t /*value*/, const string_t& written) override {
    return add(Node::of_word(written));
  }
  bool string(string_t& value) override { return add(Node::of_text(std::move(value))); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(size_t /*size*/) override { return begin(Node::Kind::map); }
  bool end_object() override { return end(); }
  bool start_array(size_t /*size*/) override { return begin(Node::Kind::list); }
  bool end_array() override { return end(); }

  bool key(string_t& name) override {
    if (!open_.back().names.insert(name).second) {
      throw make_error("BAD_REQUEST", "the body gives '{}' twice", name);
    }
    open_.back().next_name = std::move(name);
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    throw make_error("BAD_REQUEST", "the body is not JSON; see byte {}", position);
  }

 private:
  struct Container {
    Node node;
    std::set<std::string> names;
    std::string next_name;
  };

  bool add(Node node) {
    if (open_.empty()) {
      root_ = std::move(node);
    } else {
      open_.back().node.add(std::exchange(open_.back().next_name, {}), std::move(node));
    }
    return true;
  }

  bool begin(Node::Kind kind) {
    if (open_.size() == kDeepestDocument) {
      throw make_error("BAD_REQUEST", "the body is nested more than {} levels deep",
                       kDeepestDocument);
    }
    open_.push_back({.node = {.kind = kind}});
    return true;
  }

  bool end() {
    Node done = std::move(open_.back().node);
    open_.pop_back();
    return add(std::move(done));
  }

  Node root_;
  std::vector<Container> open_;
};

}  // namespace

Node parse_json(const std::string& text) {
  NodeBuilder builder;
  nlohmann::json::sax_parse(text.empty() ? "{}" : text, &builder);
  Node node = builder.take();
  if (node.kind != Node::Kind::map) {
    throw make_error("BAD_REQUEST", "the body must be a JSON object");
  }
  return node;
}

}  // namespace lockstep::server
