#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::inline value {

// The simple features of the OGC. Curves and surfaces are not among them.
struct Shape {
  // By their numbers in well-known binary. A polygon's parts are lines.
  enum Type : uint32_t { point = 1, line, polygon, points, lines, polygons, collection };

  Type type = point;
  std::vector<double> coordinates;  // Of a point or a line. An empty point has none.
  std::vector<Shape> parts;
};

struct Geometry {
  uint32_t srid = 0;
  bool has_z = false;
  bool has_m = false;
  Shape shape;

  size_t dimensions() const { return 2 + (has_z ? 1 : 0) + (has_m ? 1 : 0); }
};

inline constexpr int kDeepestShape = 64;

// "POINT" and the like.
std::string_view shape_name(Shape::Type type);

// Each reader gives nothing unless its whole input is one geometry.

// Well-known text, with or without PostGIS's "SRID=4326;".
std::optional<Geometry> read_wkt(std::string_view text);
std::string write_wkt(const Geometry& geometry);

// Well-known binary, as ISO or PostGIS extend it. It is written as by PostGIS.
std::optional<Geometry> read_wkb(std::string_view bytes);
std::string write_wkb(const Geometry& geometry);

// As MySQL stores it, which is always with the longitude first.
std::optional<Geometry> read_mysql_geometry(std::string_view bytes);
std::string write_mysql_geometry(const Geometry& geometry);

// (1,2) is a point. One to three levels of square brackets make a line, a polygon and several.
std::optional<Geometry> read_coordinates(std::string_view text);
std::string write_coordinates(const Shape& shape);

}  // namespace lockstep::inline value
