#include "engines/postgres/schema/mentions.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "engines/postgres/schema/names.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

// Looks at the tokens around a place without minding the ends.
class Text {
 public:
  explicit Text(std::string_view sql) : tokens_(tokenize(sql)) {}

  size_t size() const { return tokens_.size(); }
  std::string_view operator[](size_t at) const { return at < size() ? tokens_[at].text : ""; }
  std::string_view span(size_t at, size_t count) const {
    return at < size() && at + count <= size() ? text_between(tokens_[at], tokens_[at + count - 1])
                                               : "";
  }

  // The server prints keywords in capitals.
  bool is_identifier(size_t at) const {
    return at < size() && tokens_[at].is_name() &&
           (tokens_[at].kind == Token::Kind::name || to_lower((*this)[at]) == (*this)[at]);
  }

  bool is_column(size_t at, std::string_view name) const {
    const Text& text = *this;
    return text[at] == name && text[at + 1] != "." && text[at + 1] != "(" && text[at - 1] != "::" &&
           text[at - 1] != "AS" && text[at - 1] != "USING" && text[at - 1] != "TRIGGER";
  }

 private:
  Tokens tokens_;
};

// The names that the SQL gives to a table.
std::set<std::string> aliases_of(const Text& text, const std::string& table) {
  std::set<std::string> aliases{last_part(table), "new", "old"};
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.span(at, 3) == table && text.is_identifier(at + 3)) {
      aliases.emplace(text[at + 3]);
    }
  }
  return aliases;
}

bool is_whole_output(const Text& text, size_t first, size_t last) {
  const std::string_view before = text[first - 1];
  return (before == "SELECT" || before == "DISTINCT" || before == ",") &&
         (text[last + 1] == "," || text[last + 1] == "FROM");
}

}  // namespace

std::string with_relation_renamed(std::string_view sql, const std::string& before,
                                  const std::string& after, bool is_query) {
  const Text text(sql);
  const std::string bare = last_part(before);
  Rewriter rewriter(sql);
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at - 1] == ".") {
      continue;
    }
    if (text.span(at, 3) == before) {
      rewriter.replace(text.span(at, 3), after);
    } else if (text[at] == enclose(before, '\'') && text[at + 2] == "regclass") {
      rewriter.replace(text[at], enclose(after, '\''));
    } else if (is_query && text[at] == bare && text[at + 1] == "." && text[at - 1] != "::") {
      rewriter.replace(text[at], last_part(after));
    }
  }
  return rewriter.finish();
}

std::string with_label_renamed(std::string_view sql, const std::string& type,
                               const std::string& before, const std::string& after) {
  const Text text(sql);
  Rewriter rewriter(sql);
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == before && text[at + 1] == "::" && text.span(at + 2, 3) == type) {
      rewriter.replace(text[at], after);
    }
  }
  return rewriter.finish();
}

std::string with_column_renamed(std::string_view sql, const ColumnRename& rename, bool is_own) {
  const Text text(sql);
  const std::set<std::string> aliases = aliases_of(text, rename.table);
  Rewriter rewriter(sql);
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == "REFERENCES") {
      is_own = text.span(at + 1, 3) == rename.table;
    } else if (text.is_column(at, rename.before) &&
               (text[at - 1] == "." ? aliases.contains(std::string(text[at - 2])) : is_own)) {
      rewriter.replace(text[at], rename.after);
    }
  }
  return rewriter.finish();
}

std::string query_with_column_renamed(std::string_view sql, const ColumnRename& rename) {
  const Text text(sql);
  const std::set<std::string> aliases = aliases_of(text, rename.table);
  Rewriter rewriter(sql);
  std::vector<bool> in_outputs{false};  // For each open bracket.
  for (size_t at = 0; at < text.size(); ++at) {
    const bool is_qualified = text[at - 1] == ".";
    if (text[at] == "(") {
      in_outputs.push_back(false);
    } else if (text[at] == ")" && in_outputs.size() > 1) {
      in_outputs.pop_back();
    } else if (text[at] == "SELECT" || text[at] == "FROM") {
      in_outputs.back() = text[at] == "SELECT";
    } else if (text.is_column(at, rename.before) &&
               (!is_qualified || aliases.contains(std::string(text[at - 2])))) {
      const bool is_output =
          in_outputs.back() && is_whole_output(text, is_qualified ? at - 2 : at, at);
      rewriter.replace(text[at], is_output ? rename.after + " AS " + rename.before : rename.after);
    }
  }
  return rewriter.finish();
}

}  // namespace lockstep::schema::postgres
