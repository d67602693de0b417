#include "sql/conformance/hash_checks.h"

#include <bit>

#include "base/text.h"
#include "sql/pushdown.h"
#include "value/canonicalizer.h"

namespace lockstep::conformance {
namespace {

using As = Spelling::As;

std::optional<As> form_of(Kind kind) {
  if (is_number(kind)) {
    return is_float(kind) ? As::float_bits : As::number;
  }
  switch (kind) {
    case Kind::text:
    case Kind::uuid:
      return As::text;
    case Kind::binary:
      return As::hex;
    case Kind::date:
      return As::date;
    case Kind::timestamp:
    case Kind::instant:
      return As::moment;
    case Kind::time:
      return As::time;
    default:
      return std::nullopt;
  }
}

std::string expected_text(const ColumnType& type, As as, const Value& read) {
  if (as == As::float_bits) {
    return std::to_string(std::bit_cast<int64_t>(read.real));
  }
  // A set is hashed as the engine's text, in which equal texts are equal sets.
  ColumnType plain = type;
  plain.syntax = Syntax::none;
  Canonicalizer canonicalize(value_form(plain, plain, {}, {}));
  Value value = canonicalize(read);
  value.tag = value.tag == Tag::instant ? Tag::timestamp : value.tag;
  return as == As::hex ? to_hex(value.bytes) : to_text(value);
}

}  // namespace

// One function that the server lacks does no harm, as long as it has another.
void check_hashes(Server& server, const CheckHandler& handler) {
  const Pushdown* const pushdown = server.reader().pushdown();
  std::vector<Check> checks;
  bool has_one = false;
  for (const Digest digest : pushdown == nullptr ? std::vector<Digest>() : pushdown->digests()) {
    server.reader().open({.query = pushdown->one_row()});
    const auto fault = check_hash_vectors(server.reader(), digest);
    server.reader().end_snapshot();
    has_one = has_one || !fault;
    checks.push_back({kHashes, std::string(to_string(digest)),
                      fault ? Outcome::failed : Outcome::passed, fault.value_or("")});
  }
  for (const Check& check : checks) {
    if (check.outcome == Outcome::passed || !has_one) {
      handler(check);
    }
  }
}

void expect_spellings(Connection& connection, const Table& table, const Column& column) {
  const std::optional<As> as = form_of(column.type.kind);
  if (connection.pushdown() == nullptr || !as) {
    return;
  }
  const auto sql = connection.pushdown()->spell(column, {.as = *as});
  if (!sql) {
    return;
  }
  const Column spelled{.type = {.kind = Kind::text}, .expression = *sql};
  std::optional<std::string> fault;
  connection.read({.table = &table, .columns = {&column, &spelled}}, [&](Row row) {
    if (!row[0].is_null() && to_text(row[1]) != expected_text(column.type, *as, row[0])) {
      fault = fmt::format("{:.60} would be hashed as {:.60}", to_text(row[0]), to_text(row[1]));
    }
  });
  if (fault) {
    fail(*fault);
  }
}

}  // namespace lockstep::conformance
