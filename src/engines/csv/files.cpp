#include "engines/csv/files.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/platform.h"
#include "base/text.h"

namespace lockstep::csv {
namespace {

namespace fs = std::filesystem;

fs::path without_gzip(const fs::path& path) {
  return to_lower(path.extension().string()) == ".gz" ? path.stem() : path.filename();
}

// A .txt in a folder is more often a note than a table.
bool has_table_ending(const fs::path& path, bool named_by_user) {
  const std::string ending = to_lower(without_gzip(path).extension().string());
  return ending == ".csv" || ending == ".tsv" || ending == ".tab" || ending == ".psv" ||
         (named_by_user && ending == ".txt");
}

std::vector<fs::path> visible_entries(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!entry.path().filename().string().starts_with('.')) {
      entries.push_back(entry.path());
    }
  }
  if (error) {
    throw make_error("ACCESS_DENIED", "{}: {}", folder.string(), error.message());
  }
  std::ranges::sort(entries);
  return entries;
}

// Spark and Hive leave files such as _SUCCESS and folders such as _temporary beside the data.
void add_files(const fs::path& folder, std::vector<std::string>& files) {
  std::error_code absent;
  for (const fs::path& entry : visible_entries(folder)) {
    const bool is_marker =
        entry.filename().string().starts_with('_') || fs::is_empty(entry, absent);
    if (is_marker && !has_table_ending(entry, false)) {
      continue;
    }
    if (fs::is_directory(entry, absent)) {
      add_files(entry, files);
    } else {
      files.push_back(entry.string());
    }
  }
}

// None if the entry is no table.
std::vector<std::string> files_of(const fs::path& entry) {
  std::vector<std::string> files;
  if (std::error_code absent; fs::is_directory(entry, absent)) {
    add_files(entry, files);
  } else {
    files.push_back(entry.string());
  }
  const auto is_csv = [](const std::string& file) { return has_table_ending(file, false); };
  return std::ranges::any_of(files, is_csv) ? files : std::vector<std::string>();
}

bool holds_only_parts(const fs::path& folder) {
  const std::vector<fs::path> entries = visible_entries(folder);
  return std::ranges::all_of(entries, [](const fs::path& entry) {
    const std::string name = entry.filename().string();
    return name.starts_with("part-") || (name.starts_with('_') && !has_table_ending(entry, false));
  });
}

struct stat status_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    throw make_error("FILE_NOT_FOUND", "{}; check the path", errno_text());
  }
  if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
    throw make_error("INVALID_LOCATION", "a pipe cannot be read twice; save it to a file");
  }
  return status;
}

}  // namespace

bool is_csv_path(const std::string& path) {
  std::error_code absent;
  return has_table_ending(path, true) || fs::is_directory(path, absent);
}

Contents find_tables(const std::string& path) {
  if (S_ISREG(status_of(path).st_mode)) {
    return {.files = {{without_gzip(path).stem().string(), {path}}}, .is_one_table = true};
  }
  if (holds_only_parts(path) && !files_of(path).empty()) {
    return {.files = {{fs::canonical(path).filename().string(), files_of(path)}},
            .is_one_table = true};
  }
  Contents contents;
  for (const fs::path& entry : visible_entries(path)) {
    const std::vector<std::string> files = files_of(entry);
    if (files.empty()) {
      contents.passed_over.push_back(entry.filename().string());
      continue;
    }
    const fs::path name = files[0] == entry ? without_gzip(entry).stem() : entry.filename();
    if (const auto [table, is_new] = contents.files.try_emplace(name.string(), files); !is_new) {
      throw make_error("INVALID_LOCATION", "{} and {} would both be the table '{}'; move one away",
                       table->second[0], entry.string(), name.string());
    }
  }
  if (contents.files.empty()) {
    throw make_error("FILE_NOT_FOUND", "the folder holds no .csv or .tsv file; check the path");
  }
  return contents;
}

void check_is_part(const std::string& path) {
  if (!has_table_ending(path, false)) {
    throw make_error("INVALID_LOCATION",
                     "it lies among a table's files, but does not end in .csv or .tsv, with or "
                     "without .gz; rename it, unpack it or move it away");
  }
}

std::string file_identity(const std::string& path) {
  const struct stat status = status_of(path);
  return fmt::format("{}:{}", status.st_dev, status.st_ino);
}

std::string file_version(const std::string& path) {
  const struct stat status = status_of(path);
  const timespec modified = modification_time(status);
  return fmt::format("{}:{}:{}.{}", status.st_ino, status.st_size, modified.tv_sec,
                     modified.tv_nsec);
}

}  // namespace lockstep::csv
