#include "engines/mysql/charsets.h"

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"
#include "engines/mysql/client.h"
#include "engines/mysql/dialect.h"
#include "source/stray_bytes.h"

namespace lockstep::mysql {
namespace {

bool is_among(std::string_view charset, std::initializer_list<std::string_view> charsets) {
  return std::ranges::find(charsets, charset) != charsets.end();
}

// The server's latin1 gives even its five unassigned bytes a code point each.
bool is_lossless(std::string_view charset) {
  return charset.starts_with("utf") || is_among(charset, {"", "binary", "latin1", "ucs2"});
}

std::string stray_opening(const Column& column) { return '_' + column.stray_charset + " x'"; }

// The server writes '?' for stray bytes, and in two sets U+FFFD. So a text has none if as many
// other characters come out of the conversion as went in.
std::string converts_whole(const Column& column, const std::string& converted) {
  std::string kept = "REPLACE(" + converted + ", '?', '')";
  if (is_among(column.stray_charset, {"big5", "tis620"})) {
    kept = "REPLACE(" + kept + ", _utf8mb4 x'efbfbd', '')";
  }
  return fmt::format("CHAR_LENGTH({}) = CHAR_LENGTH(REPLACE({}, '?', ''))", kept,
                     dialect().reference(column));
}

}  // namespace

bool has_twin_codes(const Column& column) {
  return is_among(column.stray_charset, {"armscii8", "cp932", "eucjpms", "sjis", "ujis"});
}

void set_charset(Column& column, const std::string& charset) {
  column.limited_text = !is_among(charset, {"", "binary", "utf8mb4"});
  column.stray_charset = is_lossless(charset) ? "" : charset;
  // Whatever the collation, since `same_text` may be a lookup's only condition.
  column.loose_equality |= has_twin_codes(column);
}

void ask_charsets(Table& table,
                  const std::function<std::vector<std::string>(const std::string&)>& first_row) {
  std::vector<Column*> texts;
  std::vector<std::string> questions;
  for (Column& column : table.columns) {
    if (column.type.kind == Kind::text || column.type.kind == Kind::json) {
      texts.push_back(&column);
      questions.push_back("CHARSET(MAX(" + quote_name(column.name) + "))");
    }
  }
  if (texts.empty()) {
    return;
  }
  const std::vector<std::string> charsets = first_row(fmt::format(
      "SELECT {} FROM {} WHERE FALSE", join(questions, ", "), dialect().from_item(table.relation)));
  for (size_t i = 0; i < texts.size(); ++i) {
    set_charset(*texts[i], charsets.at(i));
  }
}

std::string unicode_text(const Column& column) {
  const std::string name = dialect().reference(column);
  std::string converted = "CONVERT(" + name + " USING utf8mb4)";
  if (column.stray_charset.empty()) {
    return converted;
  }
  // CONCAT gives NULL past max_allowed_packet.
  return fmt::format(
      "IF({0}, {1}, IFNULL(CONCAT({2}, HEX({3})), CONCAT({2}, 'sha256:', SHA2({3}, 256))))",
      converts_whole(column, converted), converted, quote_text(stray_mark(column)), name);
}

std::optional<std::string> stray_literal(const Column& column, const Value& value) {
  const auto hex = stray_hex(column, value);
  return hex ? std::optional(fmt::format("{}{}'", stray_opening(column), *hex)) : std::nullopt;
}

// A _bin collation would still ignore trailing spaces; binary strings do not. Where it can, this
// leaves the column unconverted: in a write, MariaDB refuses to convert stray bytes.
std::string same_text(const Column& column, std::vector<std::string> literals) {
  const bool by_own_bytes = !column.stray_charset.empty() && !may_miss_twin(column, literals);
  const std::string opening = stray_opening(column);
  for (std::string& literal : literals) {
    if (by_own_bytes) {
      literal = fmt::format("CONVERT({} USING {})", literal, column.stray_charset);
    } else if (literal.starts_with(opening)) {
      const std::string_view hex = trim_end(literal, '\'').substr(opening.size());
      literal = quote_text(stray_mark(column).append(hex));
    }
  }
  return fmt::format("CAST({} AS BINARY) IN ({})",
                     by_own_bytes ? dialect().reference(column) : unicode_text(column),
                     join(literals, ", "));
}

// Of ASCII, the Japanese sets repeat only '~' and the backslash, which quote_text writes in hex.
bool may_miss_twin(const Column& column, const std::vector<std::string>& literals) {
  const auto has_one_code = [&](const std::string& literal) {
    const bool is_plain_ascii = literal.starts_with('\'') && !contains(literal, "~") &&
                                count_code_points(literal) == literal.size();
    return literal.starts_with(stray_opening(column)) ||
           (is_plain_ascii && column.stray_charset != "armscii8");
  };
  return has_twin_codes(column) && !std::ranges::all_of(literals, has_one_code);
}

Column walk_text(const Column& column) {
  if (!has_twin_codes(column)) {
    return column;
  }
  return {.name = column.name,
          .type = {.kind = Kind::text, .name = "text"},
          .nullable = column.nullable,
          .loose_equality = true,
          .expression = unicode_text(column)};
}

}  // namespace lockstep::mysql
