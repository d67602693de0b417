// A YAML library that writes a document anew loses its comments and layout, so this edits the text.

#include "config/document_edit.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace lockstep::inline config {
namespace {

constexpr size_t kNowhere = std::string::npos;
constexpr std::string_view kPunctuation = "{}[],:";

size_t start_of_line(std::string_view text, int line) {
  size_t start = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  for (int passed = 1; passed < line; ++passed) {
    start = std::min(text.find('\n', start), text.size() - 1) + 1;
  }
  return start;
}

std::string indent_at(std::string_view text, size_t position) {
  const size_t start = text.rfind('\n', position) + 1;
  return std::string(text.substr(start, text.find_first_not_of(" \t", start) - start));
}

// Tells the words, quoted texts and punctuation of flow style from its spaces and comments.
class Tokens {
 public:
  Tokens(std::string_view text, size_t start) : text_(text), end_(start) {}

  size_t start() const { return start_; }
  size_t end() const { return end_; }

  // Empty at the end of the text.
  std::string_view next() {
    for (start_ = end_; start_ < text_.size(); ++start_) {
      if (text_[start_] == '#' && (start_ == 0 || start_ > end_ || !is_after_word_)) {
        start_ = std::min(text_.find('\n', start_), text_.size() - 1);
      } else if (!is_space(text_[start_])) {
        break;
      }
    }
    end_ = start_ == text_.size() ? start_ : std::min(end_of_token(), text_.size());
    return text_.substr(start_, end_ - start_);
  }

 private:
  size_t end_of_token() {
    const char first = text_[start_];
    const bool is_after_word = std::exchange(is_after_word_, false);
    if (kPunctuation.find(first) != kNowhere) {
      return start_ + 1;
    }
    if ((first == '"' || first == '\'') && !is_after_word) {
      size_t at = start_ + 1;
      while (at < text_.size() && text_[at] != first) {
        at += first == '"' && text_[at] == '\\' ? 2 : 1;
      }
      return at + 1;
    }
    is_after_word_ = first != '&' && first != '!';  // An anchor or a tag stands before a value.
    return text_.find_first_of("{}[],: \t\r\n", start_);
  }

