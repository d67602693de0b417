#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/files.h"
#include "schema/engine.h"
#include "schema/model/snapshot_file.h"

namespace lockstep::schema {
namespace {

constexpr size_t kLargestSnapshot = size_t{1} << 30;
constexpr size_t kDeepestNesting = 32;
constexpr uint64_t kFormat = 1;

Error damaged(std::string_view cause) {
  return make_error("SNAPSHOT_DAMAGED",
                    "not a valid snapshot: {}; make a new one with `lockstep schema snapshot`",
                    cause);
}

// Fills a snapshot from the parser's events; a document tree would take three times as long.
class Reader : public nlohmann::json::json_sax_t {
 public:
  Snapshot take() {
    if (!has_format_ || !has_objects_ || snapshot_.engine.empty()) {
      throw damaged("it lacks one of 'format', 'engine' and 'objects'");
    }
    const Engine& engine = engine_named(snapshot_.engine);
    for (const std::string& kind : kinds_) {
      if (engine.find_handler(kind) == nullptr) {
        throw damaged(fmt::format("this release knows no objects of the kind '{}'", kind));
      }
    }
    for (const Object* object : unlinked_) {
      check_links(*object);
    }
    std::ranges::sort(snapshot_.unmodelled);
    return std::move(snapshot_);
  }

  bool key(std::string& name) override {
    key_ = name;
    return true;
  }

  bool string(std::string& text) override {
    const Place place = places_.back();
    if (place == Place::spec) {
      spec_->set(key_, text);
    } else if (place == Place::lines) {
      lines_.append(text).push_back('\n');
    } else if (place == Place::needs) {
      object_.needs.push_back(text);
    } else if (std::string* field = text_field()) {
      *field = text;
    } else {
      return other_value();
    }
    return true;
  }

  bool boolean(bool value) override {
    if (at(Place::top, "from_models")) {
      snapshot_.from_models = value;
    } else if (at(Place::object, "optional")) {
      object_.optional = value;
    } else {
      return other_value();
    }
    return true;
  }

  bool number_unsigned(uint64_t value) override {
    if (!at(Place::top, "format") || value == 0) {
      return other_value();
    }
    if (value > kFormat) {
      throw make_error("SNAPSHOT_TOO_NEW",
                       "the snapshot has format {}, and this release reads up to {}; upgrade "
                       "Lockstep",
                       value, kFormat);
    }
    has_format_ = true;
    return true;
  }

  bool start_object(size_t /*size*/) override {
    if (places_.back() == Place::outside) {
      return enter(Place::top);
    }
    if (places_.back() == Place::objects || places_.back() == Place::unmodelled) {
      object_ = {};
      return enter(Place::object);
    }
    if (at(Place::top, "settings") || at(Place::object, "spec")) {
      spec_ = places_.back() == Place::top ? &snapshot_.settings : &object_.spec;
      return enter(Place::spec);
    }
    return other_value() && enter(Place::unknown);
  }

  bool start_array(size_t /*size*/) override {
    if (at(Place::top, "objects")) {
      has_objects_ = true;
      return enter(Place::objects);
    }
    if (at(Place::top, "unmodelled")) {
      return enter(Place::unmodelled);
    }
    if (at(Place::object, "needs")) {
      return enter(Place::needs);
    }
    lines_.clear();
    return places_.back() == Place::spec ? enter(Place::lines)
                                         : other_value() && enter(Place::unknown);
  }

  bool end_object() override {
    if (leave() == Place::object) {
      finish_object();
    }
    return true;
  }

  bool end_array() override {
    if (leave() == Place::lines) {
      spec_->set(key_, lines_.substr(0, lines_.size() - 1));
    }
    return true;
  }

  bool null() override { return other_value(); }
  bool number_integer(int64_t /*value*/) override { return other_value(); }
  bool number_float(double /*value*/, const std::string& /*text*/) override {
    return other_value();
  }
  bool binary(binary_t& /*value*/) override { return other_value(); }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view message = error.what();
    throw damaged(message.substr(message.find("] ") + 2, 200));
  }

