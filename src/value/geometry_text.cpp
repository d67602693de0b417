#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <charconv>
#include "base/text.h"
#include "value/geometry.h"
#include "value/value.h"

namespace lockstep::inline value {
namespace {

constexpr std::array<std::string_view, 7> kShapeNames{
    "POINT",           "LINESTRING",   "POLYGON",           "MULTIPOINT",
    "MULTILINESTRING", "MULTIPOLYGON", "GEOMETRYCOLLECTION"};

class WktReader {
 public:
  explicit WktReader(std::string_view text) : rest_(text) {}

  std::optional<Geometry> read() {
    if (skip("SRID=")) {
      is_sound_ = number(geometry_.srid) && skip(";");
    }
    geometry_.shape = tagged(0);
    return is_sound_ && trim(rest_).empty() ? std::optional(std::move(geometry_)) : std::nullopt;
  }

 private:
  bool skip(std::string_view word) {
    rest_ = trim(rest_);
    const bool found = equal_ignoring_case(rest_.substr(0, word.size()), word);
    rest_.remove_prefix(found ? word.size() : 0);
    return found;
  }

  template <typename T>
  bool number(T& out) {
    rest_ = trim(rest_);
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), out);
    rest_.remove_prefix(end - rest_.data());
    return error == std::errc();
  }

  // All parts must have the same.
  void set_dimensions(bool has_z, bool has_m) {
    is_sound_ =
        is_sound_ && (!knows_dimensions_ || (geometry_.has_z == has_z && geometry_.has_m == has_m));
    geometry_.has_z = has_z;
    geometry_.has_m = has_m;
    knows_dimensions_ = true;
  }

  Shape tagged(int depth) {
    const auto* const name =
        std::ranges::find_if(kShapeNames, [this](std::string_view each) { return skip(each); });
    is_sound_ = is_sound_ && name != kShapeNames.end() && depth < kDeepestShape;
    const bool has_z = skip("Z");
    if (const bool has_m = skip("M"); has_z || has_m) {
      set_dimensions(has_z, has_m);
    }
    return is_sound_ ? body(static_cast<Shape::Type>(name - kShapeNames.begin() + 1), depth)
                     : Shape();
  }

  void add_position(Shape& shape) {
    size_t count = 0;
    for (double each = 0; number(each); ++count) {
      shape.coordinates.push_back(each);
    }
    if (!knows_dimensions_) {
      set_dimensions(count > 2, count > 3);
    }
    is_sound_ = is_sound_ && count == geometry_.dimensions();
  }

  void add_item(Shape& shape, int depth) {
    if (shape.type <= Shape::line) {
      add_position(shape);
    } else if (shape.type == Shape::collection) {
      shape.parts.push_back(tagged(depth + 1));
    } else if (shape.type == Shape::points && trim(rest_).find_first_of("(Ee") != 0) {
      add_position(shape.parts.emplace_back());
    } else {
      const uint32_t part =
          shape.type == Shape::polygon ? Shape::line + 0 : shape.type - Shape::polygon;
      shape.parts.push_back(body(static_cast<Shape::Type>(part), depth));
    }
  }

  Shape body(Shape::Type type, int depth) {
    Shape shape{type};
    if (skip("EMPTY")) {
      return shape;
    }
    for (bool more = skip("("); more && is_sound_; more = type != Shape::point && skip(",")) {
      add_item(shape, depth);
    }
    is_sound_ = is_sound_ && skip(")") && shape.coordinates.size() + shape.parts.size() > 0;
    return shape;
  }

  std::string_view rest_;
  Geometry geometry_;
  bool knows_dimensions_ = false;
  bool is_sound_ = true;
};

std::string coordinate_text(double coordinate) {
  return to_text(Value::of_double(coordinate == 0 ? 0.0 : coordinate));
}

void write_shape(const Geometry& geometry, const Shape& shape, bool is_tagged, std::string& out) {
  if (is_tagged) {
    out += shape_name(shape.type);
    out += fmt::format("{}{}{}", geometry.dimensions() > 2 ? " " : "", geometry.has_z ? "Z" : "",
                       geometry.has_m ? "M" : "");
  }
  if (shape.coordinates.empty() && shape.parts.empty()) {
    out += is_tagged ? " EMPTY" : "EMPTY";
    return;
  }
  out += '(';
  for (size_t i = 0; i < shape.coordinates.size(); ++i) {
    out +=
        coordinate_text(shape.coordinates[i]) + ((i + 1) % geometry.dimensions() == 0 ? ',' : ' ');
  }
  for (const Shape& part : shape.parts) {
    write_shape(geometry, part, shape.type == Shape::collection, out);
    out += ',';
  }
  out.back() = ')';
}

}  // namespace

std::string_view shape_name(Shape::Type type) { return kShapeNames.at(type - 1); }

std::optional<Geometry> read_wkt(std::string_view text) { return WktReader(text).read(); }

std::string write_wkt(const Geometry& geometry) {
  std::string text = geometry.srid == 0 ? "" : fmt::format("SRID={};", geometry.srid);
  write_shape(geometry, geometry.shape, true, text);
  return text;
}

std::optional<Geometry> read_coordinates(std::string_view text) {
  constexpr std::array kByDepth{Shape::point, Shape::line, Shape::polygon, Shape::polygons};
  const size_t depth = text.find_first_not_of('[');
  if (depth >= kByDepth.size() || text[depth] != '(' || contains(text, "((") ||
      contains(text, " ")) {
    return std::nullopt;
  }
  std::string wkt;
  bool is_in_point = false;
  for (const char c : text) {
    if (c == '(' || c == ')') {
      is_in_point = c == '(';
    } else {
      wkt += c == ',' && is_in_point ? ' ' : (c == '[' ? '(' : (c == ']' ? ')' : c));
    }
  }
  return read_wkt(std::string(shape_name(kByDepth[depth])) + (depth == 0 ? '(' + wkt + ')' : wkt));
}

std::string write_coordinates(const Shape& shape) {
  std::vector<std::string> items;
  for (size_t i = 0; i + 1 < shape.coordinates.size(); i += 2) {
    items.push_back(fmt::format("({},{})", coordinate_text(shape.coordinates[i]),
                                coordinate_text(shape.coordinates[i + 1])));
  }
  std::ranges::transform(shape.parts, std::back_inserter(items), write_coordinates);
  return shape.type == Shape::point ? join(items, ",") : '[' + join(items, ",") + ']';
}

}  // namespace lockstep::inline value
