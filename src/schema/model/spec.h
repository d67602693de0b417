#pragma once

#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep::schema {

// The names of the attributes of all engines. They are part of the snapshot format, and stay.
inline constexpr std::string_view kAttributeNames =
    " access_method aliases append arguments as attached_to attributes cache check clustered"
    " codec collation column columns command comment compression constraints ctype cycle database"
    " default default_is_optional default_schema defaults definition doubt encoding engine event"
    " extra features follows force_row_security function generated grants history"
    " increment index_comment indexes inherited invalid keyword label labels layout legacy"
    " lifetime loaded_by local locale mappings maxvalue members merge_tree_settings minvalue"
    " not_null not_valid of on on_null optional_default options order_by owner parser"
    " partition_by partition_key partitioning periods pinned position primary_key privileges"
    " product projections provider query range reference refresh relocatable"
    " replica_identity requires restrictive result role roles row_format row_security rowid"
    " sample_by schema scope search_path security sequence settings source sql_mode start"
    " state stated statistics storage tables tablespace tablespaces target template to ttl type"
    " unique unknown unlogged unnamed unproven used_by using usual_storage version virtual"
    " volatile"
    " window ";

constexpr bool is_attribute(std::string_view name) {
  for (size_t at = 0; (at = kAttributeNames.find(name, at + 1)) != std::string_view::npos;) {
    if (kAttributeNames[at - 1] == ' ' && kAttributeNames[at + name.size()] == ' ') {
      return true;
    }
  }
  return false;
}

void not_in_attribute_names();  // Never defined: the compiler's message names it.

// The name of an attribute. One that is written in the code compiles only if it is listed above,
// since a misspelt one would read as absent.
struct Attribute {
  // NOLINTBEGIN(google-explicit-constructor): it stands in for its text.
  consteval Attribute(const char* literal) : Attribute(std::string_view(literal)) {}
  consteval Attribute(std::string_view constant) : name(constant) {
    if (!is_attribute(name)) {
      not_in_attribute_names();
    }
  }
  Attribute(const std::string& held) : name(held) {}  // By a Spec or a file. It must outlive this.
  // NOLINTEND(google-explicit-constructor)

  friend bool operator==(Attribute left, Attribute right) { return left.name == right.name; }

  std::string_view name;
};

using AttributeList = std::initializer_list<Attribute>;

// A set of them, sorted.
class Attributes {
 public:
  Attributes() = default;
  Attributes(AttributeList attributes);

  bool contains(Attribute attribute) const { return names_.contains(attribute.name); }
  void insert(Attribute attribute) { names_.emplace(attribute.name); }
  void erase(const Attributes& others);

  auto begin() const { return names_.begin(); }
  auto end() const { return names_.end(); }
  size_t size() const { return names_.size(); }
  bool empty() const { return names_.empty(); }
  bool operator==(const Attributes&) const = default;

 private:
  std::set<std::string, std::less<>> names_;
};

// Named attributes, sorted by name. An empty value is an absent one; a flag is "true" or absent.
class Spec {
 public:
  using Entry = std::pair<std::string, std::string>;

  struct Given {
    Attribute attribute;
    std::string value;
  };

  Spec() = default;
  Spec(std::initializer_list<Given> entries);

  const std::string& operator[](Attribute attribute) const;
  bool has(Attribute attribute) const { return !(*this)[attribute].empty(); }
  void set(Attribute attribute, std::string value);
  void erase(Attribute attribute) { set(attribute, ""); }

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool empty() const { return entries_.empty(); }
  bool operator==(const Spec&) const = default;

 private:
  std::vector<Entry> entries_;
};

}  // namespace lockstep::schema
