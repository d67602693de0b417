#include "engines/mysql/pushdown.h"

#include "base/text.h"
#include "engines/mysql/charsets.h"
#include "engines/mysql/client.h"
#include "engines/mysql/dialect.h"

namespace lockstep::mysql {
namespace {

using As = Spelling::As;

// Every part is converted alike, so that no two collations meet.
std::string as_text(const std::string& value) { return "CONVERT(" + value + " USING utf8mb4)"; }

// No function gives a double's bits, but scaling by a power of two is exact. The logarithm is only
// trusted to find the nearest such power. MySQL stores no NaN and no infinity.
std::string float_bits(const std::string& name) {
  const std::string size = "ABS(" + name + " + 0e0)";
  const std::string nearest = "LEAST(ROUND(LOG2(" + size + ")), 1023)";
  const std::string exponent =
      fmt::format("GREATEST({0} - (POW(2, {0}) > {1}), -1022)", nearest, size);
  return fmt::format(
      "IF({1} = 0, 0, CAST({2} + 1022 AS SIGNED) * {3} + CAST({1} / POW(2, {2}) * {3} AS SIGNED) + "
      "IF({0} + 0e0 < 0, -9223372036854775807 - 1, 0))",
      name, size, exponent, uint64_t{1} << 52);
}

class MysqlPushdown : public Pushdown {
 public:
  std::string_view engine() const override { return "mysql"; }

  std::optional<std::string> spell(const Column& column, const Spelling& how) const override {
    const std::string name = dialect().reference(column);
    const Kind kind = column.type.kind;
    switch (how.as) {
      case As::number:
        return number(name, column.type, how);
      case As::float_bits:
        return as_text(float_bits(name));
      case As::hex:
        if (kind == Kind::uuid) {
          return "REPLACE(" + as_text(name) + ", '-', '')";
        }
        return as_text("LOWER(HEX(" + (kind == Kind::binary ? name : unicode_text(column)) + "))");
      case As::date:
      case As::moment:
      case As::time:
        if (kind == Kind::date && how.as == As::moment) {
          return concat({as_text(name), "' 00:00:00'"});
        }
        return short_fraction(as_text(name), column.type.scale.value_or(0), how.digits);
      case As::text:
      case As::own_text:
        break;
    }
    return as_text(kind == Kind::bits ? "HEX(" + name + ")" : dialect().select_item(column));
  }

  std::string hash(Digest digest, const std::string& text) const override {
    return fmt::format("CAST(CONV(RIGHT({}, 15), 16, 10) AS UNSIGNED)",
                       digest == Digest::md5 ? "MD5(" + text + ")" : "SHA2(" + text + ", 256)");
  }

  std::string length(const std::string& text) const override { return "CHAR_LENGTH(" + text + ")"; }
  std::string integer_text(const std::string& integer) const override { return as_text(integer); }

  std::string trimmed(const std::string& text) const override {
    return fmt::format("REGEXP_REPLACE({}, {}, '')", text,
                       quote_text(R"(\A[\x09-\x0d\x20]+|[\x09-\x0d\x20]+\z)"));
  }

  std::string is_null(const Column& column) const override {
    // IS NULL can hold for a zero date in a column that takes no NULL.
    return dialect().reference(column) + " <=> NULL";
  }

  // Its result is NULL where it would be longer than max_allowed_packet.
  std::string concat(const std::vector<std::string>& parts) const override {
    return "CONCAT(" + join(parts, ", ") + ")";
  }

  // Given a bare column, the server trusts its primary key, which a MERGE table does not enforce.
  std::string count_distinct(const std::string& integer, bool is_dense) const override {
    return Pushdown::count_distinct(integer + " + 0", is_dense);
  }

  std::string quotient(const std::string& integer, uint64_t divisor) const override {
    return fmt::format("({} DIV {})", integer, divisor);
  }

  std::string sum(const std::string& hash) const override {
    return fmt::format("SUM(IFNULL({}, -1{:028}))", hash, 0);
  }

  std::string first_item(const std::string& /*item*/) const override { return "1"; }

 private:
  // Adding zero drops ZEROFILL's zeros, and makes a number of a BIT and a YEAR.
  std::string number(const std::string& name, const ColumnType& type, const Spelling& how) const {
    const int scale = type.scale.value_or(0);
    if (how.digits && *how.digits < scale) {
      return short_fraction(as_text(fmt::format("ROUND({}, {})", name, *how.digits)), *how.digits);
    }
    return short_fraction(as_text(name + " + 0"), how.keep_scale ? 0 : scale);
  }
};

}  // namespace

const Pushdown& pushdown() {
  static const MysqlPushdown instance;
  return instance;
}

}  // namespace lockstep::mysql
