#include "engines/files/file_set.h"

#include <algorithm>
#include "base/cancellation.h"
#include "base/quantities.h"
#include "base/text.h"
#include "engines/files/columnar_file.h"
#include "engines/files/csv/reader.h"
#include "engines/files/json_lines.h"
#include "engines/files/storage.h"
#include "engines/files/stored_file.h"
#include "value/common_type.h"

namespace lockstep::files {
namespace {

template <typename Action>
auto naming(const std::string& path, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw error.code() == kCancelled ? error : error.within(path);
  }
}

// A file that is named as Parquet is taken at its word, which spares a request for each on S3.
Format format_of(const Entry& file, const Reading& reading) {
  const std::optional<Format> named = format_named(file.path, true);
  if (named == Format::parquet && file.path.starts_with("s3://")) {
    return *named;
  }
  const std::optional<Format> shown = format_shown(read_head(file.path));
  if (!shown && !named && !reading.format) {
    throw make_error("INVALID_LOCATION",
                     "it lies among a table's files, but does not end in .csv, .tsv, .parquet, "
                     ".arrow or .jsonl; rename it, unpack it or move it away");
  }
  return shown ? *shown : (reading.format ? *reading.format : *named);
}

bool have_one_header(const std::vector<Column>& left, const std::vector<Column>& right) {
  return std::ranges::equal(left, right, equal_ignoring_case, &Column::name, &Column::name);
}

}  // namespace

std::pair<Format, std::unique_ptr<TableFile>> open_file(const Entry& file, const Reading& reading) {
  const Format format = format_of(file, reading);
  if (format == Format::csv) {
    return {format, csv::open_csv(file, reading.options)};
  }
  return {format, format == Format::json_lines
                      ? open_json_lines(file, reading.options.encoding, reading.session.stop)
                      : open_columnar(file, format)};
}

FileSet::FileSet(Whereabouts whereabouts, const Reading& reading)
    : whereabouts_(std::move(whereabouts)),
      reading_(reading),
      entries_(list_files(whereabouts_)),
      table_{.has_snapshot = false} {
  for (const Entry& entry : entries_) {
    throw_if_cancelled(reading.session.stop);
    naming(entry.path, [&] { add(entry); });
  }
  for (size_t i = 0; i < entries_.size(); ++i) {
    add_partitions(entries_[i].path, members_[i]);
  }
  note_missing_columns();
}

void FileSet::add(const Entry& entry) {
  auto [format, file] = open_file(entry, reading_);
  const bool is_csv = format == Format::csv;
  if (members_.empty()) {
    table_.is_untyped = is_csv;
    table_.notices = file->notices;
  } else if (is_csv != table_.is_untyped) {
    throw make_error("INVALID_LOCATION", "of it and {}, only one is CSV; move one away",
                     entries_[0].path);
  } else if (is_csv && !have_one_header(file->columns, members_[0].file->columns)) {
    throw make_error("INVALID_CSV", "its header is not that of {}, though both are one table",
                     entries_[0].path);
  }
  Member member;
  for (size_t i = 0; i < file->columns.size(); ++i) {
    const size_t place = is_csv && !members_.empty() ? i : add_column(file->columns[i], entry.path);
    if (!member.places.emplace(place, i).second) {
      throw make_error("DUPLICATE_COLUMN", "it has two columns named '{}'", file->columns[i].name);
    }
  }
  table_.estimated_rows += file->estimated_rows;
  member.file = std::move(file);
  members_.push_back(std::move(member));
}

size_t FileSet::add_column(const Column& column, const std::string& path) {
  const auto [found, is_new] = places_.try_emplace(column.name, table_.columns.size());
  const size_t place = found->second;
  if (is_new) {
    table_.columns.emplace_back(column).wire_type = static_cast<uint32_t>(place);
    origins_.push_back(column.type.name + " in " + path);
    return place;
  }
  ColumnType& type = table_.columns[place].type;
  const std::optional<ColumnType> common = common_type(type, column.type);
  if (!common) {
    throw make_error("COLUMNS_DIFFER",
                     "'{}' is {} here and {}; compare the files of each type apart", column.name,
                     column.type.name, origins_[place]);
  }
  origins_[place] = type.name == "null" ? column.type.name + " in " + path : origins_[place];
  type = *common;
  return place;
}

