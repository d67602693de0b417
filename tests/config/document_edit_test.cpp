#include "config/document_edit.h"

#include <gmock/gmock.h>

#include "support/errors.h"

namespace lockstep {
namespace {

using ::testing::StartsWith;

std::string with(const std::string& additions, const std::string& text) {
  return append_to_section(text, parse_document(additions).children.at(0));
}

std::string with_entry(const std::string& text) { return with("m: {z: 1}", text); }

TEST(DocumentEdit, AddsToABlockAtItsIndentAndAboveWhatFollows) {
  EXPECT_EQ(with_entry("m:\n  a: 0"), "m:\n  a: 0\n  z: 1");
  EXPECT_EQ(with_entry("m: # {\n    a: 0 # one\n    # b: 0\n\n# Next.\nn: 0\n"),
            "m: # {\n    a: 0 # one\n    # b: 0\n    z: 1\n\n# Next.\nn: 0\n");
  EXPECT_EQ(with_entry("n:\n  m: {}\n'm': &all\n a: |\n  # text\n...\n"),
            "n:\n  m: {}\n'm': &all\n a: |\n  # text\n z: 1\n...\n");
  EXPECT_EQ(with_entry("\xEF\xBB\xBF---\r\nm:\r\n  a: 0\r\n---\r\n"),
            "\xEF\xBB\xBF---\r\nm:\r\n  a: 0\r\n  z: 1\r\n---\r\n");
  EXPECT_EQ(with("l: [z]", "l:\n- a\nn: 0\n"), "l:\n- a\n- z\nn: 0\n");
}

TEST(DocumentEdit, FillsOrMakesAnEmptySection) {
  EXPECT_EQ(with_entry("m:\nn: 0\n"), "m:\n  z: 1\nn: 0\n");
  EXPECT_EQ(with_entry("m: { }\nn: 0\n"), "m:\n  z: 1\nn: 0\n");
  EXPECT_EQ(with_entry("n: 0\n"), "n: 0\nm:\n  z: 1\n");
  EXPECT_EQ(with_entry(R"({"n": 0})"), R"({"n": 0, "m": {"z": 1}})");
}

TEST(DocumentEdit, KeepsJsonAndFlowStyle) {
  EXPECT_EQ(with_entry(R"({"n":{"m":{}},"m":{"a":"\"}"},"o":0})"),
            R"({"n":{"m":{}},"m":{"a":"\"}", "z": 1},"o":0})");
  EXPECT_EQ(with_entry("{\n  \"m\": {\n    \"a\": {}\n  }\n}\n"),
            "{\n  \"m\": {\n    \"a\": {},\n    \"z\": 1\n  }\n}\n");
  EXPECT_EQ(with_entry("m: {a: it's a#b, b: 'it''s }', # }\n  }\n"),
            "m: {a: it's a#b, b: 'it''s }', \"z\": 1 # }\n  }\n");
  EXPECT_EQ(with("l: ['z']", "l: [a]\n"), "l: [a, \"z\"]\n");
}

TEST(DocumentEdit, KeepsACommentBetweenEmptyBrackets) {
  const Node additions = parse_document("skip: ['b']").children[0];
  EXPECT_EQ(append_to_section("skip: [\n  # a\n]\n", additions), "skip: [ \"b\"\n  # a\n]\n");
}

TEST(DocumentEdit, RefusesAnEditThatWouldChangeAnythingElse) {
  for (const char* text : {"n: &n {a: 0}\nm: *n\n", "m: &m {a: 0}\nn: *m\n", "m: {z: 0}\n",
                           "m: a\n", "m:\n  a: |+\n    text\n\n", ""}) {
    EXPECT_THAT(test::error_of([&] { with_entry(text); }), StartsWith("INVALID_CONFIG")) << text;
  }
}

}  // namespace
}  // namespace lockstep
