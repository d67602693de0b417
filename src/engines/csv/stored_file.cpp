#include "engines/csv/stored_file.h"

#include <cerrno>

#include "base/error.h"

namespace lockstep::csv {
namespace {

constexpr size_t kPackedBytes = size_t{16} << 10;
constexpr int kGzipFormat = MAX_WBITS + 16;

Error bad_gzip(std::string_view fault) {
  return make_error("INVALID_CSV", "the gzip data is {}; copy or export the file again", fault);
}

}  // namespace

void StoredFile::close_file(FILE* file) { std::fclose(file); }

void StoredFile::end_stream(z_stream* stream) {
  inflateEnd(stream);
  delete stream;
}

StoredFile::StoredFile(const std::string& path) : file_(std::fopen(path.c_str(), "rbe")) {
  if (!file_) {
    throw make_error(errno == EACCES ? "ACCESS_DENIED" : "FILE_NOT_FOUND", "{}", errno_text());
  }
  std::string magic(2, '\0');
  read_stored(magic);
  std::fseek(file_.get(), 0, SEEK_SET);
  if (magic == "\x1F\x8B") {
    packed_.resize(kPackedBytes);
    stream_.reset(new z_stream{});
    if (inflateInit2(stream_.get(), kGzipFormat) != Z_OK) {
      throw std::bad_alloc();
    }
  }
}

size_t StoredFile::read(std::span<char> out) {
  return stream_ ? read_packed(out) : read_stored(out);
}

size_t StoredFile::read_stored(std::span<char> out) {
  const size_t count = std::fread(out.data(), 1, out.size(), file_.get());
  if (std::ferror(file_.get()) != 0) {
    throw make_error("READ_FAILED", "{}", errno_text());
  }
  return count;
}

// A file may hold several gzip members in a row. A reset between them zeroes `total_in`.
size_t StoredFile::read_packed(std::span<char> out) {
  z_stream& stream = *stream_;
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = static_cast<uInt>(out.size());
  while (stream.avail_out > 0) {
    if (stream.avail_in == 0) {
      stream.next_in = reinterpret_cast<Bytef*>(packed_.data());
      stream.avail_in = static_cast<uInt>(read_stored(packed_));
    }
    if (stream.avail_in == 0 && stream.total_in == 0) {
      break;
    }
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_STREAM_END) {
      inflateReset(&stream);
    } else if (status != Z_OK) {
      throw bad_gzip(status == Z_BUF_ERROR ? "cut short" : "damaged, or other bytes follow it");
    }
  }
  return out.size() - stream.avail_out;
}

uint64_t StoredFile::stored_bytes_read() const {
  return static_cast<uint64_t>(std::ftell(file_.get())) - (stream_ ? stream_->avail_in : 0);
}

}  // namespace lockstep::csv
