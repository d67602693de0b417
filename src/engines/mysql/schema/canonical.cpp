#include "engines/mysql/schema/canonical.h"

#include <algorithm>

#include "base/text.h"
#include "engines/mysql/schema/catalog.h"
#include "engines/mysql/schema/types.h"
#include "engines/mysql/schema/versioning.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

// MySQL marks each string with the character set of the client that sent it.
bool is_idle_introducer(const Token& token, const Token& next) {
  return token.is_any({"_utf8mb4", "_utf8mb3", "_utf8", "_latin1", "_ascii"}) &&
         next.kind == Token::Kind::string &&
         (token.text.starts_with("_utf8") || std::ranges::all_of(next.text, [](char c) {
            return static_cast<unsigned char>(c) < 0x80;
          }));
}

// Whether the name that follows these two tokens is a table's, whose case counts.
bool is_table_name(const Token& before_last, const Token& last, const Token& name) {
  if (name.kind == Token::Kind::name && last.is_any({"INTO", "AS"})) {
    return true;
  }
  return !name.is_any({"DUAL", "IGNORE", "LOW_PRIORITY", "LATERAL", "JSON_TABLE"}) &&
         (last.is_any({"FROM", "JOIN", "REFERENCES"}) ||
          (last.is("INTO") && before_last.is_any({"INSERT", "IGNORE", "REPLACE"})) ||
          (last.is("UPDATE") && !before_last.is_any({"ON", "KEY", "FOR"})));
}

std::string words(std::string_view sql) {
  const Tokens tokens = tokenize(sql);
  std::string text;
  Token last;
  for (size_t i = 0; i < tokens.size(); last = tokens[i++]) {
    const Token next = Cursor(tokens).peek(i + 1);
    if (is_idle_introducer(tokens[i], next)) {
      continue;
    }
    const bool is_table = is_table_name(i > 1 ? tokens[i - 2] : Token{}, last, tokens[i]);
    text += !tokens[i].is_name() ? std::string(tokens[i].text)
            : is_table           ? display(tokens[i].value())
                                 : display(to_lower(tokens[i].value()));
    text += ' ';
  }
  return replace_all(trim(text), "current_timestamp ( )", "current_timestamp");
}

// MySQL quotes a number that is a default, and MariaDB does not.
std::string default_form(const std::string& sql) {
  const bool is_number = !sql.empty() && sql.find_first_not_of("-.0123456789") == std::string::npos;
  return is_number ? enclose(sql, '\'') : words(sql);
}

// InnoDB treats RESTRICT and NO ACTION alike, and each server leaves another one unsaid.
std::string foreign_key_form(const std::string& sql) {
  std::string form = words(sql);
  for (const char* clause : {" on delete restrict", " on delete no action", " on update restrict",
                             " on update no action"}) {
    form = replace_all(form, clause, "");
  }
  return form;
}

}  // namespace

Spec canonical_spec(const Object& object, const Snapshot& state) {
  Spec spec = object.spec;
  for (const Attribute attribute :
       AttributeList{kPosition, kOptionalDefault, kUnnamed, kFeatures, kPeriods, kDoubt}) {
    spec.erase(attribute);
  }
  for (const Attribute attribute : AttributeList{kGenerated, kExtra, kPartitioning}) {
    spec.set(attribute, words(spec[attribute]));
  }
  spec.set(kDefinition, object.kind == kForeignKey ? foreign_key_form(spec[kDefinition])
                                                   : words(spec[kDefinition]));
  spec.set(kFeatures, is_versioned(object) ? "versioned" : "");
  const std::string row_format = std::string(kOptionPrefix) + "ROW_FORMAT";
  if (spec[std::string(kOptionPrefix) + "ENGINE"] == "InnoDB" &&
      spec[row_format] ==
          (state.settings.has("row_format") ? state.settings["row_format"] : "DYNAMIC")) {
    spec.erase(row_format);
  }
  spec.set(kDefault, default_form(spec[kDefault]));
  spec.set(kType, canonical_type(spec[kType]));
  if (spec[kCollation].starts_with("utf8_")) {
    spec.set(kCollation, "utf8mb3" + spec[kCollation].substr(4));
  }
  return spec;
}

}  // namespace lockstep::schema::mysql
