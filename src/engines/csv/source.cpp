#include "engines/csv/source.h"

#include <algorithm>

#include "base/cancellation.h"
#include "base/quantities.h"
#include "base/text.h"
#include "engines/csv/cell_reader.h"
#include "engines/csv/files.h"
#include "engines/csv/reader.h"

namespace lockstep::csv {
namespace {

struct Part {
  std::string path;
  std::string version;
  Layout layout;
};

template <typename Action>
auto naming(const std::string& path, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw error.code() == kCancelled ? error : error.within(path);
  }
}

void add_notices(const Part& part, const Options& options, Table& table) {
  const Layout& layout = part.layout;
  if (layout.title_lines > 0) {
    table.notices.push_back(
        {"TITLE_SKIPPED",
         fmt::format("line {} of {} is taken for the header, and {} of text above it for a title; "
                     "--header-line names another",
                     layout.header_line, part.path, count_of(layout.title_lines, "line"))});
  }
  for (size_t i = 0; i < layout.names.size(); ++i) {
    for (const std::vector<std::string>& row : layout.first_rows) {
      if (const std::string_view option = i < row.size() ? option_for(row[i], options) : "";
          !option.empty()) {
        table.notices.push_back(
            {kLocalSpelling, fmt::format("'{}' is compared as it is written; if the other file "
                                         "writes its values another way, set {}",
                                         layout.names[i], option)});
        break;
      }
    }
  }
}

class CsvSource : public RowSource {
 public:
  CsvSource(const Location& location, SessionOptions session)
      : path_(location.path),
        options_(read_options(location)),
        session_(std::move(session)),
        contents_(find_tables(path_)) {}

  std::string identity() override { return file_identity(path_); }

  Catalog catalog(const std::string& schema) override {
    if (!schema.empty()) {
      throw make_error("UNKNOWN_SCHEMA", "CSV files have no schema; leave it out");
    }
    Catalog catalog{.is_one_file = contents_.is_one_table};
    for (const std::string& name : contents_.passed_over) {
      catalog.notices.push_back(
          {"FILE_SKIPPED", fmt::format("'{}' is not named as CSV is, so it is not read", name)});
    }
    for (const auto& [name, files] : contents_.files) {
      catalog.tables.push_back({.name = {"", name}, .estimated_rows = estimate_rows(files)});
    }
    return catalog;
  }

  Table open(Relation relation) override {
    if (!trim(relation.query).empty() || !relation.filter.empty()) {
      throw no_sql_error();
    }
    Table table{.relation = relation, .has_snapshot = false, .is_untyped = true};
    parts_.clear();
    for (const std::string& path : contents_.files.at(relation.name.name)) {
      parts_.push_back(naming(path, [&] { return open_part(path); }));
      table.estimated_rows += parts_.back().layout.estimated_rows;
    }
    for (const std::string& name : parts_.front().layout.names) {
      table.columns.push_back({.name = name,
                               .type = {.kind = Kind::unknown, .name = "text", .dynamic = true},
                               .nullable = false,
                               .wire_type = static_cast<uint32_t>(table.columns.size())});
    }
    add_notices(parts_.front(), options_, table);
    return table;
  }

  void read(const Select& select, const RowHandler& handler) override {
    uint64_t rows_wanted = select.limit.value_or(UINT64_MAX);
    const RowHandler until_stopped = [&](Row row) {
      throw_if_cancelled(session_.stop);
      handler(row);
    };
    for (const Part& part : parts_) {
      session_.log("-- reading " + part.path);
      try {
        naming(part.path, [&] {
          read_rows(part.path, part.layout, options_, select, rows_wanted, until_stopped);
        });
      } catch (const Error&) {
        // A file that is still being written may end in half a row.
        refuse_changed_files();
        throw;
      }
    }
  }

  void end_snapshot() override { refuse_changed_files(); }
  void set_stop(std::stop_token stop) override { session_.stop = std::move(stop); }

 private:
  Part open_part(const std::string& path) const {
    if (path != path_) {
      check_is_part(path);
    }
    Part part{path, file_version(path), find_layout(path, options_)};
    if (!parts_.empty()) {
      if (!std::ranges::equal(part.layout.names, parts_[0].layout.names, equal_ignoring_case)) {
        throw make_error("INVALID_CSV", "its header is not that of {}, though both are one table",
                         parts_[0].path);
      }
      part.layout.first_rows.clear();
    }
    return part;
  }

  uint64_t estimate_rows(const std::vector<std::string>& files) const {
    try {
      file_version(files.front());
      return find_layout(files.front(), options_).estimated_rows * files.size();
    } catch (const Error&) {
      return 0;  // Its own comparison will say why, and the other tables go on.
    }
  }

  void refuse_changed_files() const {
    for (const Part& part : parts_) {
      if (naming(part.path, [&] { return file_version(part.path); }) != part.version) {
        throw make_error("DATA_CHANGED", "{} changed while it was read; run again once it is whole",
                         part.path);
      }
    }
  }

  std::string path_;
  Options options_;
  SessionOptions session_;
  Contents contents_;
  std::vector<Part> parts_;
};

}  // namespace

std::unique_ptr<RowSource> open_files(const Location& location, const SessionOptions& options) {
  return std::make_unique<CsvSource>(location, options);
}

}  // namespace lockstep::csv
