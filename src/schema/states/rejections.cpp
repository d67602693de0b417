#include "schema/states/rejections.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include "base/text.h"
#include "schema/ddl/cursor.h"

namespace lockstep::schema {
namespace {

using ddl::Cursor;

std::string take_name(Cursor& cursor) {
  std::string name = cursor.take_value();
  while (cursor.accept(".")) {
    name += '.' + cursor.take_value();
  }
  return name;
}

// One without a name is known by its start, as in "orders.FOREIGN KEY (customer)".
std::string constraint_name(const std::string& table, Cursor cursor) {
  if (cursor.accept("CONSTRAINT")) {
    return table + '.' + cursor.take_value();
  }
  const bool is_check = cursor.sees("CHECK");
  const std::string keyword(text_of(cursor.take_until({"("})));
  return table + '.' + keyword +
         (is_check ? "" : " (" + join(ddl::names_in(cursor.take_inside()), ", ") + ')');
}

// The kind and the name of what a statement makes; no kind if it is of another sort.
Unmodelled subject_of(Span tokens) {
  Cursor cursor(tokens);
  if (cursor.accept("ALTER TABLE")) {
    const std::string table = take_name(cursor);
    return cursor.accept("ADD") ? Unmodelled{"constraint", constraint_name(table, cursor), ""}
                                : Unmodelled();
  }
  if (!cursor.accept("CREATE")) {
    return {};
  }
  cursor.take_until(
      {"TABLE", "VIEW", "INDEX", "TYPE", "TRIGGER", "FUNCTION", "SEQUENCE", "POLICY"});
  const std::string kind = to_lower(cursor.take_value());
  cursor.accept("CONCURRENTLY");
  cursor.accept("IF NOT EXISTS");
  const std::string name = take_name(cursor);
  if (kind == "index" && cursor.skip_past("ON")) {
    return {kind, take_name(cursor) + '.' + name, ""};
  }
  return kind == kTable || kind == "view" ? Unmodelled{kind, name, ""} : Unmodelled();
}

// A CREATE TABLE as one without its constraints, and then a statement for each. The primary key
// stays.
std::vector<std::string> take_apart(const std::string& sql, Span tokens) {
  Cursor cursor(tokens);
  cursor.skip_past("TABLE");
  const std::string_view table = text_of(cursor.take_until({"("}));
  const Span list = cursor.take_inside();
  std::vector<std::string> kept;
  std::vector<std::string> statements(1);
  for (const Span item : ddl::split_list(list)) {
    const Token keyword = Cursor(item).peek(Cursor(item).sees("CONSTRAINT") ? 2 : 0);
    if (keyword.is_any({"FOREIGN", "UNIQUE", "CHECK"}) ||
        Cursor(item).peek(Cursor(item).sees("CONSTRAINT") ? 3 : 1).is("USING")) {
      statements.push_back(fmt::format("ALTER TABLE {} ADD {}", table, text_of(item)));
    } else {
      kept.emplace_back(text_of(item));
    }
  }
  statements[0] = list.empty() ? sql : ddl::splice(sql, text_of(list), join(kept, ", "));
  return statements;
}

std::optional<Error> failure_of(const Attempt& attempt, const std::string& sql) {
  try {
    attempt(sql);
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code() != "SQL_ERROR") {
      throw;
    }
    return error;
  }
}

// Without what engines spell in different ways.
std::string plain(std::string_view text) {
  std::string bare = replace_all(to_lower(text), " key", "");
  std::erase_if(bare, [](char c) { return c == '"' || c == '`' || is_space(c); });
  return bare;
}

bool is_twin(const Unmodelled& rejected, const Object& object, const std::string& prefix) {
  const auto is_named = [&](const std::string& name) {
    return name == plain(rejected.name) || name == prefix + plain(rejected.name);
  };
  if (object.parent.empty() || rejected.kind.ends_with(kTable) || rejected.kind.ends_with("view")) {
    return object.parent.empty() && is_named(plain(object.name));
  }
  const std::string table = plain(name_of(object.parent)) + '.';
  const std::string definition = plain(object.spec["keyword"] + object.spec["definition"]);
  const std::string start =
      definition.starts_with("check") ? "check" : definition.substr(0, definition.find(')') + 1);
  return object.kind != kColumn &&
         (is_named(table + plain(object.name.substr(object.name.rfind('.') + 1))) ||
          is_named(table + start));
}

}  // namespace

void create_or_reject(const std::string& sql, const LexicalRules& rules, const Attempt& attempt,
                      std::vector<Unmodelled>& rejected) {
  const std::optional<Error> failure = failure_of(attempt, sql);
  if (!failure) {
    return;
  }
  const Tokens tokens = tokenize(sql, rules);
  const Unmodelled subject = subject_of(tokens);
  // A comment, for one, fails with the object that it is on.
  const bool names_rejected = std::ranges::any_of(rejected, [&](const Unmodelled& each) {
    return std::ranges::count(tokens, each.name.substr(each.name.rfind('.') + 1), &Token::value) >
           0;
  });
  if (subject.kind.empty() && !names_rejected) {
    throw Error(*failure);
  }
  const std::vector<std::string> parts =
      subject.kind == kTable ? take_apart(sql, tokens) : std::vector<std::string>();
  if (parts.size() > 1 && !failure_of(attempt, parts[0])) {
    for (const std::string& part : std::span(parts).subspan(1)) {
      create_or_reject(part, rules, attempt, rejected);
    }
  } else if (!subject.kind.empty()) {
    rejected.push_back({std::string(kRejected) + subject.kind, subject.name,
                        replace_all(failure->what(), "\n", " ") +
                            (contains(sql, "\n") ? "" : ", in " + sql) + '\n' + sql});
  }
}

std::string reason_of(const Unmodelled& rejected) {
  return rejected.definition.substr(0, rejected.definition.find('\n'));
}

std::set<std::string> twins_of_rejected(const Snapshot& models, const Snapshot& other) {
  const std::string prefix = plain(models.settings[kDefaultSchema]) + '.';
  std::set<std::string> ids;
  for (const Unmodelled& each : models.unmodelled) {
    if (!each.kind.starts_with(kRejected)) {
      continue;
    }
    for (const auto& [id, object] : other.objects) {
      if (models.find(id) == nullptr && is_twin(each, object, prefix)) {
        ids.insert(id);
      }
    }
  }
  return ids;
}

}  // namespace lockstep::schema
