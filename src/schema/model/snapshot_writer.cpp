#include <algorithm>
#include <tuple>

#include "base/json_writer.h"
#include "base/text.h"
#include "schema/model/snapshot_file.h"

namespace lockstep::schema {
namespace {

void append_member(std::string_view name, std::string_view value, std::string& out) {
  append_json_string(name, out);
  out += ": ";
  if (!contains(value, "\n")) {
    append_json_string(value, out);
    return;
  }
  // A list of lines, so that a change to a long definition reads as one in a version diff.
  const char* separator = "[\n      ";
  for (size_t start = 0; start <= value.size();) {
    const size_t end = std::min(value.find('\n', start), value.size());
    out += std::exchange(separator, ",\n      ");
    append_json_string(value.substr(start, end - start), out);
    start = end + 1;
  }
  out += "\n    ]";
}

void append_spec(const Spec& spec, std::string& out) {
  out += '{';
  const char* separator = "";
  for (const auto& [name, value] : spec) {
    out += std::exchange(separator, ", ");
    append_member(name, value, out);
  }
  out += '}';
}

void append_object(const Object& object, std::string& out) {
  out += "{\"kind\": ";
  append_json_string(object.kind, out);
  out += ", \"name\": ";
  append_json_string(object.name, out);
  if (!object.parent.empty()) {
    out += ", \"parent\": ";
    append_json_string(object.parent, out);
  }
  if (object.optional) {
    out += ", \"optional\": true";
  }
  if (!object.spec.empty()) {
    out += ", \"spec\": ";
    append_spec(object.spec, out);
  }
  const char* separator = ", \"needs\": [";
  for (const std::string& need : object.needs) {
    out += std::exchange(separator, ", ");
    append_json_string(need, out);
  }
  out += object.needs.empty() ? "}" : "]}";
}

void append_list(std::string_view name, const Links::Objects& objects, std::string& out) {
  out += fmt::format(",\n  \"{}\": [", name);
  const char* separator = "\n    ";
  for (const Object* object : objects) {
    out += std::exchange(separator, ",\n    ");
    append_object(*object, out);
  }
  out += objects.empty() ? "]" : "\n  ]";
}

}  // namespace

std::string format_snapshot(const Snapshot& snapshot) {
  std::string out = "{\n  \"format\": 1,\n  ";
  append_member("engine", snapshot.engine, out);
  out += snapshot.from_models ? ",\n  \"from_models\": true" : "";
  out += ",\n  \"settings\": ";
  append_spec(snapshot.settings, out);

  Links::Objects objects;
  for (const auto& [id, object] : snapshot.objects) {
    objects.push_back(&object);
  }
  std::ranges::sort(objects, {},
                    [](const Object* each) { return std::tie(each->name, each->kind); });
  append_list("objects", objects, out);

  std::vector<Object> unmodelled;
  unmodelled.reserve(snapshot.unmodelled.size());
  objects.clear();
  for (const Unmodelled& each : snapshot.unmodelled) {
    unmodelled.push_back(
        {.kind = each.kind, .name = each.name, .spec = {{"definition", each.definition}}});
    objects.push_back(&unmodelled.back());
  }
  append_list("unmodelled", objects, out);
  return out + "\n}\n";
}

}  // namespace lockstep::schema
