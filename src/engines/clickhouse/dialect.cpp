#include "engines/clickhouse/dialect.h"

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "engines/clickhouse/client.h"
#include "engines/clickhouse/selection.h"
#include "engines/clickhouse/types.h"

namespace lockstep::clickhouse {
namespace {

// The server's reading of a float's text can be off by the last bit.
std::string exact_float(const Value& value) {
  const std::string number =
      fmt::format("reinterpretAsFloat64(toUInt64({}))", std::bit_cast<uint64_t>(value.real));
  return value.tag == Tag::float32 ? "toFloat32(" + number + ")" : number;
}

std::string exact_instant(Value value, const Type& type) {
  value.tag = Tag::timestamp;
  return fmt::format("toDateTime64({}, {}, 'UTC')", quote_text(to_text(value)), type.scale);
}

// Whether a value, as it is read, tells the server which one is meant.
bool has_constants(const Type& type) {
  return type.layout < Layout::json &&
         std::ranges::all_of(
             type.parts,
             [](const Type& part) { return part.kind != Kind::other && has_constants(part); });
}

class ClickhouseDialect : public Dialect {
 public:
  explicit ClickhouseDialect(bool final) : final_(final) {}

  std::string quote_name(std::string_view name) const override {
    return clickhouse::quote_name(name);
  }

  std::string literal(const Column& column, const Value& value) const override {
    const Type type = parse_type(column.type.name);
    if (value.tag == Tag::float32 || value.tag == Tag::float64) {
      return exact_float(value);
    }
    if (value.is_moment() && type.kind == Kind::instant) {
      return exact_instant(value, type);
    }
    if (value.tag == Tag::integer && type.kind == Kind::integer) {
      return std::to_string(value.integer);
    }
    if (type.layout == Layout::interval) {
      const auto count = parse_integer(value.bytes.substr(0, value.bytes.find(' ')));
      return fmt::format("to{}({})", type.family, count.value_or(0));
    }
    std::string text = quote_text(value.tag == Tag::binary ? value.bytes : to_text(value));
    if (column.type.kind == Kind::text) {
      return text;
    }
    const bool is_json =
        type.layout >= Layout::array && type.layout <= Layout::map && !type.is_shape;
    return fmt::format("{}({}, {})", is_json ? "JSONExtract" : "CAST", text, quote_text(type.name));
  }

  // The caller files each row under its own key, so too many rows only cost time.
  std::string is_any_of(const Column& column,
                        const std::vector<std::string>& literals) const override {
    return has_constants(parse_type(column.type.name)) ? Dialect::is_any_of(column, literals)
                                                       : "TRUE";
  }

  // Strings have no collation: `=` compares their bytes.
  std::string exact_match(const Column& column,
                          const std::vector<std::string>& literals) const override {
    return reference(column) + " IN (" + join(literals, ", ") + ")";
  }

  std::string select_item(const Column& column) const override {
    return exact_selection(column, reference(column));
  }

  bool nulls_first() const override { return false; }

  Column walk_column(const Column& column) const override {
    const Type type = parse_type(column.type.name);
    if (type.layout >= Layout::array) {
      throw page_walk_unsupported(column, "no constant spells every value of " + type.family);
    }
    return column;
  }

  std::string from_item(const Relation& relation) const override {
    return Dialect::from_item(relation) + (final_ && relation.query.empty() ? " FINAL" : "");
  }

 private:
  bool final_;
};

}  // namespace

const Dialect& dialect(bool final) {
  static const ClickhouseDialect plain(false);
  static const ClickhouseDialect merged(true);
  return final ? merged : plain;
}

}  // namespace lockstep::clickhouse
