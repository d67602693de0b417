#include "engines/files/storage.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <utility>
#include "base/cancellation.h"
#include "base/files.h"
#include "base/handle.h"
#include "base/output.h"
#include "base/platform.h"
#include "base/shared_library.h"
#include "base/text.h"

namespace lockstep::files {
namespace {

namespace fs = std::filesystem;

bool is_on_s3(const std::string& path) { return path.starts_with("s3://"); }

Error opening_error() {
  return make_error(errno == EACCES ? "ACCESS_DENIED" : "FILE_NOT_FOUND", "{}; check the path",
                    errno_text());
}

FileDescriptor open_for_reading(const std::string& path) {
  FileDescriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) {
    throw opening_error();
  }
  return file;
}

size_t read_some(const FileDescriptor& file, std::span<char> out) {
  const ssize_t count = read(file.get(), out.data(), out.size());
  if (count < 0) {
    throw make_error("READ_FAILED", "{}", errno_text());
  }
  return static_cast<size_t>(count);
}

class LocalBytes : public ByteStream {
 public:
  explicit LocalBytes(const std::string& path) : file_(open_for_reading(path)) {}

  size_t read(std::span<char> out) override { return read_some(file_, out); }

 private:
  FileDescriptor file_;
};

class RemoteBytes : public ByteStream {
 public:
  explicit RemoteBytes(const std::string& path)
      : object_(with_arrow([&](ArrowModule& arrow) { return arrow.open_bytes(path); })) {}

  size_t read(std::span<char> out) override {
    return with_arrow([&](ArrowModule&) { return object_->read(out); });
  }

 private:
  std::unique_ptr<ByteStream> object_;
};

// A link that leads nowhere is listed, so that it is refused if it lies among a table's files.
void add_local_entries(const std::string& folder, std::vector<Entry>& entries) {
  std::error_code error;
  for (fs::directory_iterator each(folder, error); !error && each != fs::directory_iterator();
       each.increment(error)) {
    const Entry entry = find_entry(each->path()).value_or(Entry{.path = each->path(), .size = 1});
    entries.push_back(entry);
    if (entry.is_folder && !each->path().filename().string().starts_with('.')) {
      add_local_entries(entry.path, entries);
    }
  }
  if (error) {
    throw make_error("ACCESS_DENIED", "{}: {}", folder, error.message());
  }
}

void copy_pipe(const std::string& path, const std::string& copy, const std::stop_token& stop) {
  constexpr int kPollMilliseconds = 100;
  const FileDescriptor pipe = open_for_reading(path);
  Output output(copy);
  std::string piece(size_t{256} << 10, '\0');
  for (size_t count = 1; count > 0;) {
    throw_if_cancelled(stop);
    if (pollfd waiting{.fd = pipe.get(), .events = POLLIN};
        poll(&waiting, 1, kPollMilliseconds) > 0) {
      count = read_some(pipe, piece);
      output.write(std::string_view(piece).substr(0, count));
    }
  }
  output.flush();
}

}  // namespace

std::optional<Entry> find_entry(const std::string& path) {
  if (is_on_s3(path)) {
    Entry entry = with_arrow([&](ArrowModule& arrow) { return arrow.entry_at(path); });
    return entry.path.empty() ? std::nullopt : std::optional(std::move(entry));
  }
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    return std::nullopt;
  }
  const timespec modified = modification_time(status);
  return Entry{path, S_ISDIR(status.st_mode), static_cast<uint64_t>(status.st_size),
               fmt::format("{}:{}.{}", status.st_ino, modified.tv_sec, modified.tv_nsec)};
}

Entry entry_at(const std::string& path) {
  std::optional<Entry> entry = find_entry(path);
  if (!entry) {
    throw is_on_s3(path) ? make_error("FILE_NOT_FOUND", "S3 has nothing there; check the path")
                         : opening_error();
  }
  return std::move(*entry);
}

std::vector<Entry> entries_under(const std::string& folder) {
  std::vector<Entry> entries;
  if (is_on_s3(folder)) {
    entries = with_arrow([&](ArrowModule& arrow) { return arrow.entries_under(folder); });
  } else {
    add_local_entries(folder, entries);
  }
  std::ranges::sort(entries, {}, &Entry::path);
  return entries;
}

std::unique_ptr<ByteStream> open_bytes(const std::string& path) {
  if (is_on_s3(path)) {
    return std::make_unique<RemoteBytes>(path);
  }
  return std::make_unique<LocalBytes>(path);
}

std::string identity_of(const std::string& path) {
  if (struct stat status{}; stat(path.c_str(), &status) == 0) {
    return fmt::format("{}:{}", status.st_dev, status.st_ino);
  }
  return is_on_s3(path) ? path : fs::absolute(path).lexically_normal().string();
}

bool is_pipe(const std::string& path) {
  std::error_code absent;
  return path == "-" || fs::is_fifo(path, absent);
}

// What a failed attempt has taken from the pipe is gone, so there is no second one.
std::string copy_of_pipe(const std::string& path, const std::stop_token& stop) {
  struct Copy {
    TemporaryFolder folder;
    std::mutex reading;
    bool is_begun = false;
    bool is_whole = false;
  };
  static std::mutex listing;
  static std::map<std::string, Copy> copies;
  std::unique_lock listed(listing);
  Copy& copy = copies[path];
  listed.unlock();
  const std::scoped_lock lock(copy.reading);
  if (!std::exchange(copy.is_begun, true)) {
    copy_pipe(path, copy.folder.file("input"), stop);
    copy.is_whole = true;
  }
  if (!copy.is_whole) {
    throw make_error("READ_FAILED", "it could not be copied whole to {}", temporary_root());
  }
  return copy.folder.file("input");
}

ArrowModule& arrow_module() {
  static ArrowModule* const module = [] {
    const SharedLibrary library("liblockstep_arrow.so",
                                "Parquet, Arrow files and S3 need Apache Arrow, which this build "
                                "lacks; use the portable archive or the wheel");
    reuse_large_buffers();
    return library.function<ArrowModuleEntry>("lockstep_arrow_module")();
  }();
  return *module;
}

Error error_of(const ArrowFailure& failure) {
  const std::string_view message = failure.what();
  if (failure.cause == ArrowFailure::Cause::content) {
    return make_error("INVALID_FILE", "it is cut short or damaged; copy or export it again ({})",
                      message);
  }
  for (const char* denial : {"ACCESS_DENIED", "INVALID_ACCESS_KEY_ID", "SIGNATURE_DOES_NOT_MATCH",
                             "ExpiredToken", "HTTP status 403", "Permission denied"}) {
    if (contains(message, denial)) {
      return make_error("ACCESS_DENIED", "{}", message);
    }
  }
  if (contains(message, "HTTP status 301") || contains(message, "Redirect")) {
    return make_error("INVALID_LOCATION", "set AWS_REGION to the bucket's region ({})", message);
  }
  return make_error(contains(message, "NO_SUCH_BUCKET") ? "FILE_NOT_FOUND" : "READ_FAILED", "{}",
                    message);
}

}  // namespace lockstep::files
