// The one file that knows the YAML library.

#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "base/quantities.h"
#include "base/text.h"
#include "base/utf8.h"
#include "config/node.h"

namespace lockstep::inline config {
namespace {

Error too_deep() {
  return make_error("LIMIT_EXCEEDED", "the document nests deeper than {} levels", kDeepestDocument);
}

Error too_large() {
  return make_error("LIMIT_EXCEEDED", "the document holds more than {} or {}",
                    count_of(kMostDocumentNodes, "value"), count_of(kLargestDocument, "byte"));
}

// Aliases let a short text stand for a huge or endless tree. This adds up that tree's size without
// building any of it, and holds it in proportion to what is written out.
class ExpandedSize {
 public:
  void add_scalar(YAML::anchor_t anchor, size_t bytes) {
    begin(anchor);
    written_.bytes += bytes;
    grow({0, bytes});
    end();
  }

  void begin(YAML::anchor_t anchor) {
    open_.emplace_back(anchor, total_);
    ++written_.values;
    grow({1, 0});
  }

  void end() {
    const auto [anchor, before] = open_.back();
    open_.pop_back();
    if (anchor != YAML::NullAnchor) {
      anchored_[anchor] = {total_.values - before.values, total_.bytes - before.bytes};
    }
  }

  void add_alias(YAML::anchor_t anchor, int line) {
    const auto size = anchored_.find(anchor);
    if (size == anchored_.end()) {  // It stands inside its own anchor.
      throw too_deep();
    }
    ++written_.values;
    if (total_.values + size->second.values > kFreeValues + kMostRepeats * written_.values ||
        total_.bytes + size->second.bytes > kFreeBytes + kMostRepeats * written_.bytes) {
      throw make_error("LIMIT_EXCEEDED",
                       "line {}: aliases make the document more than {} times as large as it is "
                       "written; repeat less through them",
                       line, kMostRepeats);
    }
    grow(size->second);
  }

 private:
  static constexpr size_t kFreeValues = 50'000;
  static constexpr size_t kFreeBytes = size_t{1} << 20;
  static constexpr size_t kMostRepeats = 30;

  struct Size {
    size_t values = 0;
    size_t bytes = 0;
  };

  void grow(Size more) {
    total_ = {total_.values + more.values, total_.bytes + more.bytes};
    if (total_.values > kMostDocumentNodes || total_.bytes > kLargestDocument) {
      throw too_large();
    }
  }

  Size written_;
  Size total_;
  std::vector<std::pair<YAML::anchor_t, Size>> open_;  // With the total when each began.
  std::unordered_map<YAML::anchor_t, Size> anchored_;
};

// Refuses a text that is too large or more than one document, before anything is built of it.
// YAML::Load ignores all that follows the first document, and YAML::LoadAll never ends on a comma
// outside brackets, where it starts one empty document after another.
class DocumentCheck : public YAML::EventHandler {
 public:
  explicit DocumentCheck(const std::string& text) : stream_(text) {}

  void run() {
    for (YAML::Parser parser(stream_); parser.HandleNextDocument(*this);) {
    }
  }

 private:
  using Style = YAML::EmitterStyle::value;
  using Text = const std::string&;

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (mark.pos == std::exchange(start_, mark.pos)) {
      throw invalid_at({.line = mark.line + 1}, "a comma stands outside any brackets; remove it");
    }
  }
  void OnDocumentEnd() override { past_first_ = true; }
  void OnScalar(const YAML::Mark& mark, Text, YAML::anchor_t anchor, Text value) override {
    on_value(mark);
    size_.add_scalar(anchor, value.size());
  }
  void OnSequenceStart(const YAML::Mark& mark, Text, YAML::anchor_t anchor, Style) override {
    on_value(mark);
    size_.begin(anchor);
  }
  void OnMapStart(const YAML::Mark& mark, Text, YAML::anchor_t anchor, Style) override {
    on_value(mark);
    size_.begin(anchor);
  }
  void OnNull(const YAML::Mark&, YAML::anchor_t anchor) override { size_.add_scalar(anchor, 0); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    size_.add_alias(anchor, mark.line + 1);
  }
  void OnSequenceEnd() override { size_.end(); }
  void OnMapEnd() override { size_.end(); }

  void on_value(const YAML::Mark& mark) const {
    if (past_first_) {
      throw invalid_at({.line = mark.line + 1},
                       "a second document begins; remove the --- before it");
    }
  }

