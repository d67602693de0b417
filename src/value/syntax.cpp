#include "value/syntax.h"

#include <algorithm>
#include "base/text.h"
#include "value/address.h"
#include "value/collections.h"
#include "value/geometry.h"

namespace lockstep::inline value {
namespace {

// Text that only faces a geometry may be in any of the notations.
std::optional<Geometry> read_geometry(Syntax syntax, const Value& value) {
  const std::string_view text = value.bytes;
  const std::optional<std::string> bytes =
      value.tag == Tag::binary ? std::optional<std::string>(text)
                               : from_hex(text.substr(text.starts_with("\\x") ? 2 : 0));
  if (!bytes) {
    return syntax == Syntax::coordinates && text.find_first_of("([") == 0 ? read_coordinates(text)
                                                                          : read_wkt(text);
  }
  std::optional<Geometry> stored =
      syntax == Syntax::mysql_geometry ? read_mysql_geometry(*bytes) : std::nullopt;
  return stored ? stored : read_wkb(*bytes);
}

std::optional<std::string> canonical_address(Syntax syntax, const Value& value) {
  if (syntax == Syntax::mac_address) {
    return read_mac_address(value.tag == Tag::binary ? to_hex(value.bytes) : value.bytes);
  }
  const std::optional<IpAddress> address =
      value.tag == Tag::binary ? IpAddress::of_bytes(value.bytes) : IpAddress::parse(value.bytes);
  if (!address) {
    return std::nullopt;
  }
  return (syntax == Syntax::ipv6_address ? address->unmapped() : *address).text();
}

bool is_geometry(Syntax syntax) { return syntax >= Syntax::geometry; }

std::optional<std::string> spell_geometry(const ColumnType& type, std::string_view wkt) {
  const std::optional<Geometry> geometry = read_wkt(wkt);
  if (geometry && type.syntax == Syntax::mysql_geometry) {
    return to_hex(write_mysql_geometry(*geometry));
  }
  if (geometry && type.syntax == Syntax::coordinates) {
    return write_coordinates(geometry->shape);
  }
  return geometry && type.kind == Kind::binary ? std::optional(write_wkb(*geometry)) : std::nullopt;
}

std::optional<std::string> spell_address(const ColumnType& type, std::string_view text) {
  const std::optional<IpAddress> address = IpAddress::parse(text);
  if (type.kind == Kind::binary) {
    return address ? std::optional(address->bytes) : from_hex(replace_all(text, ":", ""));
  }
  return address && type.syntax == Syntax::ipv6_address ? std::optional(address->mapped().text())
                                                        : std::nullopt;
}

// Nothing where the canonical text serves.
std::optional<std::string> spell(const ColumnType& type, Syntax syntax,
                                 std::string_view canonical) {
  if (type.syntax == Syntax::hstore) {
    return json_to_hstore(canonical);
  }
  if (type.syntax == Syntax::set) {
    const auto members = read_json_strings(canonical);
    return members ? std::optional(join(*members, ",")) : std::nullopt;
  }
  if (is_geometry(syntax)) {
    return spell_geometry(type, canonical);
  }
  return syntax >= Syntax::ip_address ? spell_address(type, canonical) : std::nullopt;
}

}  // namespace

std::optional<Value> canonical_in(Syntax syntax, const Value& value, std::string& storage) {
  std::optional<std::string> text;
  if (!is_geometry(syntax)) {
    text = canonical_address(syntax, value);
  } else if (const std::optional<Geometry> geometry = read_geometry(syntax, value)) {
    text = write_wkt(*geometry);
  }
  return text ? std::optional(Value::of_text(storage = std::move(*text))) : std::nullopt;
}

Value spelt_for(const ColumnType& type, Syntax syntax, const Value& canonical,
                std::string& storage) {
  if (canonical.is_null() || canonical.tag == Tag::binary) {
    return canonical;
  }
  if (canonical.tag == Tag::time && type.kind == Kind::time) {
    return canonical;
  }
  const std::string text = to_text(canonical);
  storage = spell(type, syntax, text).value_or(text);
  return Value::of_bytes(type.kind == Kind::binary ? Tag::binary : Tag::text, storage);
}

}  // namespace lockstep::inline value