  std::string_view text_;
  size_t start_ = 0;
  size_t end_;
  bool is_after_word_ = false;
};

bool opens(std::string_view token) { return token == "{" || token == "["; }
bool closes(std::string_view token) { return token == "}" || token == "]"; }

// Moves on to the value of the member `name`, in the map whose members come next.
std::string_view find_value(Tokens& tokens, const std::string& name) {
  int depth = 0;
  std::string_view key;
  for (auto token = tokens.next(); !token.empty(); key = std::exchange(token, tokens.next())) {
    depth += static_cast<int>(opens(token)) - static_cast<int>(closes(token));
    if (depth == 0 && token == ":" &&
        (key == name || key == enclose(name, '"') || key == enclose(name, '\''))) {
      token = tokens.next();
      return token.starts_with('&') ? tokens.next() : token;
    }
  }
  return {};
}

struct Edit {
  size_t position = 0;
  std::string text;
  size_t replaced = 0;
};

// `tokens` has just given the opening bracket. JSON is flow style too, so the additions are JSON.
Edit append_in_flow(std::string_view text, Tokens tokens, const Node& additions) {
  const size_t open = tokens.start();
  Edit edit{.position = tokens.end()};
  std::string separator = " ";
  bool needs_comma = false;
  int depth = 1;
  for (auto token = tokens.next(); !token.empty(); token = tokens.next()) {
    depth += static_cast<int>(opens(token)) - static_cast<int>(closes(token));
    if (depth == 0) {
      break;
    }
    if (edit.position == open + 1 && text.find('\n', open) < tokens.start()) {
      separator = '\n' + indent_at(text, tokens.start());
    }
    edit.position = tokens.end();
    needs_comma = token != ",";
  }
  for (const Node& child : additions.children) {
    edit.text += (std::exchange(needs_comma, true) ? "," : "") + separator;
    edit.text += additions.kind == Node::Kind::map ? to_json(Node::of_text(child.name)) + ": " : "";
    edit.text += to_json(child);
  }
  return edit;
}

// The lines of the children, as they would stand in a new file but for their indent.
std::string block_lines(const Node& additions, const std::string& indent) {
  Node document = Node::empty_map();
  document.add(additions.name, additions);
  const std::vector<std::string> lines = split(trim_end(to_yaml(document), '\n'), '\n');
  std::string block;
  for (size_t i = 1; i < lines.size(); ++i) {
    block += '\n' + indent + lines[i].substr(lines[1].find_first_not_of(' '));
  }
  return block;
}

// The end of the last line before `limit`, passing over those that belong to what follows.
size_t end_of_block(std::string_view text, size_t limit, size_t key_indent) {
  for (size_t end = limit;;) {
    end = text.find_last_not_of(" \t\r\n", end - 1);
    const size_t start = text.rfind('\n', end) + 1;
    const std::string_view line = text.substr(start, end + 1 - start);
    const bool is_outer_comment =
        trim(line).starts_with('#') && indent_at(text, end).size() <= key_indent;
    if (start == 0 || !(is_outer_comment || line.starts_with("---") || line.starts_with("..."))) {
      return std::min(text.find_first_of("\r\n", end), text.size());
    }
    end = start;
  }
}

Edit append_in_block(std::string_view text, const Node& document, const Node& additions) {
  const Node* const section = document.find(additions.name);
  const std::string indent = indent_at(text, start_of_line(text, document.children[0].line));
  if (section == nullptr) {
    return {end_of_block(text, text.size(), indent.size()),
            '\n' + indent + additions.name + ':' + block_lines(additions, indent + "  ")};
  }
  Tokens tokens(text, start_of_line(text, section->line));
  const bool is_flow = opens(find_value(tokens, additions.name));
  // Block style replaces empty brackets, unless a comment stands between them.
  if (is_flow && (!section->children.empty() || trim(text.substr(tokens.end())).starts_with('#'))) {
    return append_in_flow(text, tokens, additions);
  }
  if (is_flow) {
    const size_t start = text.find_last_not_of(' ', tokens.start() - 1) + 1;
    tokens.next();
    return {start, block_lines(additions, indent + "  "), tokens.end() - start};
  }
  const Node* const following = section + 1;
  const size_t limit =
      section == &document.children.back() ? text.size() : start_of_line(text, following->line);
  return {end_of_block(text, limit, indent.size()),
          block_lines(additions,
                      section->children.empty() ? indent + "  " : indent_at(text, tokens.start()))};
}

Edit plan_edit(std::string_view text, const Node& document, const Node& additions) {
  Tokens tokens(text, start_of_line(text, 1));
  std::string_view first = tokens.next();
  if (first = first == "---" ? tokens.next() : first; !opens(first)) {
    return append_in_block(text, document, additions);
  }
  if (document.find(additions.name) == nullptr) {
    return append_in_flow(text, tokens, {.kind = Node::Kind::map, .children = {additions}});
  }
  find_value(tokens, additions.name);
  return append_in_flow(text, tokens, additions);
}

// Whether a scalar was quoted is no part of its meaning.
bool mean_the_same(const Node& left, const Node& right) {
  return (left.kind == right.kind || (left.is_scalar() && right.is_scalar())) &&
         left.name == right.name && left.scalar == right.scalar &&
         std::ranges::equal(left.children, right.children, mean_the_same);
}

bool reads_as(const std::string& text, const Node& expected) {
  try {
    return mean_the_same(parse_document(text), expected);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string append_to_section(const std::string& text, const Node& additions) {
  if (additions.children.empty()) {
    return text;
  }
  Node document = parse_document(text);
  if (document.kind != Node::Kind::map) {
    throw invalid_at(document, "the document must hold pairs of the form `name: value`");
  }
  const Edit edit = plan_edit(text, document, additions);
  std::string edited = text;
  edited.replace(edit.position, edit.replaced,
                 contains(text, "\r\n") ? replace_all(edit.text, "\n", "\r\n") : edit.text);

  Node* const existing = document.find(additions.name);
  Node& section = existing != nullptr ? *existing : document.add(additions.name, {});
  section.kind = additions.kind;
  std::ranges::copy(additions.children, std::back_inserter(section.children));
  if (!reads_as(edited, document)) {
    throw invalid_at(section,
                     fmt::format("cannot add to `{}` without changing what is there; write "
                                 "it in UTF-8, with one entry below the other, without an "
                                 "alias, and with one line break at the end of the file",
                                 additions.name));
  }
  return edited;
}

}  // namespace lockstep::inline config
