#include "engines/files/format.h"

#include <filesystem>
#include <map>
#include "base/error.h"
#include "base/text.h"
#include "source/file_kinds.h"

namespace lockstep::files {
namespace {

std::filesystem::path without_packing(std::string_view path) {
  const std::filesystem::path name(last_name(path));
  const std::string ending = to_lower(name.extension().string());
  return ending == ".gz" || ending == ".gzip" || ending == ".zst" || ending == ".zstd" ? name.stem()
                                                                                       : name;
}

}  // namespace

std::string_view last_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string table_name_of(std::string_view path) { return without_packing(path).stem(); }

std::optional<Format> format_of_scheme(std::string_view scheme) {
  return format_named(fmt::format("a.{}", scheme), false);
}

std::optional<Format> format_named(std::string_view path, bool is_expected) {
  static const std::map<std::string, Format> formats{
      {".csv", Format::csv},          {".tsv", Format::csv},
      {".tab", Format::csv},          {".psv", Format::csv},
      {".txt", Format::csv},          {".json", Format::json_lines},
      {".jsonl", Format::json_lines}, {".ndjson", Format::json_lines},
      {".parquet", Format::parquet},  {".parq", Format::parquet},
      {".pq", Format::parquet},       {".arrow", Format::arrow},
      {".arrows", Format::arrow},     {".feather", Format::arrow},
      {".ipc", Format::arrow}};
  const auto found = formats.find(to_lower(without_packing(path).extension().string()));
  if (found == formats.end() ||
      (!is_expected && (found->first == ".txt" || found->first == ".json"))) {
    return std::nullopt;
  }
  return found->second;
}

std::optional<Format> format_shown(std::string_view head) {
  const FileKind* const kind = file_kind(head);
  const std::optional<Format> format =
      kind == nullptr ? std::nullopt : format_of_scheme(kind->scheme);
  if (kind != nullptr && !format) {
    throw make_error("NOT_A_DATABASE", "{}", kind->explain());
  }
  return format;
}

}  // namespace lockstep::files
