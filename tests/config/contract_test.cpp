#include "config/contract.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "config/schedule.h"
#include "config/variables.h"
#include "support/errors.h"
#include "value/temporal.h"

namespace lockstep {
namespace {

using test::error_of;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* kEverything = R"(format: 1
store: runs.db
connections:
  erp: ${ERP_URL}
  lake: postgresql://reader@lake.example.com/lake
exclude_tables:
  - tmp_*
fail_on:
  - TABLE_NOT_MAPPED
mappings:
  materials:
    source: {connection: erp, schema: sap, table: MATERIALS, where: plant <> 0, timezone: Europe/Berlin}
    target: {connection: lake, query: "SELECT 1 # one"}
    key: [code, "on"]
    key_identity_profile: exact-v1-trim-ws
    columns: [price]
    trim_strings: true
    empty_is_null: true
    zero_date_is_null: true
    numeric_scale: 0
    timestamp_precision: 3
    round_timestamps: true
    strategy: stream
    page_size: 10
    max_rows_per_second: 20
    recheck: 2
    recheck_delay: 1500ms
    watermark: changed_at
    watermark_overlap: 5m
    schedule: "*/5 * * * *"
    store_values: true
    fail_on: [NO_KEY, RETRIED]
    fields:
      loaded_at: {exclude: true}
      price: {target: unit_price, sensitive: true, tolerance: "0.10", trim_strings: false, numeric_scale: 2}
)";

constexpr const char* kStart = R"(connections: {a: a.db}
mappings:
  t:
    source: {connection: a}
    target: {connection: a, table: u}
)";

std::string refusal(const std::string& text) {
  return error_of([&] { read_contract(parse_document(text)); });
}

std::string rewritten(const std::string& text) {
  return to_yaml(contract_node(read_contract(parse_document(text))));
}

TEST(Contract, KeepsEverySettingThroughYamlAndJson) {
  EXPECT_EQ(rewritten(kEverything), kEverything);
  EXPECT_EQ(rewritten(to_json(contract_node(read_contract(parse_document(kEverything))))),
            kEverything);
}

TEST(Contract, ReadsAFileAsEditorsSaveIt) {
  EXPECT_EQ(
      rewritten("\xEF\xBB\xBF---\r\n" + replace_all(kEverything, "\n", "\r\n") + "\r\n---\r\n"),
      kEverything);
  EXPECT_THAT(refusal("mappings:\n\tt: 1\n"), HasSubstr("spaces, not tabs"));
  EXPECT_THAT(refusal("connections:\n  caf\xE9: a.db\n"),
              HasSubstr("line 2: the text is not UTF-8"));
}

TEST(Contract, RefusesWhatFollowsTheDocument) {
  EXPECT_THAT(refusal("{\"mappings\": {}},\n"), HasSubstr("line 1: a comma stands outside"));
  EXPECT_THAT(refusal(","), HasSubstr("a comma stands outside"));
  EXPECT_THAT(refusal("mappings: {}\n---\n---\nmappings: {}\n"),
              HasSubstr("line 4: a second document begins"));
}

TEST(Contract, FillsInTablesAndMergesShared) {
  const Contract contract =
      read_contract(parse_document("connections: {a: a.db}\nmappings:\n  t: &t {source: "
                                   "{connection: a}, target: {connection: a}, recheck: 1}\n"
                                   "  u: {<<: *t, recheck: 2, where: x}\n"));
  EXPECT_THAT(contract.mappings.at(1).tables, testing::ElementsAre("u", "u"));
  EXPECT_EQ(contract.mappings[1].options.rechecks, 2);
  EXPECT_EQ(contract.mappings[1].options.relations[target_side].filter, "x");
}

TEST(Contract, ErrorsHaveTheLineAndTheRemedy) {
  const auto with = [](const std::string& line) { return refusal(kStart + ("    " + line)); };
  EXPECT_EQ(with("trim_string: true"),
            "INVALID_CONFIG: line 6: unknown key 'trim_string'; did you mean 'trim_strings'?");
  EXPECT_THAT(with("source: {}"), HasSubstr("line 6: 'source' is given twice"));
  EXPECT_THAT(with("trim_strings: maybe"), HasSubstr("line 6: trim_strings: 'maybe' is neither"));
  EXPECT_THAT(with("page_size: 0"), HasSubstr("line 6: page_size"));
  EXPECT_THAT(with("fail_on: [NO_KEYS]"),
              AllOf(HasSubstr("line 6: fail_on"), HasSubstr("did you mean 'NO_KEY'?")));
  EXPECT_THAT(with("where:"), HasSubstr("line 6: 'where' needs one value"));
  EXPECT_THAT(with("fields: [a]"), HasSubstr("'fields' must hold pairs"));
  EXPECT_THAT(with("schedule: often"), HasSubstr("not a cron expression"));
  EXPECT_THAT(refusal(replace_all(kStart, "{connection: a}", "{connection: aa}")),
              StartsWith("UNKNOWN_CONNECTION"));
  EXPECT_THAT(refusal("format: 2\nlater: true"), StartsWith("FORMAT_TOO_NEW"));
}

TEST(Contract, TheGateKeepsKeysExact) {
  const auto with = [](const std::string& field) {
    return refusal(kStart + ("    key: id\n    fields: {" + field + '}'));
  };
  EXPECT_THAT(with("id: {exclude: true}"), StartsWith("KEY_EXCLUDED_FROM_HASH"));
  EXPECT_THAT(with("id: {sensitive: true}"), StartsWith("SENSITIVE_KEY"));
  EXPECT_THAT(refusal(kStart + std::string("    watermark: v\n    fields: {v: {sensitive: true}}")),
              StartsWith("WATERMARK_INVALID"));
  EXPECT_EQ(with("id: {case_sensitive: false}"), "no error");
  for (const std::string value : {"true", "null", "'false'", "0", "[]"}) {
    EXPECT_THAT(with("v: {case_sensitive: " + value + '}'), StartsWith("KEY_IDENTITY_IS_STRICT"))
        << value;
  }
}

