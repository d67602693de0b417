#include "engines/files/csv/tokenizer.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/byte_order.h"
#include "base/error.h"
#include "base/utf8.h"

namespace lockstep::csv {
namespace {

constexpr size_t kFirstBufferSize = size_t{256} << 10;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Bytes are searched a word at a time, so a word may be read from just past the data.
constexpr size_t kWord = sizeof(uint64_t);
constexpr uint64_t kLowBits = 0x0101010101010101;
constexpr uint64_t kHighBits = 0x8080808080808080;

uint64_t word_at(const char* at) {
  uint64_t word = 0;
  std::memcpy(&word, at, kWord);
  return word;
}

// The lowest bit that is set lies in the first byte that equals `wanted`.
uint64_t matches(uint64_t word, char wanted) {
  const uint64_t difference = word ^ (kLowBits * static_cast<unsigned char>(wanted));
  return (difference - kLowBits) & ~difference & kHighBits;
}

bool is_ascii(const char* at, const char* end) {
  uint64_t seen = 0;
  for (; at + kWord <= end; at += kWord) {
    seen |= word_at(at);
  }
  for (; at < end; ++at) {
    seen |= static_cast<unsigned char>(*at);
  }
  return (seen & kHighBits) == 0;
}

// Returns the new size.
size_t undouble_quotes(char* text, size_t size) {
  size_t kept = 0;
  for (size_t i = 0; i < size; i += text[i] == '"' ? 2 : 1) {
    text[kept++] = text[i];
  }
  return kept;
}

// The letters are those that MySQL, PostgreSQL and ClickHouse write. Returns the new size.
size_t unescape(char* text, size_t size, bool is_quoted) {
  constexpr std::string_view kLetters = "0abfnrtvZ";
  constexpr std::string_view kMeant{"\0\a\b\f\n\r\t\v\x1A", kLetters.size()};
  size_t kept = 0;
  for (size_t i = 0; i < size; ++i) {
    const bool is_escape = text[i] == '\\';
    i += is_escape || (is_quoted && text[i] == '"') ? 1 : 0;
    const size_t letter = is_escape ? kLetters.find(text[i]) : kLetters.size();
    text[kept++] = letter < kLetters.size() ? kMeant[letter] : text[i];
  }
  return kept;
}

}  // namespace

Tokenizer::Tokenizer(const std::string& path, const Options& options, char delimiter)
    : input_(path, options.encoding),
      delimiter_(delimiter),
      has_escapes_(options.has_escapes),
      buffer_(kFirstBufferSize + kWord),
      start_(buffer_.data()),
      end_(start_),
      cells_(1) {
  refill();
  if (std::string_view(start_, end_).starts_with(kByteOrderMark)) {
    start_ += kByteOrderMark.size();
  }
}

bool Tokenizer::next() {
  line_ = next_line_;
  while (start_ != end_ || !at_end_of_file_) {
    if (cut_record()) {
      return true;
    }
    refill();
  }
  return false;
}

inline char* Tokenizer::find_stop(char* at) const {
  for (;; at += kWord) {
    const uint64_t word = word_at(at);
    if (const uint64_t found =
            matches(word, delimiter_) | matches(word, '\n') | matches(word, '\r')) {
      return at + std::countr_zero(found) / 8;
    }
  }
}

// False if the record goes on past the buffer, which is then as it was.
bool Tokenizer::cut_record() {
  malformed_ = has_quoted_ = has_doubled_quote_ = false;
  size_t count = 0;
  char* at = start_;
  for (;; ++at) {
    if (count == cells_.size()) [[unlikely]] {
      if (count == kMostCells) {
        throw make_error("LIMIT_EXCEEDED", "line {} has more than {} cells", line_, kMostCells);
      }
      cells_.emplace_back();
    }
    Cell& cell = cells_[count++];
    if (has_escapes_) [[unlikely]] {
      at = cut_escaped(at, cell);
    } else if (*at == '"') {
      at = cut_quoted(at, cell);
    } else {
      char* const stop = find_stop(at);
      cell = {.text = {at, stop}};
      at = stop;
    }
    if (*at != delimiter_) {
      break;
    }
  }
  // The byte after a CR tells whether the line break is whole.
  if (at + 1 >= end_ && !at_end_of_file_) {
    return false;
  }
  count_ = count;
  finish_record(at);
  return true;
}

// Returns where the cell stops.
char* Tokenizer::cut_quoted(char* quote, Cell& cell) {
  char* closing = quote + 1;
  while ((closing = static_cast<char*>(std::memchr(closing, '"', end_ - closing))) != nullptr &&
         closing[1] == '"') {
    has_doubled_quote_ = true;
    closing += 2;
  }
  if (closing == nullptr) {
    if (at_end_of_file_) {
      throw make_error("INVALID_CSV",
                       "line {} opens a quote that is never closed; is the file cut short?", line_);
    }
    return end_;
  }
  has_quoted_ = true;
  cell = {.text = {quote + 1, closing}, .quoted = true};
  char* const stop = find_stop(closing + 1);
  malformed_ |= !std::all_of(closing + 1, stop, [](char c) { return c == ' '; });
  return stop;
}

// Returns where the cell stops.
char* Tokenizer::cut_escaped(char* start, Cell& cell) {
  const bool is_quoted = *start == '"' && delimiter_ != '\t';
  const auto is_stop = [&](const char* at) {
    return *at == delimiter_ || *at == '\n' || (*at == '\r' && at[1] == '\n');
  };
  char* const first = start + (is_quoted ? 1 : 0);
  char* at = first;
  while (at < end_ && (is_quoted ? *at != '"' || at[1] == '"' : !is_stop(at))) {
    at += *at == '\\' || (is_quoted && *at == '"') ? 2 : 1;
  }
  if (at_end_of_file_ && (at > end_ || (is_quoted && at == end_))) {
    throw make_error("INVALID_CSV", "line {} ends inside a cell; is the file cut short?", line_);
  }
  at = std::min(at, end_);
  has_quoted_ = true;
  cell = {.text = {first, at}, .quoted = is_quoted};
  char* const after = std::min(at + (is_quoted ? 1 : 0), end_);
  malformed_ |= !is_stop(after);
  return is_stop(after) ? after : find_stop(after);
}

void Tokenizer::unescape_cells() {
  for (Cell& cell : std::span(cells_).first(count_)) {
    if (cell.quoted || cell.text != "\\N") {
      const size_t size =
          unescape(start_ + (cell.text.data() - start_), cell.text.size(), cell.quoted);
      cell = {.text = cell.text.substr(0, size), .quoted = cell.quoted || size < cell.text.size()};
    }
  }
}

void Tokenizer::finish_record(char* end) {
  if (!is_ascii_ && !is_ascii(start_, end) && !is_valid_utf8({start_, end})) {
    throw make_error("INVALID_ENCODING",
                     "line {} is not UTF-8; name the file's encoding, as in --encoding "
                     "windows-1252 or --encoding utf-16",
                     line_);
  }
  ++records_;
  next_line_ += 1 + (has_quoted_ ? std::count(start_, end, '\n') : 0);
  if (has_escapes_) {
    unescape_cells();
  }
  for (size_t i = 0; has_doubled_quote_ && i < count_; ++i) {
    if (std::string_view& text = cells_[i].text; cells_[i].quoted) {
      text = text.substr(0, undouble_quotes(start_ + (text.data() - start_), text.size()));
    }
  }
  start_ = std::min(end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1), end_);
}

