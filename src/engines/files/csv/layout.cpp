#include "engines/files/csv/layout.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "engines/files/csv/tokenizer.h"
#include "value/decimal.h"
#include "value/temporal.h"

namespace lockstep::csv {
namespace {

constexpr std::string_view kDelimiters = ",;\t|";
constexpr size_t kSampledRecords = 200;
constexpr size_t kSampledCellBytes = 1000;

struct Record {
  uint64_t line = 0;
  std::vector<std::string> cells;
  bool malformed = false;
  size_t filled = 0;  // How many cells hold text.
  size_t reach = 0;   // How many cells there are up to the last of those.
};

// The first records with text in them, cut at one delimiter.
struct Sample {
  char delimiter = ',';
  std::vector<Record> records;
  uint64_t estimated_records = 0;
  std::optional<Error> error;  // What ended it early.

  size_t width = 0;     // The commonest number of cells,
  size_t agreeing = 0;  // how many records have it,
  size_t reach = 0;     // and how far their text goes.
};

Record copy_record(const Tokenizer& tokenizer) {
  Record record{.line = tokenizer.line(), .malformed = tokenizer.is_malformed()};
  for (const Cell& cell : tokenizer.cells()) {
    record.cells.emplace_back(trim(cell.text).substr(0, kSampledCellBytes));
    if (!record.cells.back().empty()) {
      ++record.filled;
      record.reach = record.cells.size();
    }
  }
  return record;
}

void measure(Sample& sample) {
  std::map<size_t, size_t> records_by_width;
  for (const Record& record : sample.records) {
    records_by_width[record.cells.size()] += record.malformed ? 0 : 1;
  }
  for (const auto& [width, records] : records_by_width) {
    if (records >= sample.agreeing) {
      sample.width = width;
      sample.agreeing = records;
    }
  }
  for (const Record& record : sample.records) {
    sample.reach = std::max(sample.reach, record.cells.size() == sample.width ? record.reach : 0);
  }
}

Sample take_sample(const files::Entry& file, const Options& options, char delimiter) {
  Sample sample{.delimiter = delimiter};
  Tokenizer tokenizer(file.path, options, delimiter);
  try {
    while (sample.records.size() < kSampledRecords && tokenizer.next()) {
      Record record = copy_record(tokenizer);
      if (record.filled > 0 && record.line >= options.header_line.value_or(0) &&
          record.line > options.skipped_lines) {
        sample.records.push_back(std::move(record));
      }
    }
  } catch (const Error& error) {
    sample.error = error;
  }
  sample.estimated_records = tokenizer.estimate_records(file.size);
  measure(sample);
  return sample;
}

// An export of one column, whose values may hold any delimiter but the comma without quotes. Its
// name in lower case, right above the first row, tells it from a title.
bool is_one_named_column(const Sample& by_comma) {
  const std::vector<Record>& records = by_comma.records;
  return by_comma.width == 1 && by_comma.agreeing == records.size() && records.size() > 1 &&
         records[1].line == records[0].line + 1 &&
         std::ranges::all_of(records[0].cells[0], [](char c) {
           return (c >= 'a' && c <= 'z') || is_digit(c) || c == '_';
         });
}

// Excel reads it from a first line such as sep=;
std::optional<char> named_delimiter(const std::string& path, const Options& options) {
  constexpr std::string_view kStart = "sep=";
  std::string head(16, '\0');
  head.resize(files::Input(path, options.encoding).read(head));
  std::string line = replace_all(head.substr(0, head.find_first_of("\r\n")), "\"", "");
  line.erase(0, line.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  return line.size() == kStart.size() + 1 && to_lower(line).starts_with(kStart) &&
                 (line.back() & 0x80) == 0
             ? std::optional(line.back())
             : std::nullopt;
}

// The delimiter is the one that cuts the most records into equally many cells.
Sample best_sample(const files::Entry& file, const Options& options) {
  const auto merit = [](const Sample& sample) {
    return sample.width > 1 ? std::pair(sample.agreeing, sample.width) : std::pair(0UL, 0UL);
  };
  Sample best = take_sample(file, options, options.delimiter.value_or(kDelimiters.front()));
  const bool is_settled = options.delimiter || is_one_named_column(best);
  for (const char delimiter : is_settled ? "" : kDelimiters.substr(1)) {
    if (Sample sample = take_sample(file, options, delimiter); merit(sample) > merit(best)) {
      best = std::move(sample);
    }
  }
  if (best.error) {
    throw Error(*best.error);
  }
  return best;
}

// A spreadsheet pads a title with empty cells, and a data frame leaves its first column unnamed.
bool is_title(const Record& record, const Sample& sample) {
  return sample.width > 1 &&
         (record.malformed || record.cells.size() < sample.reach || record.reach > sample.width ||
          (record.filled * 2 <= sample.reach && record.reach < sample.reach));
}

bool looks_like_data(const Record& record) {
  return std::ranges::any_of(record.cells, [](const std::string& cell) {
    return Decimal::parse(cell).has_value() || read_moment(cell).has_value();
  });
}

const Record& find_header(const Sample& sample, const Options& options) {
  if (sample.records.empty()) {
    throw make_error("INVALID_CSV", "it has no header{}; export the file again",
                     options.header_line ? " on that line" : ", nor any other text");
  }
  const Record& first = sample.records.front();
  if (options.header_line) {
    return first;
  }
  if (!is_title(first, sample)) {
    if (looks_like_data(first)) {
      throw make_error("INVALID_CSV",
                       "line {0} holds a number or a date, so it may be a row; name the columns "
                       "with --header, or say that it is the header with --header-line {0}",
                       first.line);
    }
    return first;
  }
  const auto header = std::ranges::find_if(
      sample.records, [&](const Record& record) { return !is_title(record, sample); });
  // Taking a row for the header would leave it and all above it uncompared.
  if (header == sample.records.end() || looks_like_data(*header)) {
    throw make_error("INVALID_CSV",
                     "line {} does not fit the rows below it as their header; name the header's "
                     "line with --header-line, or the delimiter with --delimiter",
                     first.line);
  }
  return *header;
}

std::string clean_name(const std::string& cell) {
  if (cell.find('\0') != std::string::npos) {
    throw make_error("INVALID_ENCODING",
                     "its header holds zero bytes; for UTF-16 set --encoding utf-16le");
  }
  std::string name(trim(replace_all(cell, "\u00A0", " ")));
  // A space before the quote hid it from the tokenizer.
  const bool quoted = name.size() > 1 && name.starts_with('"') && name.ends_with('"');
  return quoted ? name.substr(1, name.size() - 2) : name;
}

std::vector<std::string> column_names(const std::vector<std::string>& cells, size_t count) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (size_t i = 0; i < count; ++i) {
    const std::string name = i < cells.size() ? clean_name(cells[i]) : "";
    names.push_back(name.empty() ? fmt::format("column_{}", i + 1) : name);
    if (!seen.insert(names.back()).second) {
      throw make_error("DUPLICATE_COLUMN", "the header has '{}' twice; rename one", name);
    }
  }
  return names;
}

}  // namespace

Layout find_layout(const files::Entry& file, Options options) {
  if (const std::optional<char> named = named_delimiter(file.path, options)) {
    options.delimiter = options.delimiter.value_or(*named);
    options.skipped_lines = 1;
  }
  const Sample sample = best_sample(file, options);
  Layout layout{.delimiter = sample.delimiter,
                .header_line = options.skipped_lines,
                .estimated_rows = sample.estimated_records};
  if (options.header.empty()) {
    const Record& header = find_header(sample, options);
    layout.header_line = header.line;
    layout.title_lines = &header - sample.records.data();
    layout.names = column_names(
        header.cells, std::max(header.reach, std::min(header.cells.size(), sample.reach)));
  } else {
    layout.names = column_names(options.header, options.header.size());
  }
  for (const Record& record : sample.records) {
    if (record.line > layout.header_line) {
      layout.first_rows.push_back(record.cells);
    }
  }
  return layout;
}

}  // namespace lockstep::csv