// As for Spark and DuckDB, a folder's value comes before that of a file's own column. That is not
// so for CSV, or for a folder that the location names.
void FileSet::add_partitions(const std::string& path, Member& member) {
  const std::string root = whereabouts_.is_file ? path : whereabouts_.root;
  for (Partition& partition : partitions_of(path, root)) {
    const auto [found, is_new] = places_.try_emplace(partition.name, table_.columns.size());
    if (is_new) {
      const Need need = table_.is_untyped ? Need::if_faced : Need::always;
      table_.columns.push_back(
          {.name = partition.name,
           .type = {.kind = Kind::unknown, .name = kPartitionType, .dynamic = true},
           .need = partition.is_above_root ? Need::if_faced_by_data : need,
           .wire_type = static_cast<uint32_t>(found->second)});
    }
    if (!table_.is_untyped && !partition.is_above_root && member.places.erase(found->second) > 0) {
      table_.columns[found->second].type = {
          .kind = Kind::unknown, .name = kPartitionType, .dynamic = true};
    }
    member.partitions.try_emplace(found->second, std::move(partition.value));
  }
}

void FileSet::note_missing_columns() {
  for (const Column& column : table_.columns) {
    const auto lacks = [&](const Member& member) {
      return !member.places.contains(column.wire_type) &&
             !member.partitions.contains(column.wire_type) && member.file->estimated_rows > 0;
    };
    if (const auto first = std::ranges::find_if(members_, lacks);
        first != members_.end() && column.need == Need::always) {
      table_.notices.push_back(
          {"COLUMN_NOT_IN_ALL_FILES",
           fmt::format("'{}' is NULL in {} without it, such as {}", column.name,
                       count_of(std::ranges::count_if(members_, lacks), "file"),
                       entries_[first - members_.begin()].path)});
    }
  }
}

void FileSet::read(const Select& select, FileScan scan) const {
  scan.rows_left = select.limit.value_or(UINT64_MAX);
  scan.may_be_all_null = std::ranges::all_of(select.columns, &Column::nullable);
  scan.stop = reading_.session.stop;
  scan.hides_values = select.table->hides_values;
  for (size_t i = 0; i < members_.size() && scan.rows_left > 0; ++i) {
    const Member& member = members_[i];
    scan.wanted.clear();
    scan.row.assign(select.columns.size(), {});
    for (size_t slot = 0; slot < select.columns.size(); ++slot) {
      const Column* const column = select.columns[slot];
      const auto partition = member.partitions.find(column->wire_type);
      if (const auto own = member.places.find(column->wire_type); own != member.places.end()) {
        scan.wanted.push_back({column, own->second, slot});
      } else if (partition != member.partitions.end() && partition->second) {
        scan.row[slot] = Value::of_text(*partition->second);
      }
    }
    reading_.session.log("-- reading " + entries_[i].path);
    try {
      naming(entries_[i].path, [&] { member.file->read(scan); });
    } catch (const Error& error) {
      // A file that is still being written may end in half a row.
      if (error.code() != kCancelled) {
        refuse_changes();
      }
      throw;
    }
  }
}

void FileSet::refuse_changes() const {
  const std::vector<Entry> now =
      naming(whereabouts_.root, [&] { return list_files(whereabouts_); });
  if (const auto [before, after] = std::ranges::mismatch(entries_, now);
      before != entries_.end() || after != now.end()) {
    const bool is_new =
        before == entries_.end() || (after != now.end() && after->path < before->path);
    throw make_error("DATA_CHANGED", "{} changed while it was read; run again once it is whole",
                     (is_new ? after : before)->path);
  }
}

}  // namespace lockstep::files
