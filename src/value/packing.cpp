#include "value/packing.h"

#include <bit>

#include "base/error.h"

namespace lockstep::inline value {
namespace {

// Arithmetic on any other would overflow. The bound leaves room for a zone's offset above what
// decoders let in.
bool is_sound_time(const Value& value) {
  constexpr int64_t kMostPackedSeconds = int64_t{3} << 61;
  const bool in_range = value.integer > -kMostPackedSeconds && value.integer < kMostPackedSeconds;
  return (in_range || (value.tag != Tag::time && value.is_endless())) && value.picoseconds >= 0 &&
         value.picoseconds < kPicosecondsPerSecond;
}

// Packed keys come back from a store, so these reads are checked.
class Unpacker {
 public:
  explicit Unpacker(std::string_view packed) : reader_(packed) {}

  bool done() const { return reader_.done(); }

  Value next() {
    Value value{.tag = fixed<Tag>()};
    require(value.tag <= Tag::time);
    if (value.tag == Tag::float32 || value.tag == Tag::float64) {
      value.real = fixed<double>();
    } else if (value.tag >= Tag::decimal && value.tag <= Tag::json) {
      value.bytes = sized();
      require(value.tag != Tag::uuid || value.bytes.size() == 16);
    } else if (!value.is_null()) {
      value.integer = fixed<int64_t>();
      value.picoseconds = value.tag >= Tag::timestamp ? fixed<int64_t>() : 0;
      require(value.tag < Tag::date || is_sound_time(value));
    }
    return value;
  }

 private:
  static void require(bool sound) {
    if (!sound) {
      throw make_error("DAMAGED_DATA", "stored values are damaged");
    }
  }

  template <typename T>
  T fixed() {
    require(reader_.rest().size() >= sizeof(T));
    return reader_.fixed<T>();
  }

  std::string_view sized() {
    const std::string_view prefix = reader_.rest().substr(0, 9);
    require(std::ranges::any_of(prefix, [](char byte) { return (byte & 0x80) == 0; }));
    const uint64_t size = reader_.varint();
    require(size <= reader_.rest().size());
    return reader_.take(size);
  }

  ByteReader reader_;
};

}  // namespace

std::string pack(Row row) {
  Bytes packed;
  for (const Value& value : row) {
    pack(value, packed);
  }
  return std::string(packed.view());
}

void unpack(std::string_view packed, std::vector<Value>& out) {
  out.clear();
  for (Unpacker unpacker(packed); !unpacker.done();) {
    out.push_back(unpacker.next());
  }
}

std::vector<Value> unpack(std::string_view packed) {
  std::vector<Value> values;
  unpack(packed, values);
  return values;
}

bool identical(const Value& left, const Value& right) {
  return left.tag == right.tag && left.integer == right.integer &&
         left.picoseconds == right.picoseconds && left.bytes == right.bytes &&
         std::bit_cast<uint64_t>(left.real) == std::bit_cast<uint64_t>(right.real);
}

}  // namespace lockstep::inline value
