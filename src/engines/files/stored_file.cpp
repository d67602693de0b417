#include "engines/files/stored_file.h"

#include <zlib.h>
#include <zstd.h>

#include "base/error.h"
#include "base/handle.h"
#include "engines/files/storage.h"
#include "source/file_kinds.h"

namespace lockstep::files {

// A file may hold several packed members in a row.
class Unpacker {
 public:
  virtual ~Unpacker() = default;

  // Takes what it uses off `in`, and returns how much it has written.
  virtual size_t unpack(std::string_view& in, std::span<char> out) = 0;

  virtual bool is_between_members() const = 0;
};

namespace {

constexpr size_t kPieceBytes = size_t{16} << 10;

// The code is that of CSV, whatever the packed text is.
Error bad_packing(std::string_view fault) {
  return make_error("INVALID_CSV", "the compressed data is {}; copy or export the file again",
                    fault);
}

// zlib's gzread silently drops whatever follows the gzip data, such as rows that were appended.
class Gzip : public Unpacker {
 public:
  Gzip() {
    constexpr int kGzipFormat = MAX_WBITS + 16;
    if (inflateInit2(&stream_, kGzipFormat) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() override { inflateEnd(&stream_); }

  size_t unpack(std::string_view& in, std::span<char> out) override {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(in.data()));
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_STREAM_END) {
      inflateReset(&stream_);
    } else if (status != Z_OK && status != Z_BUF_ERROR) {
      throw bad_packing("damaged, or other bytes follow it");
    }
    in.remove_prefix(in.size() - stream_.avail_in);
    return out.size() - stream_.avail_out;
  }

  bool is_between_members() const override { return stream_.total_in == 0; }

 private:
  z_stream stream_{};
};

class Zstd : public Unpacker {
 public:
  size_t unpack(std::string_view& in, std::span<char> out) override {
    ZSTD_inBuffer input{in.data(), in.size(), 0};
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    left_ = ZSTD_decompressStream(context_.get(), &output, &input);
    if (ZSTD_isError(left_) != 0) {
      throw bad_packing(fmt::format("damaged ({})", ZSTD_getErrorName(left_)));
    }
    in.remove_prefix(input.pos);
    return output.pos;
  }

  bool is_between_members() const override { return left_ == 0; }

 private:
  Handle<ZSTD_DCtx, ZSTD_freeDCtx> context_{ZSTD_createDCtx()};
  size_t left_ = 0;
};

}  // namespace

// pzstd starts with a frame that is to be skipped.
StoredFile::StoredFile(const std::string& path) : stream_(open_bytes(path)), piece_(kPieceBytes) {
  refill();
  if (unread_.starts_with("\x1F\x8B")) {
    unpacker_ = std::make_unique<Gzip>();
  } else if (unread_.starts_with("\x28\xB5\x2F\xFD") || unread_.starts_with("P*M\x18")) {
    unpacker_ = std::make_unique<Zstd>();
  }
}

StoredFile::~StoredFile() = default;

bool StoredFile::refill() {
  unread_ = {piece_.data(), stream_->read(piece_)};
  fetched_ += unread_.size();
  return !unread_.empty();
}

size_t StoredFile::read(std::span<char> out) {
  size_t count = 0;
  if (!unpacker_) {
    count = unread_.copy(out.data(), out.size());
    unread_.remove_prefix(count);
    const size_t more = count < out.size() ? stream_->read(out.subspan(count)) : 0;
    fetched_ += more;
    return count + more;
  }
  while (count < out.size()) {
    const bool is_at_end = unread_.empty() && !refill();
    if (is_at_end && unpacker_->is_between_members()) {
      break;
    }
    const size_t more = unpacker_->unpack(unread_, out.subspan(count));
    if (is_at_end && more == 0 && !unpacker_->is_between_members()) {
      throw bad_packing("cut short");
    }
    count += more;
  }
  return count;
}

std::string read_head(const std::string& path) {
  std::string head(kFileHeadSize, '\0');
  head.resize(StoredFile(path).read(head));
  return head;
}

}  // namespace lockstep::files