  std::istringstream stream_;
  ExpandedSize size_;
  int start_ = -1;
  bool past_first_ = false;
};

Node copy(const YAML::Node& yaml, size_t depth);

void copy_members(const YAML::Node& yaml, size_t depth, Node& map) {
  map.kind = Node::Kind::map;
  std::unordered_set<std::string> names;
  std::vector<Node> merged;
  for (const auto& member : yaml) {
    const Node name = copy(member.first, depth + 1);
    if (!name.is_scalar()) {
      throw invalid_at(name, "a key must be a name; put it in quotes");
    }
    if (!names.insert(name.scalar).second) {
      throw invalid_at(name, fmt::format("'{}' is given twice", name.scalar));
    }
    Node value = copy(member.second, depth + 1);
    value.line = name.line;
    if (name.scalar == "<<" && value.kind == Node::Kind::map) {
      merged = std::move(value.children);
    } else {
      map.add(name.scalar, std::move(value));
    }
  }
  for (Node& inherited : merged) {
    if (!names.contains(inherited.name)) {
      map.children.push_back(std::move(inherited));
    }
  }
}

Node copy(const YAML::Node& yaml, size_t depth) {
  if (depth > kDeepestDocument) {
    throw too_deep();
  }
  Node node{.line = yaml.Mark().line + 1};
  if (yaml.IsScalar()) {
    node.kind = yaml.Tag() == "?" ? Node::Kind::word : Node::Kind::text;
    node.scalar = yaml.Scalar();
    if (!is_valid_utf8(node.scalar)) {
      throw invalid_at(node, "the text is not UTF-8; save the file as UTF-8");
    }
  } else if (yaml.IsSequence()) {
    node.kind = Node::Kind::list;
    node.children.reserve(yaml.size());
    for (const YAML::Node& item : yaml) {
      node.children.push_back(copy(item, depth + 1));
    }
  } else if (yaml.IsMap()) {
    copy_members(yaml, depth, node);
  }
  return node;
}

std::string syntax_hint(const std::string& text) {
  const std::vector<std::pair<const char*, const char*>> hints{
      {"\n```", "remove the ``` lines around it"},
      {"\u00A0", "replace its no-break spaces with spaces"},
      {"\n//", "a comment starts with #, not //"},
      {"\n\t", "indent with spaces, not tabs"},
  };
  for (const auto& [sign, hint] : hints) {
    if (contains('\n' + replace_all(text, " ", ""), sign)) {
      return hint;
    }
  }
  return contains(text, "\r") && !contains(text, "\n")
             ? "end its lines with LF or CRLF, not CR"
             : "check the indentation, and quote text that holds : # { or [";
}

// Other YAML readers take such text for a number or a boolean.
bool needs_quotes(const std::string& text) {
  const std::vector<std::string> words{"true", "false", "yes", "no", "on", "off", "y", "n"};
  return text.find_first_not_of("0123456789+-.eE") == std::string::npos ||
         std::ranges::find(words, to_lower(text)) != words.end();
}

void emit_text(const std::string& text, YAML::Emitter& out) {
  if (needs_quotes(text)) {
    out << YAML::DoubleQuoted;
  }
  out << text;
}

void emit(const Node& node, size_t depth, YAML::Emitter& out) {
  constexpr size_t kBlockLevels = 3;  // The file, its mappings, and a mapping's settings.
  const bool flat = std::ranges::all_of(node.children, &Node::is_scalar);
  const auto style =
      flat && (depth >= kBlockLevels || node.children.empty()) ? YAML::Flow : YAML::Block;
  if (node.kind == Node::Kind::text) {
    emit_text(node.scalar, out);
  } else if (node.kind == Node::Kind::word) {
    out << node.scalar;
  } else if (node.kind == Node::Kind::list) {
    out << style << YAML::BeginSeq;
    for (const Node& child : node.children) {
      emit(child, depth + 1, out);
    }
    out << YAML::EndSeq;
  } else if (node.kind == Node::Kind::map) {
    out << style << YAML::BeginMap;
    for (const Node& child : node.children) {
      emit_text(child.name, out << YAML::Key);
      out << YAML::Value;
      emit(child, depth + 1, out);
      if (!child.comment.empty()) {
        out << YAML::Comment(printable(child.comment));
      }
    }
    out << YAML::EndMap;
  } else {
    out << YAML::Null;
  }
}

}  // namespace

Node parse_document(const std::string& text) {
  if (text.size() > kLargestDocument) {
    throw make_error("LIMIT_EXCEEDED", "the document is larger than {}",
                     count_of(kLargestDocument, "byte"));
  }
  try {
    DocumentCheck(text).run();
    return copy(YAML::Load(text), 0);
  } catch (const YAML::DeepRecursion&) {
    throw too_deep();
  } catch (const YAML::Exception& error) {
    throw invalid_at({.line = error.mark.line + 1}, error.msg + "; " + syntax_hint(text));
  }
}

std::string to_yaml(const Node& node) {
  YAML::Emitter out;
  emit(node, 0, out);
  return std::string(out.c_str(), out.size()) + '\n';
}

}  // namespace lockstep::inline config
