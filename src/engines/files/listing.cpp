#include "engines/files/listing.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>
#include "base/text.h"
#include "engines/files/format.h"
#include "engines/files/storage.h"
#include "engines/files/stored_file.h"
#include "source/file_kinds.h"

namespace lockstep::files {
namespace {

using Names = std::vector<std::string>;

Names names_below(const std::string& folder, const Entry& entry) {
  return split(entry.path.substr(folder.size() + (folder.ends_with('/') ? 0 : 1)), '/');
}

// Spark and Hive leave files such as _SUCCESS and folders such as _temporary beside the data.
bool is_marker(const std::string& name) {
  return name.starts_with('.') ||
         (name.starts_with('_') && !contains(name, "=") && !format_named(name, false));
}

bool is_data(const std::string& folder, const Entry& entry) {
  return !entry.is_folder && (entry.size > 0 || format_named(entry.path, false)) &&
         std::ranges::none_of(names_below(folder, entry), is_marker);
}

// ** stands for any number of folders. A folder that matches brings all that is in it.
bool matches(std::span<const std::string> patterns, std::span<const std::string> names) {
  if (patterns.empty() || names.empty()) {
    return patterns.empty();
  }
  if (patterns[0] == "**") {
    return matches(patterns.subspan(1), names) || matches(patterns, names.subspan(1));
  }
  return matches_glob(patterns[0], names[0]) && matches(patterns.subspan(1), names.subspan(1));
}

std::string parent_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<size_t>(slash, 1));
}

// Above any partitions.
std::string table_folder(std::string folder) {
  if (!folder.starts_with("s3://")) {
    folder = trim_end(std::filesystem::absolute(folder).lexically_normal().string(), '/');
  }
  while (contains(last_name(folder), "=")) {
    folder = parent_of(folder);
  }
  return folder;
}

// The format whose bookkeeping the entry is, or nothing.
std::string_view table_format_of(const Entry& entry) {
  const std::string_view name = last_name(entry.path);
  if (name == "_delta_log" || name == ".hoodie") {
    return name == ".hoodie" ? "a Hudi" : "a Delta Lake";
  }
  return last_name(parent_of(entry.path)) == "metadata" && contains(name, ".metadata.json")
             ? "an Iceberg"
             : "";
}

// What marks a table format, where `folder` is only one of its partitions or its data.
std::vector<Entry> bookkeeping_above(const std::string& folder) {
  const std::string table = table_folder(folder);
  std::vector<Entry> entries;
  try {
    for (const char* name : {"/_delta_log", "/.hoodie"}) {
      // Delta Lake may spread its files over folders with random names.
      for (const std::string& home : {table, parent_of(table)}) {
        if (!home.ends_with('/')) {
          entries.push_back(find_entry(home + name).value_or(Entry()));
        }
      }
    }
    if (const std::string metadata = parent_of(table) + "/metadata";
        last_name(table) == "data" && find_entry(metadata).value_or(Entry()).is_folder) {
      std::ranges::move(entries_under(metadata), std::back_inserter(entries));
    }
  } catch (const Error& error) {
    // A login may be limited to the folder itself.
    if (error.error_class() == ErrorClass::runtime) {
      throw;
    }
  }
  return entries;
}

void refuse_table_format(std::string_view format) {
  if (!format.empty()) {
    throw make_error("TABLE_FORMAT",
                     "it is {} table, and only its log tells which of its files and rows count; "
                     "compare it through Trino",
                     format);
  }
}

// The bookkeeping of another table beside those that a glob matches does not matter.
void refuse_table_formats(const Whereabouts& table, const std::vector<Entry>& entries,
                          const std::vector<Entry>& files) {
  for (const Entry& entry : entries) {
    if (const std::string_view format = table_format_of(entry); !format.empty()) {
      const std::string folder = parent_of(entry.is_folder ? entry.path : parent_of(entry.path));
      const auto is_inside = [&](const Entry& file) { return file.path.starts_with(folder + '/'); };
      refuse_table_format(table.patterns.empty() || std::ranges::any_of(files, is_inside) ? format
                                                                                          : "");
    }
  }
  for (const Entry& entry : bookkeeping_above(table.root)) {
    refuse_table_format(table_format_of(entry));
  }
}