 private:
  enum class Place { outside, top, objects, unmodelled, object, spec, lines, needs, unknown };

  bool at(Place place, std::string_view key) const {
    return places_.back() == place && key_ == key;
  }

  std::string* text_field() {
    if (at(Place::object, "kind")) {
      return &object_.kind;
    }
    if (at(Place::object, "name")) {
      return &object_.name;
    }
    if (at(Place::object, "parent")) {
      return &object_.parent;
    }
    return at(Place::top, "engine") ? &snapshot_.engine : nullptr;
  }

  // Accepts a value that nothing here reads, unless a value of another type belongs there.
  bool other_value() const {
    constexpr std::array kMembers{"format",  "engine",     "from_models", "settings",
                                  "objects", "unmodelled", "kind",        "name",
                                  "parent",  "optional",   "spec",        "needs"};
    const Place place = places_.back();
    const bool is_member = place == Place::top || place == Place::object;
    if (place == Place::unknown || (is_member && std::ranges::count(kMembers, key_) == 0)) {
      return true;
    }
    throw damaged(key_.empty() ? "it is not a JSON object"
                               : fmt::format("a value at '{}' has the wrong type", key_));
  }

  bool enter(Place place) {
    if (places_.size() > kDeepestNesting) {
      throw damaged("it is nested too deeply");
    }
    places_.push_back(place);
    return true;
  }

  Place leave() {
    const Place left = places_.back();
    places_.pop_back();
    return left;
  }

  void finish_object() {
    if (object_.kind.empty() || object_.name.empty()) {
      throw damaged("an object lacks its kind or name");
    }
    if (places_.back() == Place::unmodelled) {
      snapshot_.unmodelled.push_back({object_.kind, object_.name, object_.spec["definition"]});
      return;
    }
    std::ranges::sort(object_.needs);
    kinds_.insert(object_.kind);
    // Most links lead to an object just read, which is far quicker to find now than later.
    const auto is_read = [&](const std::string& other) { return snapshot_.find(other) != nullptr; };
    const bool is_linked = (object_.parent.empty() || is_read(object_.parent)) &&
                           std::ranges::all_of(object_.needs, is_read);
    std::string id = object_.id();
    const auto [entry, is_new] = snapshot_.objects.try_emplace(std::move(id), std::move(object_));
    if (!is_new) {
      throw damaged(fmt::format("it holds {} twice", entry->first));
    }
    if (!is_linked) {
      unlinked_.push_back(&entry->second);
    }
  }

  void check_links(const Object& object) const {
    const auto linked = [&](const std::string& other) {
      const Object* found = snapshot_.find(other);
      if (found == nullptr) {
        throw damaged(fmt::format("{} refers to {}, which is missing", object.id(), other));
      }
      return found;
    };
    std::ranges::for_each(object.needs, linked);
    size_t depth = 0;
    for (const Object* at = &object; !at->parent.empty(); at = linked(at->parent)) {
      if (++depth > kDeepestNesting) {
        throw damaged(fmt::format("{} is a part of itself", object.id()));
      }
    }
  }

  Snapshot snapshot_;
  std::vector<Place> places_{Place::outside};
  std::string key_;
  Object object_;
  Spec* spec_ = nullptr;
  std::string lines_;
  std::set<std::string> kinds_;
  std::vector<const Object*> unlinked_;  // Those that refer to what was not read before them.
  bool has_format_ = false;
  bool has_objects_ = false;
};

}  // namespace

Snapshot parse_snapshot(std::string_view json) {
  Reader reader;
  nlohmann::json::sax_parse(json, &reader);
  return reader.take();
}

Snapshot read_snapshot(const std::string& path) {
  const std::string json = read_file(path, kLargestSnapshot);
  if (json.starts_with("\xFF\xFE") || json.starts_with("\xFE\xFF")) {
    throw make_error("INVALID_ENCODING", "{} is UTF-16; save it as UTF-8, or write it with -o",
                     path);
  }
  try {
    return parse_snapshot(json);
  } catch (const Error& error) {
    throw error.within(path);
  }
}

}  // namespace lockstep::schema
