#include "sql/conformance/type_checks.h"

#include "base/quantities.h"
#include "base/text.h"
#include "sql/conformance/hash_checks.h"
#include "sql/conformance/probe.h"
#include "value/canonicalizer.h"
#include "value/packing.h"

namespace lockstep::conformance {
namespace {

constexpr size_t kLongValue = 1000;

// Each list holds neighbours that a lossy reading or an inexact constant would take for one value.
std::vector<std::string> values_of(Kind kind) {
  switch (kind) {
    case Kind::boolean:
      return {"true", "false"};
    case Kind::integer:
      return {"9223372036854775807", "9223372036854775806", "-9223372036854775807"};
    case Kind::decimal:
      return {"12345678901234567890.012345678", "12345678901234567890.012345679", "-0.5"};
    case Kind::float32:
      return {"0.1", "0.10000001", "-16777216"};
    case Kind::float64:
      return {"0.3", "0.30000000000000004", "-1.5e100"};
    case Kind::binary:
      return {"00ff275c", "00ff275c00", "61"};
    case Kind::uuid:
      return {"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "00000000-0000-4000-8000-ffffffffffff"};
    case Kind::json:
      return {R"({"b": [1, 2.5], "a": null})", "[]"};
    case Kind::date:
      return {"2024-02-29", "1969-12-31"};
    case Kind::timestamp:
      return {"2024-03-10 02:30:00.123456", "2024-03-10 02:30:00.123457", "1969-12-31 23:59:59.5"};
    case Kind::instant:
      return {"2024-03-10 02:30:00.123456+05:30", "2024-03-09 21:00:00.123457+00:00"};
    case Kind::time:
      return {"23:59:59.999999", "00:00:00"};
    default:
      return {"it's \"a\" \\ %_? {d} :x;\r\n--", "é日本😀", "é日本😁"};
  }
}

void expect_value(const Column& column, const Value& read, std::string written) {
  if (column.type.kind == Kind::binary) {
    written = *from_hex(written);
  }
  const ColumnType text{.kind = Kind::text};
  Canonicalizer of_read(value_form(column.type, text, {}, {}));
  Canonicalizer of_written(value_form(text, column.type, {}, {}));
  if (!identical(of_read(read), of_written(Value::of_text(written)))) {
    const std::string shown = to_text(read);
    fail(fmt::format("{:.60} ({}) was read as {:.60} ({})", written,
                     count_of(written.size(), "byte"), shown, count_of(shown.size(), "byte")));
  }
}

void expect_values(const Probe& probe, const std::vector<std::string>& values) {
  if (probe.keys().size() != values.size() + 1) {
    fail(fmt::format("{} rows were written and {} read", values.size() + 1, probe.keys().size()));
  }
  auto row = probe.keys().begin();
  for (const std::string& value : values) {
    expect_value(probe.first_column(), unpack((row++)->second).at(0), value);
  }
  if (!unpack(row->second).at(0).is_null()) {
    fail("NULL was read as a value");
  }
}

void check_sample(Server& server, const TypeSample& sample) {
  std::vector<std::string> values = sample.values.empty() ? values_of(sample.kind) : sample.values;
  values.push_back(values.front());

  ScratchTable table(server, sample.type);
  std::vector<ScratchTable::NewRow> rows;
  for (const std::string& value : values) {
    rows.push_back({sample.literal.empty() ? table.text_literal(value)
                                           : replace_all(sample.literal, "{}", value)});
  }
  rows.push_back({"NULL"});
  table.fill(rows);

  table.read([&](Connection& connection, const Table& described) {
    Probe probe(connection, described, {"k"}, Guards::on);
    if (probe.first_column().type.kind != sample.kind) {
      fail("the dialect takes " + probe.first_column().type.name + " for another kind of type");
    }
    expect_values(probe, values);
    expect_spellings(connection, described, probe.first_column());
    if (sample.can_be_key) {
      probe.expect_lookups();
      probe.expect_walk(1);
    }
  });
}

std::string name_of(const TypeSample& sample) {
  std::string name = replace_all(sample.type.sql, "{name}", "scratch");
  if (contains(sample.type.create_with, "ENUM")) {
    name = "ENUM";
  }
  if (!sample.values.empty() && sample.values.front().size() > kLongValue) {
    name += " of " + count_of(sample.values.front().size(), "byte");
  }
  return name;
}

}  // namespace

void check_types(Server& server, const CheckHandler& handler) {
  for (const TypeSample& sample : server.sql().samples) {
    run_check({.group = kTypes, .name = name_of(sample)}, handler,
              [&](Check&) { check_sample(server, sample); });
  }
}

}  // namespace lockstep::conformance
