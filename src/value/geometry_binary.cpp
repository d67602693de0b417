#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include "base/bytes.h"
#include "value/geometry.h"

namespace lockstep::inline value {
namespace {

constexpr uint32_t kHasZ = 0x80000000;
constexpr uint32_t kHasM = 0x40000000;
constexpr uint32_t kHasSrid = 0x20000000;

class WkbReader {
 public:
  explicit WkbReader(std::string_view bytes) : rest_(bytes) {}

  std::optional<Geometry> read() {
    geometry_.shape = tagged(0);
    return is_sound_ && rest_.empty() ? std::optional(std::move(geometry_)) : std::nullopt;
  }

 private:
  template <typename T>
  T take() {
    std::array<char, sizeof(T)> bytes{};
    is_sound_ = is_sound_ && rest_.size() >= bytes.size();
    rest_.remove_prefix(rest_.copy(bytes.data(), bytes.size()));
    if (is_big_endian_) {
      std::ranges::reverse(bytes);
    }
    return std::bit_cast<T>(bytes);
  }

  Shape tagged(int depth) {
    const auto order = take<uint8_t>();
    is_big_endian_ = order == 0;
    const auto word = take<uint32_t>();
    const uint32_t code = word & ~(kHasZ | kHasM | kHasSrid);
    const bool has_z = (word & kHasZ) != 0 || (code / 1000 & 1) != 0;
    const bool has_m = (word & kHasM) != 0 || (code / 1000 & 2) != 0;
    if (depth == 0) {
      geometry_ = {(word & kHasSrid) != 0 ? take<uint32_t>() : 0, has_z, has_m};
    }
    is_sound_ = is_sound_ && order <= 1 && depth < kDeepestShape && code < 4000 &&
                code % 1000 >= Shape::point && code % 1000 <= Shape::collection &&
                has_z == geometry_.has_z && has_m == geometry_.has_m;
    return is_sound_ ? body(static_cast<Shape::Type>(code % 1000), depth) : Shape();
  }

  Shape body(Shape::Type type, int depth) {
    Shape shape{type};
    for (uint32_t left = type == Shape::point ? 1 : take<uint32_t>(); left > 0 && is_sound_;
         --left) {
      if (type == Shape::polygon) {
        shape.parts.push_back(body(Shape::line, depth));
      } else if (type > Shape::polygon) {
        const Shape& part = shape.parts.emplace_back(tagged(depth + 1));
        is_sound_ = is_sound_ && (type == Shape::collection || part.type + Shape::polygon == type);
      } else {
        std::generate_n(std::back_inserter(shape.coordinates), geometry_.dimensions(),
                        [this] { return take<double>(); });
      }
    }
    // Well-known binary has no other way to write an empty point.
    if (type == Shape::point &&
        std::ranges::all_of(shape.coordinates, [](double each) { return std::isnan(each); })) {
      shape.coordinates.clear();
    }
    return shape;
  }

  std::string_view rest_;
  Geometry geometry_;
  bool is_big_endian_ = false;
  bool is_sound_ = true;
};

void put_tagged(const Geometry& geometry, const Shape& shape, uint32_t srid, Bytes& out);

void put_body(const Geometry& geometry, const Shape& shape, Bytes& out) {
  std::vector<double> coordinates = shape.coordinates;
  if (shape.type == Shape::point) {
    coordinates.resize(geometry.dimensions(), std::numeric_limits<double>::quiet_NaN());
  } else {
    out.put_fixed(
        static_cast<uint32_t>(shape.parts.size() + coordinates.size() / geometry.dimensions()));
  }
  for (const double coordinate : coordinates) {
    out.put_fixed(coordinate);
  }
  for (const Shape& part : shape.parts) {
    shape.type == Shape::polygon ? put_body(geometry, part, out)
                                 : put_tagged(geometry, part, 0, out);
  }
}

void put_tagged(const Geometry& geometry, const Shape& shape, uint32_t srid, Bytes& out) {
  out.put('\1');
  out.put_fixed(shape.type | (geometry.has_z ? kHasZ : 0) | (geometry.has_m ? kHasM : 0) |
                (srid != 0 ? kHasSrid : 0));
  if (srid != 0) {
    out.put_fixed(srid);
  }
  put_body(geometry, shape, out);
}

}  // namespace

std::optional<Geometry> read_wkb(std::string_view bytes) { return WkbReader(bytes).read(); }

std::string write_wkb(const Geometry& geometry) {
  Bytes bytes;
  put_tagged(geometry, geometry.shape, geometry.srid, bytes);
  return std::string(bytes.view());
}

std::optional<Geometry> read_mysql_geometry(std::string_view bytes) {
  std::optional<Geometry> geometry =
      read_wkb(bytes.substr(std::min(sizeof(uint32_t), bytes.size())));
  if (geometry) {
    geometry->srid = ByteReader(bytes).fixed<uint32_t>();
  }
  return geometry;
}

std::string write_mysql_geometry(const Geometry& geometry) {
  Bytes bytes;
  bytes.put_fixed(geometry.srid);
  put_tagged(geometry, geometry.shape, 0, bytes);
  return std::string(bytes.view());
}

}  // namespace lockstep::inline value
