#include "engines/files/csv/cell_reader.h"

#include <algorithm>

#include "base/text.h"
#include "engines/clickhouse/intervals.h"
#include "engines/files/csv/arrays.h"
#include "value/reading.h"

namespace lockstep::csv {
namespace {

constexpr std::string_view kDecimalOption = "--decimal-mark comma or --decimal-mark point";
constexpr std::string_view kDateOption = "--date-order dmy or --date-order mdy";

bool is_clickhouse_container(const ColumnType& type) {
  return type.name.starts_with("Array(") || type.name.starts_with("Map(");
}

// A file that has a text for NULL needs no quotes around an empty value.
bool can_be_empty(const ColumnType& type) {
  const Kind kind = type.kind;
  return kind == Kind::text || kind == Kind::binary || kind == Kind::bits || kind == Kind::other ||
         kind == Kind::unknown;
}

bool is_verbatim(const ColumnType& type, const Options& options) {
  const Kind kind = type.kind;
  if (is_clickhouse_container(type) ||
      (kind == Kind::other && clickhouse::is_interval(type.name))) {
    return false;
  }
  if (kind == Kind::unknown) {
    return !options.decimal_mark && !options.date_order;
  }
  return !is_number(kind) && !is_moment(kind) && kind != Kind::time && kind != Kind::binary &&
         kind != Kind::uuid && kind != Kind::array;
}

// No digit, sign, point or letter is below '-' or outside ASCII, and all that groups digits is.
bool has_separator(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return static_cast<signed char>(c) < '-'; });
}

bool starts_like_iso_date(std::string_view text) {
  return text.size() >= 10 && text[4] == '-' && text[7] == '-' && is_digit(text[9]) &&
         text.back() != 'M';
}

}  // namespace

CellReader::CellReader(const Column& column, const Options& options, bool may_quote_values)
    : column_(&column),
      options_(&options),
      null_text_(options.null_text ? &*options.null_text : nullptr),
      may_quote_values_(may_quote_values),
      empty_is_null_(!options.null_text || !can_be_empty(column.type)),
      is_verbatim_(is_verbatim(column.type, options)) {}

void CellReader::read_typed(const Cell& cell, Value& out) {
  const Kind kind = column_->type.kind;
  const std::string_view text = trim(cell.text);
  out.tag = Tag::text;
  if (kind == Kind::unknown) {
    out.bytes = untyped(cell.text);
  } else if (kind == Kind::binary) {
    out.tag = Tag::binary;
    out.bytes = binary(cell.text);
  } else if (text.empty()) {
    out.bytes = cell.text;
  } else if (kind == Kind::other) {
    out.bytes = interval(text);
  } else if (kind == Kind::array || kind == Kind::json) {
    out.bytes = container(text);
  } else if (is_number(kind)) {
    out.bytes = number(text);
  } else if (is_moment(kind)) {
    out.bytes = moment(text);
  } else {
    const bool respelled = kind == Kind::time && respell_time(text, storage_) == Respelled::yes;
    out.bytes = respelled ? storage_ : text;
  }
}

// PostgreSQL writes \x and hex, and warehouses the hex alone.
std::string_view CellReader::binary(std::string_view text) {
  std::optional<std::string> bytes = column_->may_be_hex ? read_bare_hex(text) : std::nullopt;
  bytes = text.starts_with("\\x") ? from_hex(text.substr(2)) : bytes;
  if (!bytes) {
    return text;
  }
  storage_ = std::move(*bytes);
  return storage_;
}

// ClickHouse writes an interval without its unit.
std::string_view CellReader::interval(std::string_view text) {
  const std::optional<int64_t> count = parse_integer(text);
  return count ? storage_ = clickhouse::interval_text(*count, column_->type.name) : text;
}

std::string_view CellReader::container(std::string_view text) {
  const ColumnType& type = column_->type;
  const std::string_view element = type.element ? std::string_view(type.element->name) : "";
  if (element == "money") {
    return storage_ = respell_amounts(text);
  }
  if (element == "box") {
    return storage_ = respell_boxes(text);
  }
  const bool is_postgres_array = type.name.starts_with("Array(") && text.ends_with('}');
  return is_clickhouse_container(type) && !is_postgres_array
             ? storage_ = respell_clickhouse_container(text)
             : text;
}

std::string_view CellReader::number(std::string_view text) {
  if (column_->type.kind == Kind::boolean) {
    const bool yes = equal_ignoring_case(text, "yes");
    return yes || equal_ignoring_case(text, "no") ? (yes ? "1" : "0") : text;
  }
  if (options_->decimal_mark != DecimalMark::comma && !has_separator(text) && !text.ends_with('-'))
      [[likely]] {
    return text;
  }
  const bool is_money = column_->type.name == "money" && contains(text, "$");
  const Respelled result = respell_number(is_money ? replace_all(text, "$", "") : text,
                                          options_->decimal_mark, storage_);
  if (result == Respelled::ambiguous) {
    throw ambiguous(text, fmt::format("a number with a comma; say which character stands before "
                                      "the decimals with {}",
                                      kDecimalOption));
  }
  return result == Respelled::yes ? storage_ : text;
}

std::string_view CellReader::moment(std::string_view text) {
  if (starts_like_iso_date(text)) [[likely]] {
    return text;
  }
  const Respelled result = respell_moment(text, options_->date_order, storage_);
  if (result == Respelled::ambiguous) {
    throw ambiguous(
        text,
        fmt::format("a date whose day and month could be either way round; set {}", kDateOption));
  }
  if (result == Respelled::short_year) {
    throw ambiguous(text, "a date without its century; save the file with four-digit years");
  }
  return result == Respelled::yes ? storage_ : text;
}

// Facing another file, no type tells what a cell is. Only what an option speaks of is rewritten.
std::string_view CellReader::untyped(std::string_view text) {
  const std::string_view marks = options_->decimal_mark == DecimalMark::comma ? ",." : ",";
  const bool is_local_number =
      options_->decimal_mark && text.find_first_of(marks) != std::string_view::npos &&
      respell_number(text, options_->decimal_mark, storage_) == Respelled::yes;
  const bool is_local_date = !is_local_number && options_->date_order &&
                             !starts_like_iso_date(text) &&
                             respell_moment(text, options_->date_order, storage_) == Respelled::yes;
  return is_local_number || is_local_date ? storage_ : text;
}

Error CellReader::ambiguous(std::string_view text, std::string_view why) const {
  return make_error("AMBIGUOUS_VALUE", "the column '{}' holds {}{}", column_->name,
                    may_quote_values_ ? fmt::format("'{}', ", text) : "", why);
}

std::string_view option_for(std::string_view cell, const Options& options) {
  std::string unused;
  if (respell_number(cell, options.decimal_mark, unused) == Respelled::ambiguous) {
    return kDecimalOption;
  }
  return respell_moment(cell, options.date_order, unused) == Respelled::ambiguous ? kDateOption
                                                                                  : "";
}

}  // namespace lockstep::csv
