#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/table.h"

// The text that the plugin test_decoding writes for one change:
//
//   table public.t: UPDATE: old-key: id[integer]:1 new-tuple: id[integer]:2 note[text]:'it''s'
namespace lockstep::postgres {

struct DecodedChange {
  // As the server quotes them, in its own encoding. Only TRUNCATE has several.
  std::vector<std::string_view> tables;
  std::string_view tuples;  // Empty for TRUNCATE.
};

// Nothing for a line that is about no table.
std::optional<DecodedChange> read_decoded_change(std::string_view line);

// Whether the text of such a column gives back the value that reading it would.
bool is_decodable_key(const Column& column);

// The packed key of each tuple, or nothing if one cannot be told. Unless `is_utf8`, only ASCII text
// can be.
std::optional<std::vector<std::string>> decoded_keys(std::string_view tuples,
                                                     const std::vector<Column>& key, bool is_utf8);

}  // namespace lockstep::postgres
