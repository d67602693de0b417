#include "server/routes/mismatch_csv.h"

#include "report/markup.h"
#include "value/key.h"
#include "value/packing.h"

namespace lockstep::server {
namespace {

constexpr size_t kChunk = size_t{64} << 10;

}  // namespace

void write_mismatch_csv(const TableResult& table, const BodySink& write) {
  // Without the byte order mark, Excel reads UTF-8 as the system's code page.
  std::string text = "\xEF\xBB\xBFkind,status,key,column,source,target\r\n";
  table.for_each_difference([&](const Difference& difference) {
    const std::string key = difference.shown_key(source_side);
    const std::string start = fmt::format("{},{},{},", to_string(difference.kind),
                                          difference.resolved ? "resolved" : "open",
                                          csv_cell(key_json(table.listed_columns, unpack(key))));
    if (difference.fields.empty()) {
      text += start + ",,\r\n";
    }
    for (const FieldDifference& field : difference.fields) {
      text += fmt::format("{}{},{},{}\r\n", start, csv_cell(field.column),
                          csv_cell(field.values[source_side]), csv_cell(field.values[target_side]));
    }
    if (text.size() > kChunk) {
      write(std::exchange(text, {}));
    }
  });
  write(text);
}

}  // namespace lockstep::server
