#include "schema/migrate/checkpoint.h"

#include <filesystem>

#include "base/files.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "schema/model/snapshot_file.h"

namespace lockstep::schema::migrate {
namespace {

constexpr size_t kLargestCheckpoint = size_t{1} << 30;

// It ends the file, where two branches that each add a migration are sure to conflict.
std::string coverage(std::span<const Migration> migrations) {
  std::string text = ",\n  \"migrations\": [";
  const char* separator = "\n    ";
  for (const Migration& migration : migrations) {
    text.append(std::exchange(separator, ",\n    ")).append("{\"file\": ");
    append_json_string(migration.file, text);
    text += fmt::format(R"(, "checksum": "{}"}})", migration.checksum);
  }
  return text + "\n  ]\n}\n";
}

// Formatters and checkouts change the white space.
std::string squeezed(std::string text) {
  std::erase_if(text, is_space);
  return text;
}

}  // namespace

std::string format_checkpoint(Snapshot state, std::span<const Migration> migrations) {
  state.from_models = false;
  state.settings.erase(kHistory);
  for (auto& [id, object] : state.objects) {
    object.optional = false;
  }
  const std::string json = format_snapshot(state);
  return json.substr(0, json.rfind("\n}")) + coverage(migrations);
}

bool has_conflict_markers(const std::string& path) {
  std::error_code absent;
  const std::string text =
      std::filesystem::exists(path, absent) ? '\n' + read_file(path, kLargestCheckpoint) : "";
  return contains(text, "\n<<<<<<<") || contains(text, "\n=======") || contains(text, "\n>>>>>>>");
}

Snapshot read_settings(const std::string& path) {
  const std::string json = read_file(path, kLargestCheckpoint);
  return parse_snapshot(json.substr(0, json.find("\"objects\"")) +
                        R"("objects": [], "unmodelled": []})");
}

bool covers(const std::string& path, std::span<const Migration> migrations) {
  if (std::error_code absent; !std::filesystem::exists(path, absent)) {
    return false;
  }
  const std::string json = read_file(path, kLargestCheckpoint);
  try {
    parse_snapshot(json);
  } catch (const Error& error) {
    if (error.code() == "SNAPSHOT_DAMAGED") {
      return false;
    }
    throw error.within(path);
  }
  return squeezed(json).ends_with(squeezed(coverage(migrations)));
}

}  // namespace lockstep::schema::migrate