void Tokenizer::refill() {
  const auto kept = static_cast<size_t>(end_ - start_);
  if (kept > kLongestRecord) {
    throw make_error("LIMIT_EXCEEDED",
                     "the record on line {} is longer than {} MiB; is a quote left open?", line_,
                     kLongestRecord >> 20);
  }
  std::memmove(buffer_.data(), start_, kept);
  if (kept > buffer_.size() / 2) {
    buffer_.resize(std::min(buffer_.size() * 2, kLongestRecord + kFirstBufferSize));
  }
  start_ = buffer_.data();
  end_ = start_ + kept;
  // At least half of the room is filled, or a long record would be searched too many times.
  const size_t room = buffer_.size() - kWord - kept;
  size_t added = 0;
  while (added < room / 2 && !at_end_of_file_) {
    const size_t count = input_.read({end_ + added, room - added});
    at_end_of_file_ = count == 0;
    added += count;
  }
  bytes_read_ += added;
  end_ += added;
  *end_ = '\n';
  is_ascii_ = is_ascii(start_, end_);
}

uint64_t Tokenizer::estimate_records(uint64_t stored_size) const {
  const double stored_behind = static_cast<double>(input_.stored_bytes_read()) *
                               static_cast<double>(bytes_read_ - (end_ - start_)) /
                               static_cast<double>(std::max<uint64_t>(bytes_read_, 1));
  return static_cast<uint64_t>(static_cast<double>(records_) * static_cast<double>(stored_size) /
                               std::max(stored_behind, 1.0));
}

}  // namespace lockstep::csv
