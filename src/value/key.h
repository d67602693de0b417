#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "value/value.h"

namespace lockstep::inline value {

enum class KeyIdentity { exact, trim_whitespace };

std::string_view to_string(KeyIdentity identity);

// Throws INVALID_OPTION.
KeyIdentity parse_key_identity(std::string_view name);

// An encoded key is its canonical values, written so that equal bytes mean one key and the order of
// the bytes is the order of reports: column by column, NULL first, numbers and times by value, text
// by bytes.
void append_key_part(const Value& canonical, Bytes& key);

// The key's canonical values, packed.
std::string decode_key(std::string_view key);

// What to overlook in one part of a key.
enum class Slack {
  none,
  padding,     // Trailing spaces.
  whitespace,  // White space at both ends.
  format,      // That, and a decimal's scale.
};

// The value's bytes without their slack.
std::string_view less_slack(const Value& canonical, Slack slack);

// Replaces `out` by the key less its parts' slack. Parts past the list's end take its last entry.
void relax_key(std::string_view key, std::span<const Slack> slack, Bytes& out);

// The written form: one JSON object, with the names sorted.
std::string key_json(const std::vector<std::string>& names, Row values);

// For people: id=7, or code="A 1", site=2.
std::string key_text(const std::vector<std::string>& names, Row values);

}  // namespace lockstep::inline value
