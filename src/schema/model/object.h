#pragma once

#include <map>
#include <unordered_map>

#include "schema/model/spec.h"

namespace lockstep::schema {

// The kinds and attributes that the engine-neutral code knows. Each engine names the others.
inline constexpr std::string_view kTable = "table";
inline constexpr std::string_view kColumn = "column";  // Its parent is a table.
inline constexpr std::string_view kType = "type";      // Of a column.
inline constexpr std::string_view kOwner = "owner";    // Compared only on request.
inline constexpr std::string_view kDoubt =
    "doubt";  // What could not be read exactly. Not compared.

inline constexpr std::string_view kEnum = "enum";  // Its "labels" are a list of SQL strings.
inline constexpr std::string_view kEnumLabel =
    "enum_label";  // Named "TYPE.'LABEL'". It is no object.
inline constexpr std::string_view kSchema = "schema";

// Attributes that are never compared.
// The unmodelled objects that it needs, as a line of "KIND NAME" for each.
inline constexpr std::string_view kRequires = "requires";
inline constexpr std::string_view kUsedBy = "used_by";  // Those that need it, in the same form.
// What models say of it even where that is the default: attributes, and kinds of its parts.
inline constexpr std::string_view kStated = "stated";
// Its name is one that the server made up.
inline constexpr std::string_view kUnnamed = "unnamed";
// Its definition as an unmodelled object, which is how older snapshots hold its kind.
inline constexpr std::string_view kLegacy = "legacy";

// Settings of a state.
// Where names without a schema go, unless that is the engine's own default.
inline constexpr std::string_view kDefaultSchema = "default_schema";
// Set if the state fills the default schema without creating it, and so describes no whole
// database.
inline constexpr std::string_view kScope = "scope";
// The table in which the tool that wrote its files keeps its history.
inline constexpr std::string_view kHistory = "history";

// "KIND NAME". A kind holds no space.
std::string make_id(std::string_view kind, std::string_view name);
std::string_view kind_of(std::string_view id);
std::string_view name_of(std::string_view id);

struct Object {
  std::string kind;
  std::string name;    // As users see it, and unique within the kind: users.email.
  std::string parent;  // The id of the object that it is a part of, and goes with; or empty.
  Spec spec;           // In the engine's or the author's own words: this is what gets emitted.
  std::vector<std::string> needs;  // The sorted ids of what must exist first, the parent aside.

  // Its absence from the other state is no difference, as long as the parent is there.
  bool optional = false;

  std::string id() const { return make_id(kind, name); }
  bool operator==(const Object&) const = default;
};

// An object of a kind without a handler. `definition` is as much as can be seen, or a digest.
struct Unmodelled {
  std::string kind;
  std::string name;
  std::string definition;

  auto operator<=>(const Unmodelled&) const = default;
};

// One state of a schema.
struct Snapshot {
  std::string engine;
  Spec settings;             // Of the server that was read, such as its version. Never compared.
  Spec surroundings;         // The same, but not stored either, such as the database's name.
  bool from_models = false;  // Models say nothing about what they cannot declare.
  std::map<std::string, Object, std::less<>> objects;  // By id.
  std::vector<Unmodelled> unmodelled;                  // Sorted.

  // Replaces any object of the same id.
  Object& add(Object object);
  const Object* find(std::string_view id) const;

  // Throws SNAPSHOT_DAMAGED if there is none.
  const Object& at(std::string_view id) const;
};

// The parent and needs links of a snapshot, backwards. The snapshot must stay as it is.
class Links {
 public:
  using Objects = std::vector<const Object*>;

  explicit Links(const Snapshot& snapshot);

  // All in the order of their ids.
  const Objects& children(std::string_view id) const { return find(children_, id); }
  const Objects& dependents(std::string_view id) const { return find(dependents_, id); }
  Objects children(std::string_view id, std::string_view kind) const;

  // The object, then its children, then theirs.
  Objects family(const Object& object) const;

 private:
  using Index = std::unordered_map<std::string_view, Objects>;
  static const Objects& find(const Index& index, std::string_view id);

  Index children_;
  Index dependents_;
};

// Whether a table of this name, without its schema, is a migration tool's and so no part of a
// state.
bool is_history_table(std::string_view name);

}  // namespace lockstep::schema
