#include "server/routes/mismatch_csv.h"

#include "base/text.h"
#include "value/key.h"
#include "value/packing.h"

namespace lockstep::server {
namespace {

constexpr size_t kChunk = size_t{64} << 10;

// Spreadsheets run a cell that starts with one of these, even in quotes or after spaces. An
// apostrophe gets one too, so that taking one off always gives the value back.
bool needs_apostrophe(std::string_view text) {
  return !text.empty() && (is_space(text[0]) || contains("=+-@'", text.substr(0, 1)));
}

// NULL is an empty cell, and an empty text a quoted one.
std::string cell(const std::optional<std::string>& value) {
  return value ? enclose((needs_apostrophe(*value) ? "'" : "") + *value, '"') : "";
}

}  // namespace

void write_mismatch_csv(const TableResult& table, const BodySink& write) {
  // Without the byte order mark, Excel reads UTF-8 as the system's code page.
  std::string text = "\xEF\xBB\xBFkind,status,key,column,source,target\r\n";
  table.for_each_difference([&](const Difference& difference) {
    const std::string key = difference.shown_key(source_side);
    const std::string start = fmt::format("{},{},{},", to_string(difference.kind),
                                          difference.resolved ? "resolved" : "open",
                                          cell(key_json(table.listed_columns, unpack(key))));
    if (difference.fields.empty()) {
      text += start + ",,\r\n";
    }
    for (const FieldDifference& field : difference.fields) {
      text += fmt::format("{}{},{},{}\r\n", start, cell(field.column),
                          cell(field.values[source_side]), cell(field.values[target_side]));
    }
    if (text.size() > kChunk) {
      write(std::exchange(text, {}));
    }
  });
  write(text);
}

}  // namespace lockstep::server
