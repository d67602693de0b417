#include "engines/files/source.h"

#include <algorithm>
#include <bit>
#include "base/text.h"
#include "engines/files/file_set.h"
#include "engines/files/storage.h"
#include "engines/files/stored_file.h"
#include "value/hash.h"
#include "value/packing.h"

namespace lockstep::files {
namespace {

constexpr size_t kBitsPerKey = 64;

std::string path_of(const Location& location, const std::stop_token& stop) {
  if (location.scheme.starts_with("s3")) {
    if (!location.user.empty() || location.host.empty() || !location.port.empty()) {
      throw make_error(
          "INVALID_LOCATION",
          "write s3://BUCKET/PATH, and set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and "
          "any AWS_ENDPOINT_URL");
    }
    return std::string(trim_end("s3://" + location.host + '/' + location.path, '/'));
  }
  if (is_pipe(location.path)) {
    return copy_of_pipe(location.path, stop);
  }
  return location.path == "/" ? location.path : std::string(trim_end(location.path, '/'));
}

// A pipe has no name to go by, and an object is all that starts with a brace.
std::optional<Format> format_for_file(const Location& location, const std::string& path) {
  const std::optional<Format> named = format_named(path, true);
  const std::optional<Format> asked = format_of_scheme(location.scheme);
  if (asked == Format::csv && format_named(path, false)) {
    return named;
  }
  if (asked || named) {
    return asked ? asked : named;
  }
  return trim(read_head(path)).starts_with("{\"") ? Format::json_lines : Format::csv;
}

class FileSource : public RowSource {
 public:
  FileSource(const Location& location, SessionOptions session)
      : reading_{.options = csv::read_options(location), .session = std::move(session)},
        path_(path_of(location, reading_.session.stop)),
        contents_(find_tables(path_)) {
    if (contents_.is_one_table && contents_.tables.begin()->second.is_file) {
      reading_.format = format_for_file(location, path_);
    }
  }

  std::string identity() override { return identity_of(path_); }

  Catalog catalog(const std::string& schema) override {
    if (!schema.empty()) {
      throw make_error("UNKNOWN_SCHEMA", "files have no schema; leave it out");
    }
    Catalog catalog{.is_one_file = contents_.is_one_table};
    for (const std::string& name : contents_.passed_over) {
      catalog.notices.push_back(
          {"FILE_SKIPPED",
           fmt::format("'{}' is not named as a table's file, so it is not read", name)});
    }
    for (const auto& [name, whereabouts] : contents_.tables) {
      catalog.tables.push_back({.name = {"", name}, .estimated_rows = estimate_rows(whereabouts)});
    }
    return catalog;
  }

  Table open(Relation relation) override {
    if (!trim(relation.query).empty() || !relation.filter.empty()) {
      throw no_sql_error();
    }
    const auto found = contents_.tables.find(relation.name.name);
    if (found == contents_.tables.end()) {
      throw make_error("DATA_CHANGED", "the files of '{}' are gone; run again", relation.name.name);
    }
    Table table = files_.emplace(found->second, reading_).table();
    if (!relation.expressions_for(table).empty()) {
      throw no_sql_error();
    }
    table.relation = std::move(relation);
    return table;
  }

  void read(const Select& select, const RowHandler& handler) override {
    files_->read(select, {.handler = handler});
  }

  // A key's own values are enough to tell, and so spare the others from being decoded.
  void look_up(const Select& select, const std::vector<const Column*>& key,
               std::span<const std::string> raw_keys, const RowHandler& handler) override {
    if (select.table->is_untyped || raw_keys.empty() ||
        std::ranges::mismatch(key, select.columns).in1 != key.end()) {
      RowSource::look_up(select, key, raw_keys, handler);
      return;
    }
    // Hashes are quicker to look for, and a row too many does no harm.
    std::vector<uint64_t> sought;
    std::vector<bool> may_be_sought(std::bit_ceil(kBitsPerKey * raw_keys.size()));
    for (const std::string& raw_key : raw_keys) {
      may_be_sought[sought.emplace_back(hash64(raw_key)) & (may_be_sought.size() - 1)] = true;
    }
    std::ranges::sort(sought);
    Bytes packed;
    const auto is_sought = [&](Row row) {
      packed.clear();
      for (const Value& value : row.first(key.size())) {
        pack(value, packed);
      }
      const uint64_t hash = hash64(packed.view());
      return may_be_sought[hash & (may_be_sought.size() - 1)] &&
             std::ranges::binary_search(sought, hash);
    };
    files_->read(select, {.handler = handler,
                          .is_sought = is_sought,
                          .key_size = key.size(),
                          .rows_per_sought = select.table->estimated_rows / raw_keys.size()});
  }

  void end_snapshot() override { files_->refuse_changes(); }

  void set_stop(std::stop_token stop) override { reading_.session.stop = std::move(stop); }

 private:
  // JSON Lines would have to be read whole.
  uint64_t estimate_rows(const Whereabouts& whereabouts) const {
    try {
      const std::vector<Entry> files = list_files(whereabouts);
      return (reading_.format ? reading_.format : format_named(files[0].path, true)) ==
                     Format::json_lines
                 ? 0
                 : open_file(files[0], reading_).second->estimated_rows * files.size();
    } catch (const Error&) {
      return 0;  // Its own comparison will say why, and the other tables go on.
    }
  }

  Reading reading_;
  std::string path_;
  Contents contents_;
  std::optional<FileSet> files_;
};

}  // namespace

bool is_files_path(const std::string& path) {
  return format_named(path, true) || is_pipe(path) || is_glob(path) ||
         find_entry(path).value_or(Entry()).is_folder;
}

std::unique_ptr<RowSource> open_files(const Location& location, const SessionOptions& options) {
  return std::make_unique<FileSource>(location, options);
}

}  // namespace lockstep::files
