#include "engines/files/input.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"

namespace lockstep::files {
namespace {

constexpr size_t kRawBytes = size_t{64} << 10;

}  // namespace

void Input::close_converter(void* converter) { iconv_close(converter); }

Input::Input(const std::string& path, const std::string& encoding)
    : file_(path), encoding_(encoding) {
  if (encoding.empty()) {
    return;
  }
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    throw make_error("INVALID_OPTION",
                     "'{}' is not an encoding such as windows-1252, latin1 or utf-16; iconv -l "
                     "lists them all",
                     encoding);
  }
  converter_.reset(converter);
  raw_.resize(kRawBytes);
}

size_t Input::read(std::span<char> out) {
  if (!converter_) {
    return file_.read(out);
  }
  char* to = out.data();
  size_t room = out.size();
  while (to == out.data()) {
    const size_t kept = unconverted_.size();
    std::ranges::copy(unconverted_, raw_.begin());
    size_t left = kept + file_.read(std::span(raw_).subspan(kept));
    if (left == 0) {
      // A converter may hold a character back until it knows that no accent follows.
      iconv(converter_.get(), nullptr, nullptr, &to, &room);
      break;
    }
    const bool has_more = left > kept;
    char* from = raw_.data();
    const bool stopped = iconv(converter_.get(), &from, &left, &to, &room) == SIZE_MAX;
    if (stopped && (errno == EILSEQ || (errno == EINVAL && !has_more))) {
      throw make_error("INVALID_ENCODING", "it is not {}; name its encoding with --encoding",
                       encoding_);
    }
    unconverted_ = {from, left};
  }
  return to - out.data();
}

}  // namespace lockstep::files
