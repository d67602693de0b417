#include "engines/clickhouse/schema/syntax/relation.h"

#include <algorithm>
#include <unordered_map>

#include "base/text.h"

namespace lockstep::schema::clickhouse {
namespace {

std::string renamed_in(std::string_view sql, const std::string& from, const std::string& to) {
  Cursor in({.name = "a stored definition", .text = sql});
  for (bool is_field = false; !in.at_end();) {
    const Token& token = in.next();
    if (token.is_name() && !is_field && !in.at("(") && token.value() == from) {
      in.replace(in.position() - 1, sql_name(to));
    }
    is_field = token.is(".") || token.is("TYPE");
  }
  return in.text_from(0);
}

using Kinds = std::unordered_map<std::string, std::string>;

void add_needs(const Names& uses, const Kinds& kinds, Object& object) {
  for (const std::string& name : uses) {
    if (const auto found = kinds.find(name); found != kinds.end() && name != object.name) {
      object.needs.push_back(make_id(found->second, name));
    }
  }
}

void add_relation(Relation relation, const Kinds& kinds, Snapshot& snapshot) {
  Object object{.kind = std::move(relation.kind),
                .name = shown_name(relation.name),
                .spec = std::move(relation.spec)};
  const std::string id = object.id();
  add_needs(relation.uses, kinds, object);
  for (const auto& [kind, list] : kPartKinds) {
    std::string names;
    for (Part& part : relation.parts) {
      if (part.kind == kind) {
        const std::string name = shown_name(part.name);
        names.append(names.empty() ? "" : ", ").append(name);
        add_needs(part.uses, kinds, object);
        snapshot.add({.kind = part.kind,
                      .name = object.name + '.' + name,
                      .parent = id,
                      .spec = std::move(part.spec)});
      }
    }
    if (object.kind == kTable) {
      object.spec.set(list, std::move(names));
    }
  }
  std::ranges::sort(object.needs);
  object.needs.erase(std::unique(object.needs.begin(), object.needs.end()), object.needs.end());
  snapshot.add(std::move(object));
}

std::map<std::string, size_t> positions_in(std::string_view list) {
  std::map<std::string, size_t> positions;
  Cursor in({.name = "a stored definition", .text = list});
  for (bool more = !in.at_end(); more; more = in.accept(",")) {
    positions.emplace(in.name(), positions.size());
  }
  return positions;
}

}  // namespace

const Part* Relation::find(std::string_view part_kind, std::string_view part_name) const {
  const auto found = std::ranges::find_if(
      parts, [&](const Part& part) { return part.name == part_name && part.kind == part_kind; });
  return found == parts.end() ? nullptr : &*found;
}

Part* Relation::find(std::string_view part_kind, std::string_view part_name) {
  return const_cast<Part*>(std::as_const(*this).find(part_kind, part_name));
}

std::vector<const Part*> Relation::all(std::string_view part_kind) const {
  std::vector<const Part*> found;
  for (const Part& part : parts) {
    if (part.kind == part_kind) {
      found.push_back(&part);
    }
  }
  return found;
}

std::string Relation::family() const {
  size_t offset = 0;
  return to_lower(read_statement({.text = spec["engine"]}, offset).front().value());
}

// An engine that is not listed is assumed to store rows, which errs on the side of a warning.
bool Relation::stores_rows() const {
  constexpr std::string_view kProxies =
      "null distributed merge buffer dictionary alias kafka rabbitmq nats filelog s3queue "
      "azurequeue url s3 gcs cosn oss hdfs hive azureblobstorage deltalake hudi iceberg icebergs3 "
      "mysql postgresql mongodb redis sqlite odbc jdbc generaterandom executable executablepool";
  return spec.has("engine") && !is_listed(family(), kProxies);
}

void Relation::rename_column(const std::string& from, const std::string& to) {
  for (const Attribute key :
       AttributeList{"engine", "partition_by", "primary_key", "order_by", "sample_by", "ttl"}) {
    spec.set(key, renamed_in(spec[key], from, to));
  }
  for (Part& part : parts) {
    for (const Attribute attribute : AttributeList{"default", "ttl", "definition"}) {
      part.spec.set(attribute, renamed_in(part.spec[attribute], from, to));
    }
    if (part.kind == kColumn && part.name == from) {
      part.name = to;
    }
  }
}

Names mentions(std::string_view sql) {
  Names names;
  Cursor in({.name = "a stored definition", .text = sql});
  std::string path;
  while (!in.at_end()) {
    const Token& token = in.next();
    if (token.is_name() && !in.at("(")) {
      names.insert(token.value());
      names.insert(path += token.value());
      path = in.accept(".") ? path + '.' : "";
    }
    if (token.is("COLUMNS") ||
        (in.at("*") && (!path.empty() || is_one_of(token, "SELECT DISTINCT ,")))) {
      names.insert("*");
    }
  }
  return names;
}

Names key_columns(const Relation& table) {
  Names names;
  for (const Attribute key :
       AttributeList{"engine", "partition_by", "primary_key", "order_by", "sample_by"}) {
    names.merge(mentions(table.spec[key]));
  }
  return names;
}

void add_relations(std::vector<Relation> relations, Snapshot& snapshot) {
  Kinds kinds;
  for (const Relation& relation : relations) {
    kinds.emplace(shown_name(relation.name), relation.kind);
  }
  for (Relation& relation : relations) {
    add_relation(std::move(relation), kinds, snapshot);
  }
}

Relation relation_of(const Object& object, const Links& links) {
  Relation relation{.kind = object.kind, .name = plain_name(object.name), .spec = object.spec};
  for (const std::string& need : object.needs) {
    relation.uses.emplace(name_of(need));
  }
  if (object.kind != kTable) {
    return relation;
  }
  for (const auto& [kind, list] : kPartKinds) {
    // A filter can leave the list and the parts at odds; what it lacks goes last.
    const auto positions = positions_in(object.spec[list]);
    std::multimap<size_t, Part> ordered;
    for (const Object* child : links.children(object.id(), kind)) {
      const size_t prefix = std::min(object.name.size() + 1, child->name.size());
      std::string name = plain_name(child->name.substr(prefix));
      const auto found = positions.find(name);
      ordered.emplace(found == positions.end() ? positions.size() : found->second,
                      Part{.kind = child->kind, .name = std::move(name), .spec = child->spec});
    }
    for (auto& [position, part] : ordered) {
      relation.parts.push_back(std::move(part));
    }
    relation.spec.erase(list);
  }
  return relation;
}

}  // namespace lockstep::schema::clickhouse