TEST(Contract, HugeAndEndlessDocumentsAreRefused) {
  std::string laughs = "a0: &a0 [" + std::string(100, 'x') + "]\n";
  for (int i = 1; i < 25; ++i) {
    laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", i, i - 1);
  }
  for (const std::string& text : {laughs, std::string("&a [*a]"), std::string(100'000, '[')}) {
    EXPECT_THAT(refusal(text), StartsWith("LIMIT_EXCEEDED"));
  }
}

TEST(Contract, ManyMappingsMayShareOneAnchor) {
  std::string text =
      "connections: {a: a.db}\nmappings:\n  t0: &shared {source: &side {connection: a}, target: "
      "*side, recheck: &two 2, fields: {id: &hidden {exclude: true}";
  for (int column = 0; column < 10; ++column) {
    text += fmt::format(", c{}: *hidden", column);
  }
  text += "}}\n";
  for (int table = 1; table < 5000; ++table) {
    text += fmt::format("  t{}: {{<<: *shared, page_size: *two}}\n", table);
  }
  const Mapping last = read_contract(parse_document(text)).mappings.at(4999);
  EXPECT_EQ(last.options.page_size, 2);
  EXPECT_TRUE(last.options.fields.at("c9").exclude);
}

// The reader lists its keys when it meets one that is near none.
TEST(Contract, TheJsonSchemaHasTheKeysOfTheReader) {
  const auto schema = nlohmann::json::parse(contract_schema());
  const auto expect_keys = [](const nlohmann::json& object, const std::string& text) {
    std::vector<std::string> declared;
    for (const auto& member : object["properties"].items()) {
      declared.push_back(member.key());
    }
    const std::string message = refusal(text);
    EXPECT_THAT(split(replace_all(message.substr(message.find("here are ") + 9), " ", ""), ','),
                testing::UnorderedElementsAreArray(declared));
  };
  expect_keys(schema, "zzzzzz: 1");
  expect_keys(schema["definitions"]["mapping"], "mappings: {t: {zzzzzz: 1}}");
  expect_keys(schema["definitions"]["side"], "mappings: {t: {source: {zzzzzz: 1}}}");
  expect_keys(schema["definitions"]["field"], "mappings: {t: {fields: {f: {zzzzzz: 1}}}}");
}

TEST(Variables, APasswordNeedsNoEscapingAndNeverReachesTheFile) {
  setenv("CONTRACT_TEST", "p@ss/w?rd%", 1);
  const std::string written = location_for_file("mysql://u:secret@h/db", "/", "CONTRACT_TEST");
  EXPECT_EQ(written, "mysql://u:${CONTRACT_TEST}@h/db");
  EXPECT_EQ(location_for_file("mysql://u:secret@h/${DB}", "/", "P"), "mysql://u:${P}@h/${DB}");
  EXPECT_EQ(location_for_file("mysql://u:${MINE}@h/${DB}", "/", "P"), "mysql://u:${MINE}@h/${DB}");
  EXPECT_EQ(resolve_location(written, "/"), "mysql://u:p%40ss%2Fw%3Frd%25@h/db");
  EXPECT_EQ(resolve_location("odbc:PWD=${CONTRACT_TEST}", "/"), "odbc:PWD=p@ss/w?rd%");
  EXPECT_EQ(location_for_file("postgresql://h/db?password=x&sslpassword=y", "/", "P"),
            "postgresql://h/db?password=${P}&sslpassword=${P_2}");
  EXPECT_THAT(error_of([] { resolve_location("${CONTRACT_UNSET}", "/"); }),
              AllOf(StartsWith("UNSET_VARIABLE"), HasSubstr("CONTRACT_UNSET")));
}

TEST(Variables, RelativePathsStartAtTheFile) {
  EXPECT_EQ(resolve_location("a.db", "/x/y"), "/x/y/a.db");
  EXPECT_EQ(resolve_location("sqlite:///a.db", "/x"), "sqlite:////x/a.db");
  EXPECT_EQ(resolve_location("sqlite:////a.db", "/x"), "sqlite:////a.db");
}

TEST(Schedule, FindsTheNextDueMinute) {
  const auto next = [](const char* cron) {
    return to_text(
        {.tag = Tag::timestamp,
         .integer = Schedule(cron).next_after(read_moment("2025-01-31 10:15")->integer)});
  };
  EXPECT_EQ(next("*/15 * * * *"), "2025-01-31 10:30:00");
  EXPECT_EQ(next("@daily"), "2025-02-01 00:00:00");
  EXPECT_EQ(next("0 9 * * MON-thu"), "2025-02-03 09:00:00");
  EXPECT_EQ(next("0 0 15 * 7"), "2025-02-02 00:00:00");
  EXPECT_EQ(next("5,50 3 29 feb *"), "2028-02-29 03:05:00");
  for (const char* cron :
       {"* * * *", "60 * * * *", "0 0 30 2 *", "*/0 * * * *", "5-1 * * * *", ", * * * *"}) {
    EXPECT_THAT(error_of([&] { return Schedule(cron); }), StartsWith("INVALID_OPTION")) << cron;
  }
}

}  // namespace
}  // namespace lockstep
