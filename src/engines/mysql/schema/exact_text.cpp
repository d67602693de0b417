#include "engines/mysql/schema/exact_text.h"

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

constexpr size_t kWideCharacterSize = 4;

// MySQL keeps a string in the bytes of the client that sent it, after the name of their set.
std::string with_foreign_strings_in_hex(Client& client, std::string_view sql) {
  std::string text;
  for (const Token& token : tokenize(sql)) {
    if (token.kind == Token::Kind::string && !is_valid_utf8(token.text)) {
      text.append(sql.begin(), token.text.begin());
      text += " 0x" + client.query(fmt::format("SELECT HEX(_binary{})", token.text)).at(0).at(0);
      sql = {token.text.end(), sql.end()};
    }
  }
  return text.append(sql);
}

bool holds_wide_characters(const Object& column) {
  const std::string& collation = column.spec[kCollation];
  return std::ranges::any_of(std::array{"utf8mb4", "utf16", "utf32", "gb18030"},
                             [&](const char* charset) { return collation.starts_with(charset); });
}

// `printed` with each '?' replaced by what stands for it in `truth`, if they have as many.
std::optional<std::string> restored(std::string_view printed, std::string_view truth) {
  std::string text;
  for (size_t size = 0; !truth.empty(); truth.remove_prefix(size)) {
    size = first_code_point(truth).size;
    if (size == kWideCharacterSize || truth[0] == '?') {
      const size_t mark = printed.find('?');
      if (mark == std::string_view::npos) {
        return std::nullopt;
      }
      text.append(printed.substr(0, mark)).append(truth.substr(0, size));
      printed.remove_prefix(mark + 1);
    }
  }
  return contains(printed, "?") ? std::nullopt : std::optional(text.append(printed));
}

// A recursive query's column has the type of its first row, so a number put there becomes a label.
// MySQL 8 makes text of that column, and so gives the number back.
std::string label_query(const std::string& table, const std::string& column, uint64_t number) {
  return fmt::format(
      "WITH RECURSIVE lockstep_labels(step, label) AS (SELECT 0, t.{} FROM (SELECT 1) one "
      "LEFT JOIN {} t ON FALSE UNION ALL SELECT 1, {} FROM lockstep_labels WHERE step = 0) "
      "SELECT label FROM lockstep_labels WHERE step = 1",
      column, table, number);
}

std::string read_marked_labels(Client& client, const std::string& table, const Object& column) {
  const bool is_set = column.spec[kType].starts_with("set(");
  std::string labels;
  uint64_t index = 0;
  for (const Token& token : tokenize(column.spec[kType])) {
    if (token.kind == Token::Kind::string && contains(token.text, "?")) {
      const uint64_t number = is_set ? uint64_t{1} << index : index + 1;
      labels += client.query(label_query(table, quoted_name(column.name), number)).at(0).at(0);
    }
    index += token.kind == Token::Kind::string ? 1 : 0;
  }
  return labels;
}

// DEFAULT needs a row, which the count gives without reading one.
std::string read_default(Client& client, const std::string& table, const Object& column) {
  return client
      .query(fmt::format("SELECT DEFAULT({0}) FROM (SELECT {0}, COUNT(*) FROM {1} WHERE FALSE) t",
                         quoted_name(column.name), table))
      .at(0)
      .at(0);
}

void restore(Attribute attribute, const std::function<std::string()>& read, Object& column) {
  std::optional<std::string> text;
  try {
    text = restored(column.spec[attribute], read());
  } catch (const Error& error) {
    if (error.code() != "ACCESS_DENIED") {
      throw;
    }
  }
  if (text) {
    column.spec.set(attribute, *text);
  } else {
    column.spec.set(kDoubt, fmt::format("the server prints a character beyond U+FFFF in its {} as "
                                        "'?'; if it has one, check it by hand, also in any SQL",
                                        attribute.name));
  }
}

}  // namespace

std::string show_create_table(Client& client, const std::string& table) {
  const std::string show = "SHOW CREATE TABLE " + quote_name(table);
  std::string sql = client.query(show).at(0).at(1);
  if (!contains(sql, "?")) {
    return sql;
  }
  // The bytes of an expression are whole until they are converted for the client.
  client.execute("SET SESSION character_set_results = binary");
  sql = client.query(show).at(0).at(1);
  client.execute("SET SESSION character_set_results = utf8mb4");
  return with_foreign_strings_in_hex(client, sql);
}

void restore_characters(Client& client, Object& column) {
  if (!holds_wide_characters(column)) {
    return;
  }
  const std::string table = quoted_name(name_of(column.parent));
  if (contains(column.spec[kType], "?")) {
    restore(kType, [&] { return read_marked_labels(client, table, column); }, column);
  }
  // MySQL prints such a default in hex, and MariaDB keeps that of a TEXT as an expression.
  if (client.is_mariadb() && !column.spec[kType].ends_with("text") &&
      column.spec[kDefault].starts_with('\'') && contains(column.spec[kDefault], "?")) {
    restore(kDefault, [&] { return read_default(client, table, column); }, column);
  }
}

}  // namespace lockstep::schema::mysql
