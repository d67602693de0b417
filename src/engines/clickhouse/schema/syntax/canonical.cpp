#include "engines/clickhouse/schema/syntax/canonical.h"

#include <algorithm>

#include "base/text.h"
#include "engines/clickhouse/schema/syntax/clauses.h"

namespace lockstep::schema::clickhouse {
namespace {

template <typename Read>
void convert(Spec& spec, Attribute attribute, const Read& read) {
  if (spec.has(attribute)) {
    spec.set(attribute, read_whole(spec[attribute], read));
  }
}

Texts key_in(const std::string& text) {
  return text.empty() ? Texts() : read_whole(text, read_key);
}

std::string key_text(Cursor& in) { return join(read_key(in), ","); }
std::string expression_text(Cursor& in) { return read_expression(in).text; }
std::string query_text(Cursor& in) { return read_query(in).text; }
std::string relation_text(Cursor& in) { return in.relation(); }
std::string function_text(Cursor& in) { return read_engine(in).text; }

// The bytes of one value, which are the default argument of the Delta and Gorilla codecs.
std::string width_of(Type type) {
  while (is_listed(type.name, "Array Nullable LowCardinality SimpleAggregateFunction") &&
         !type.arguments.empty()) {
    type = parse_type(type.arguments.back());
  }
  if (type.name == "Decimal") {
    return parse_integer(type.arguments[0]).value_or(0) <= 9 ? "4" : "8";
  }
  if (type.name == "FixedString" && !type.arguments.empty()) {
    return type.arguments[0];
  }
  return is_listed(type.name, "Int16 UInt16 Date Enum16")                         ? "2"
         : is_listed(type.name, "Int32 UInt32 Float32 Date32 DateTime IPv4 Time") ? "4"
         : is_listed(type.name, "Int64 UInt64 Float64 DateTime64 Time64")         ? "8"
                                                                                  : "1";
}

std::string codecs_text(Cursor& in, const std::string& width) {
  Texts codecs;
  for (const Expression& codec : read_codecs(in)) {
    const bool has_usual_width =
        (is_listed(codec.head, "delta doubledelta gorilla") && codec.arguments == Texts{width}) ||
        (codec.head == "fpc" && codec.arguments == Texts{"12", width});
    codecs.push_back(has_usual_width ? codec.head + "()" : codec.text);
  }
  return codecs == Texts{"default()"} ? "" : join(codecs, ",");
}

std::string statistics_text(Cursor& in) {
  Names kinds;
  for (const Expression& kind : read_codecs(in)) {
    kinds.insert(kind.text);
  }
  return join({kinds.begin(), kinds.end()}, ",");
}

Spec canonical_column(Spec spec) {
  const Type type = spec.has(kType) ? parse_type(spec[kType]) : Type();
  spec.set(kType, type.text());
  convert(spec, "default", read_default);
  convert(spec, "codec", [&](Cursor& in) { return codecs_text(in, width_of(type)); });
  convert(spec, "statistics", statistics_text);
  convert(spec, "ttl", expression_text);
  convert(spec, "settings", [](Cursor& in) {
    in.expect("(");
    const Settings settings = read_settings(in);
    in.expect(")");
    return canonical_text(settings);
  });
  return spec;
}

std::string engine_text(Cursor& in, std::string_view table) {
  Expression engine = read_engine(in);
  Texts& arguments = engine.arguments;
  if (engine.head.starts_with("replicated") && arguments.size() >= 2 &&
      arguments[0].starts_with('\'')) {
    // The server writes out the default path, and the table's name for {table}.
    if (arguments[0] == "'/clickhouse/tables/{uuid}/{shard}'" && arguments[1] == "'{replica}'") {
      arguments.erase(arguments.begin(), arguments.begin() + 2);
    } else {
      arguments[0] = replace_all(arguments[0], "{table}", table);
    }
  }
  if (engine.head.ends_with("summingmergetree") && !arguments.empty() &&
      arguments.back().starts_with("tuple(") && !contains(arguments.back(), ",")) {
    arguments.back() = arguments.back().substr(6, arguments.back().size() - 7);
  }
  return make_call(engine.head, arguments).text;
}

void convert_storage(std::string_view name, Spec& spec) {
  const Texts sorted_by = sort_key(spec);
  spec.set("primary_key", join(primary_key(spec), ","));
  spec.set("order_by", join(sorted_by, ","));
  convert(spec, "engine", [&](Cursor& in) { return engine_text(in, name); });
  convert(spec, "function", function_text);
  convert(spec, "partition_by", key_text);
  convert(spec, "sample_by", key_text);
  convert(spec, "ttl", read_ttl);
  Settings settings = parse_settings(spec["settings"]);
  // The server writes this one into every table. It keeps any other default as it was given.
  std::erase_if(settings, [](const auto& entry) {
    return entry.first == "index_granularity" && entry.second.canonical == "8192";
  });
  spec.set("settings", canonical_text(settings));
}

std::string elements_text(Cursor& in) {
  Relation list;
  read_elements(in, {}, list);
  Texts lines;
  for (const auto& [kind, attribute] : kPartKinds) {
    for (const Part* part : list.all(kind)) {
      lines.push_back(make_id(kind, shown_name(part->name)));
      for (const auto& [name, value] : canonical(*part)) {
        lines.back() += fmt::format(" {} {}", name, string_literal(value));
      }
    }
  }
  return join(lines, ", ");
}

// The server moves the names of (a, b) AS SELECT x, y into the query as aliases.
void convert_query(Spec& spec) {
  if (!spec.has("aliases") || !spec.has("query")) {
    convert(spec, "query", query_text);
    return;
  }
  const Texts aliases = read_whole(spec["aliases"], read_key);
  convert(spec, "query", query_text);
  for (const std::string& alias : aliases) {
    const std::string suffix = " AS " + alias + "),";
    std::string query = spec["query"];
    const size_t end = query.find(suffix);
    size_t start = end;
    for (int depth = 1; end != std::string::npos && depth > 0 && start > 0;) {
      depth += query[--start] == ')' ? 1 : query[start] == '(' ? -1 : 0;
    }
    if (end != std::string::npos) {
      spec.set("query", query.replace(end, suffix.size(), ",").erase(start, 1));
    }
  }
  spec.set("aliases", join(aliases, ","));
}

Spec canonical_view(std::string_view kind, std::string_view name, Spec spec) {
  convert_storage(name, spec);
  convert_query(spec);
  convert(spec, "columns", elements_text);
  convert(spec, "to", relation_text);
  convert(spec, "refresh", read_refresh);
  spec.erase("start");
  if (spec["security"] == (kind == kView ? "INVOKER" : "DEFINER")) {
    spec.erase("security");
  }
  return spec;
}

Spec canonical_dictionary(Spec spec) {
  convert(spec, "attributes", read_attributes);
  convert(spec, "primary_key", [](Cursor& in) {
    const std::string first = key_text(in);
    return in.accept(",") ? first + ',' + join(read_expressions(in), ",") : first;
  });
  convert(spec, "source", read_source);
  convert(spec, "layout", read_options);
  convert(spec, "range", read_options);
  convert(spec, "lifetime", read_lifetime);
  spec.set("settings", canonical_text(parse_settings(spec["settings"])));
  return spec;
}

}  // namespace

Texts sort_key(const Spec& table) {
  return key_in(table.has("order_by") ? table["order_by"] : table["primary_key"]);
}

Texts primary_key(const Spec& table) {
  Texts key = key_in(table.has("primary_key") ? table["primary_key"] : table["order_by"]);
  for (std::string& element : key) {
    element.resize(element.size() - (element.ends_with(" DESC") ? 5 : 0));
  }
  return key;
}

Spec canonical(std::string_view kind, std::string_view name, const Spec& spec) {
  if (kind == kColumn) {
    return canonical_column(spec);
  }
  if (kind == kView || kind == kMaterializedView) {
    return canonical_view(kind, name, spec);
  }
  if (kind == kDictionary) {
    return canonical_dictionary(spec);
  }
  Spec result = spec;
  if (kind == kTable) {
    convert_storage(name, result);
  } else {
    convert(result, "definition",
            kind == kIndex        ? read_index
            : kind == kProjection ? read_projection
                                  : read_constraint);
  }
  return result;
}

}  // namespace lockstep::schema::clickhouse