// As writers name the pieces of one table: part-0, data_0, or by a time or a random number.
bool is_part_name(const std::string& name) {
  constexpr size_t kShortestNumber = 4;
  const size_t digits = name.find_first_not_of("0123456789abcdef");
  const bool is_numbered =
      (digits >= kShortestNumber && is_digit(name[0])) || digits >= 2 * kShortestNumber;
  return name.starts_with("part-") ||
         (format_named(name, true) != Format::csv &&
          (is_numbered || name.starts_with("part.") || matches_glob("data_[0-9]*", name)));
}

// Hive and Trino give their files no ending.
bool is_table_file(const Entry& file) {
  const std::string name(last_name(file.path));
  if (contains(name, ".")) {
    return format_named(name, name.starts_with("part-") && contains(name, ".json")).has_value();
  }
  const FileKind* const kind = is_part_name(name) ? file_kind(read_head(file.path)) : nullptr;
  return kind != nullptr && kind->scheme == "parquet";
}

// Spark passes over any folder that starts with an underscore, and DuckDB reads it.
void refuse_disputed_file(const Whereabouts& table, const Entry& entry) {
  const Names names = names_below(table.root, entry);
  if (names.back() == "_spark_metadata" && table.patterns.empty()) {
    throw make_error("TABLE_FORMAT",
                     "Spark streams into it, and only its log tells which files count; to compare "
                     "all of them, name them with a glob");
  }
  const auto marker = std::ranges::find_if(names, is_marker);
  const auto is_of_a_writer = [&](std::string_view start) { return marker->starts_with(start); };
  if (marker != names.end() && !entry.is_folder && format_named(entry.path, false) &&
      matches(table.patterns, names) &&
      std::ranges::none_of(std::array{".", "_temporary", "_tmp", "_task_tmp", "_impala_"},
                           is_of_a_writer)) {
    throw make_error("INVALID_LOCATION",
                     "some readers take {} for a part of the table, and others skip its folder; "
                     "rename {}, or choose the files with a glob",
                     entry.path, *marker);
  }
}

bool is_one_table(const std::string& folder, const std::vector<Entry>& entries) {
  bool has_table_file = false;
  bool has_only_parts = true;
  std::vector<std::string> files;
  for (const Entry& entry : entries) {
    const Names names = names_below(folder, entry);
    if (!table_format_of(entry).empty() && names.size() == (entry.is_folder ? 1 : 2)) {
      return true;
    }
    if (is_data(folder, entry)) {
      has_only_parts &= is_part_name(names[0]) || (names.size() > 1 && contains(names[0], "="));
      has_table_file = has_table_file || is_table_file(entry);
      files.push_back(entry.path);
    }
  }
  const std::string name = table_folder(folder);
  // A folder such as day=1 may as well hold a file for each of several tables.
  const bool is_partition = contains(last_name(folder), "=") && files.size() == 1 &&
                            format_named(files[0], false) != Format::csv;
  return has_table_file &&
         (has_only_parts || format_named(name, false) == Format::parquet || is_partition);
}

Contents one_table(std::string name, Whereabouts whereabouts) {
  return {.tables = {{std::move(name), std::move(whereabouts)}}, .is_one_table = true};
}

std::string name_of_folder(const std::string& folder) {
  const std::string table = table_folder(folder);
  return format_named(table, false) == Format::parquet ? table_name_of(table)
                                                       : std::string(last_name(table));
}

