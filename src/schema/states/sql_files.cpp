#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/utf8.h"
#include "schema/states/declaration.h"
#include "schema/states/layouts.h"

namespace lockstep::schema {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLargestFile = size_t{256} << 20;

void require_utf8(const std::string& path, std::string_view text) {
  size_t line = 1;
  while (!text.empty()) {
    const CodePoint next = first_code_point(text);
    if (!next.valid || next.value == 0) {
      throw make_error("INVALID_ENCODING", "{}:{}: this is not UTF-8 text; save the file as UTF-8",
                       path, line);
    }
    line += next.value == '\n' ? 1 : 0;
    text.remove_prefix(next.size);
  }
}

std::vector<std::string> files_under(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::recursive_directory_iterator at(folder, error), end; !error && at != end;
       at.increment(error)) {
    const std::string name = to_lower(at->path().filename().string());
    if (name.starts_with('.')) {
      at.disable_recursion_pending();
    } else {
      paths.push_back(at->path().string());
    }
  }
  if (error) {
    throw make_error("FILE_UNREADABLE", "cannot read {}: {}", folder, error.message());
  }
  return paths;
}

}  // namespace

SqlFile read_sql_file(const std::string& path) {
  std::string text = read_file(path, kLargestFile);
  require_utf8(path, text);
  if (text.starts_with("\xEF\xBB\xBF")) {
    text.erase(0, 3);
  }
  if (!contains(text, "\n")) {
    std::ranges::replace(text, '\r', '\n');
  }
  // Where only some lines end in CR LF, those may be inside strings, and meant.
  std::string plain = replace_all(text, "\r\n", "\n");
  if (text.size() - plain.size() == static_cast<size_t>(std::ranges::count(text, '\n'))) {
    text = std::move(plain);
  }
  return {.name = path, .text = std::move(text)};
}

Declaration read_sql_files(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) {
    return upgrade_in(read_sql_file(path));
  }
  Declaration declaration = read_folder(files_under(path));
  if (declaration.files.empty()) {
    throw make_error("INVALID_STATE", "the folder {} holds no .sql file", path);
  }
  return declaration;
}

}  // namespace lockstep::schema
