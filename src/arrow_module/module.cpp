#include <arrow/filesystem/s3fs.h>
#include <arrow/io/file.h>
#include <arrow/memory_pool.h>
#include <algorithm>
#include <cstdlib>
#include "arrow_module/formats.h"
#include "arrow_module/results.h"

namespace lockstep::arrow_module {
namespace {

constexpr std::string_view kS3 = "s3://";
constexpr int64_t kLocalReadSize = int64_t{256} << 10;
constexpr int64_t kS3ReadSize = int64_t{4} << 20;
constexpr double kS3SilenceInSeconds = 60;

std::string first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* const value = std::getenv(name); value != nullptr && *value != '\0') {
      return value;
    }
  }
  return "";
}

// The credentials come as for AWS's own tools: from variables, a profile or the machine's role.
std::shared_ptr<arrow::fs::S3FileSystem> connect_to_s3() {
  check(arrow::fs::EnsureS3Initialized());
  arrow::fs::S3Options options = first_variable({"AWS_NO_SIGN_REQUEST"}) == "true"
                                     ? arrow::fs::S3Options::Anonymous()
                                     : arrow::fs::S3Options::Defaults();
  options.endpoint_override = first_variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  options.region = first_variable({"AWS_REGION", "AWS_DEFAULT_REGION"});
  options.tls_ca_file_path = first_variable({"AWS_CA_BUNDLE", "SSL_CERT_FILE"});
  options.request_timeout = kS3SilenceInSeconds;
  options.retry_strategy = arrow::fs::S3RetryStrategy::GetAwsDefaultRetryStrategy(3);
  return checked(arrow::fs::S3FileSystem::Make(options));
}

files::Entry entry_of(const arrow::fs::FileInfo& info) {
  if (!info.IsFile()) {
    return {.path = info.IsDirectory() ? std::string(kS3) + info.path() : "", .is_folder = true};
  }
  // A listing and a single object tell the time with different precision.
  const auto seconds = std::chrono::floor<std::chrono::seconds>(info.mtime().time_since_epoch());
  return {.path = std::string(kS3) + info.path(),
          .size = static_cast<uint64_t>(info.size()),
          .version = std::to_string(seconds.count())};
}

// Each read of S3 is a request, so they grow from what a look at the start needs.
class S3Bytes : public files::ByteStream {
 public:
  explicit S3Bytes(Input input) : input_(std::move(input)), left_(checked(input_->GetSize())) {}

  size_t read(std::span<char> out) override {
    if (unread_.empty() && left_ > 0) {
      piece_.resize(
          std::min({std::max(4 * std::ssize(piece_), kLocalReadSize), kS3ReadSize, left_}));
      const int64_t count = checked(input_->Read(std::ssize(piece_), piece_.data()));
      if (count == 0) {
        throw files::ArrowFailure(Cause::storage, "the object ended before its size");
      }
      left_ -= count;
      unread_ = std::string_view(piece_).substr(0, count);
    }
    const size_t count = unread_.copy(out.data(), out.size());
    unread_.remove_prefix(count);
    return count;
  }

 private:
  Input input_;
  int64_t left_;
  std::string piece_;
  std::string_view unread_;
};

class Module : public files::ArrowModule {
 public:
  std::unique_ptr<files::BatchFile> open_parquet(const std::string& path) override {
    return arrow_module::open_parquet(open(path),
                                      path.starts_with(kS3) ? kS3ReadSize : kLocalReadSize);
  }

  std::unique_ptr<files::BatchFile> open_arrow(const std::string& path) override {
    return arrow_module::open_arrow(open(path));
  }

  files::Entry entry_at(const std::string& path) override {
    return entry_of(checked(s3().GetFileInfo(path.substr(kS3.size()))));
  }

  std::vector<files::Entry> entries_under(const std::string& folder) override {
    arrow::fs::FileSelector selector;
    selector.base_dir = folder.substr(kS3.size());
    selector.recursive = true;
    std::vector<files::Entry> entries;
    for (const arrow::fs::FileInfo& info : checked(s3().GetFileInfo(selector))) {
      entries.push_back(entry_of(info));
    }
    return entries;
  }

  std::unique_ptr<files::ByteStream> open_bytes(const std::string& path) override {
    return std::make_unique<S3Bytes>(open(path));
  }

 private:
  Input open(const std::string& path) {
    if (path.starts_with(kS3)) {
      return checked(s3().OpenInputFile(path.substr(kS3.size())));
    }
    return checked(arrow::io::ReadableFile::Open(path, arrow::system_memory_pool()));
  }

  // AWS's library must be shut down before the exit destroys its globals, which is in the reverse
  // order of their making.
  static arrow::fs::S3FileSystem& s3() {
    struct Session {
      std::shared_ptr<arrow::fs::S3FileSystem> files = connect_to_s3();

      ~Session() {
        files.reset();
        [[maybe_unused]] const arrow::Status ignored = arrow::fs::EnsureS3Finalized();
      }
    };
    static const Session session;
    return *session.files;
  }
};

}  // namespace

extern "C" [[gnu::visibility("default")]] files::ArrowModule* lockstep_arrow_module() {
  static Module module;
  return &module;
}

}  // namespace lockstep::arrow_module
