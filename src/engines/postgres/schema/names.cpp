#include "engines/postgres/schema/names.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "base/text.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {

bool is_type(std::string_view kind) {
  return kind == kEnum || kind == kDomain || kind == kComposite || kind == kRange;
}

bool is_relation(std::string_view kind) {
  return kind == kTable || kind == kView || kind == kMaterializedView;
}

bool is_routine(std::string_view kind) {
  return kind == kFunction || kind == kProcedure || kind == kAggregate;
}

namespace {

bool has_schema(std::string_view name) {
  return name.substr(first_token(name).text.size()).starts_with('.');
}

}  // namespace

std::string schema_of(std::string_view name) {
  return std::string(has_schema(name) ? first_token(name).text : kPublic);
}

std::string qualified(std::string_view name) {
  return has_schema(name) ? std::string(name) : fmt::format("{}.{}", kPublic, name);
}

std::string name_in(std::string_view schema, std::string_view local) {
  return schema == kPublic ? std::string(local) : fmt::format("{}.{}", schema, local);
}

std::string last_part(std::string_view name) {
  const std::vector<std::string> parts = split_list(name, ".");
  return parts.empty() ? "" : parts.back();
}

std::string leading_parts(std::string_view name) {
  const size_t tail = last_part(name).size() + 1;
  return std::string(name.substr(0, name.size() > tail ? name.size() - tail : 0));
}

std::string unquote(std::string_view part) {
  return part.size() > 1 && part.starts_with('"')
             ? replace_all(part.substr(1, part.size() - 2), "\"\"", "\"")
             : to_lower(part);
}

std::string holder_of(const Object& part) {
  const std::string_view parent = name_of(part.parent);
  return qualified(kind_of(part.parent) == kColumn ? leading_parts(parent) : parent);
}

std::string for_display(std::string_view sql) {
  const Tokens tokens = tokenize(sql);
  Rewriter rewriter(sql);
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i].text == kPublic && tokens[i + 1].is(".") && (i == 0 || !tokens[i - 1].is("."))) {
      rewriter.replace(text_between(tokens[i], tokens[i + 1]), "");
    }
  }
  return rewriter.finish();
}

std::string working_name(std::string_view purpose, const Object& object) {
  const std::string id = object.id();
  return fmt::format("lockstep_{}_{:08x}", purpose, XXH32(id.data(), id.size(), 0));
}

std::string clause(std::string_view prefix, std::string_view text) {
  return text.empty() ? "" : fmt::format(" {}{}", prefix, text);
}

}  // namespace lockstep::schema::postgres