// orders_*.parquet is "orders", and so is orders/*/part-*.
Contents table_of_glob(const std::string& glob) {
  const size_t sign = glob.find_first_of("*?[");
  const size_t start = glob.rfind('/', sign) + 1;
  const std::string folder = parent_of(glob.substr(0, sign));
  std::string name = glob.substr(start, sign - start);
  const bool names_table = !contains(name, "=") && !is_part_name(name + "0");
  name.erase(name.find_last_not_of("0123456789_-.") + 1);
  return one_table(names_table && !name.empty() ? name : name_of_folder(folder),
                   {folder, split(glob.substr(start), '/')});
}

// Where a CSV file shares its name with one of another format, it is the table.
void add_table(const std::string& name, Whereabouts found, Contents& contents) {
  const auto [table, is_new] = contents.tables.try_emplace(name, found);
  if (is_new) {
    return;
  }
  const auto is_other_format = [](const Whereabouts& each) {
    return each.is_file && format_named(each.root, false) != Format::csv;
  };
  if (is_other_format(table->second) == is_other_format(found)) {
    throw make_error("INVALID_LOCATION", "{} and {} would both be the table '{}'; move one away",
                     table->second.root, found.root, name);
  }
  if (is_other_format(table->second)) {
    std::swap(table->second, found);
  }
  contents.passed_over.emplace_back(last_name(found.root));
}

Contents tables_in(const std::string& folder, const std::vector<Entry>& entries) {
  std::map<std::string, bool> holds_table;
  for (const Entry& entry : entries) {
    if (const std::string name = names_below(folder, entry)[0]; !name.starts_with('.')) {
      bool& holds = holds_table[name];
      holds = holds || !table_format_of(entry).empty() ||
              (is_data(folder, entry) && is_table_file(entry));
    }
  }
  Contents contents;
  for (const Entry& entry : entries) {
    const Names names = names_below(folder, entry);
    if (names.size() > 1 || !holds_table.contains(names[0])) {
      continue;
    }
    if (holds_table[names[0]]) {
      add_table(entry.is_folder && format_named(names[0], false) != Format::parquet
                    ? names[0]
                    : table_name_of(names[0]),
                {.root = entry.path, .is_file = !entry.is_folder}, contents);
    } else {
      contents.passed_over.push_back(names[0]);
    }
  }
  if (contents.tables.empty()) {
    throw make_error("FILE_NOT_FOUND",
                     "the folder holds no CSV, Parquet, Arrow or JSON Lines file; check the path");
  }
  return contents;
}

}  // namespace

bool is_glob(const std::string& path) {
  return path.find_first_of("*?[") != std::string::npos && !find_entry(path);
}

Contents find_tables(const std::string& path) {
  if (is_glob(path)) {
    return table_of_glob(path);
  }
  if (!entry_at(path).is_folder) {
    return one_table(table_name_of(path), {.root = path, .is_file = true});
  }
  const std::vector<Entry> entries = entries_under(path);
  if (is_one_table(path, entries)) {
    return one_table(name_of_folder(path), {path});
  }
  for (const Entry& entry : bookkeeping_above(path)) {
    refuse_table_format(table_format_of(entry));
  }
  return tables_in(path, entries);
}

std::vector<Entry> list_files(const Whereabouts& table) {
  Entry root = entry_at(table.root);
  if (table.is_file) {
    return {std::move(root)};
  }
  const std::vector<Entry> entries = entries_under(table.root);
  std::vector<Entry> files;
  std::ranges::copy_if(entries, std::back_inserter(files), [&](const Entry& entry) {
    return is_data(table.root, entry) && matches(table.patterns, names_below(table.root, entry));
  });
  refuse_table_formats(table, entries, files);
  for (const Entry& entry : entries) {
    refuse_disputed_file(table, entry);
  }
  if (files.empty()) {
    throw make_error("FILE_NOT_FOUND", "no file matches; check the path");
  }
  return files;
}

}  // namespace lockstep::files
