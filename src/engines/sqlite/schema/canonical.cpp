#include "engines/sqlite/schema/canonical.h"

#include <algorithm>

#include "base/text.h"
#include "engines/sqlite/schema/catalog.h"

namespace lockstep::schema::sqlite {
namespace {

using namespace ddl;

// SQLite takes "Text" for a string if nothing has that name, and a string's case counts.
bool may_be_string(const Token& token, const Snapshot& state) {
  if (!token.text.starts_with('"') || token.text == to_lower(token.text)) {
    return false;
  }
  const std::string name = display(token.value());
  return std::ranges::none_of(state.objects, [&](const auto& entry) {
    const std::string_view id = entry.first;
    return id.size() > name.size() &&
           equal_ignoring_case(id.substr(id.size() - name.size()), name) &&
           contains(". ", id.substr(id.size() - name.size() - 1, 1));
  });
}

std::string words(Span tokens, const Snapshot& state) {
  std::string text;
  for (const Token& token : tokens) {
    if (token.kind == Token::Kind::name && !may_be_string(token, state)) {
      text += display(to_lower(token.value())) + ' ';
    } else if (token.kind == Token::Kind::word) {
      text += token.is("ASC") ? "" : to_lower(token.text) + ' ';
    } else {
      text.append(token.text).push_back(' ');
    }
  }
  return std::string(trim(text));
}

Span without_brackets(Span tokens) {
  for (Cursor cursor(tokens); cursor.sees("("); cursor = Cursor(tokens)) {
    const Span inside = cursor.take_inside();
    if (!cursor.at_end()) {
      break;
    }
    tokens = inside;
  }
  return tokens;
}

// A bare or quoted name after DEFAULT is a string.
std::string default_form(const std::string& sql, const Snapshot& state) {
  const Tokens tokens = tokenize(sql);
  if (tokens.size() == 1 && tokens[0].is_name() && !is_digit(sql[0]) &&
      !tokens[0].is_any({"TRUE", "FALSE", "CURRENT_TIME", "CURRENT_DATE", "CURRENT_TIMESTAMP"})) {
    return enclose(tokens[0].value(), '\'');
  }
  const std::string form = words(without_brackets(tokens), state);
  return form == "true" ? "1" : form == "false" ? "0" : form == "null" ? "" : form;
}

std::string name_list(const std::vector<std::string>& names) {
  std::string list;
  for (const std::string& name : names) {
    list += (list.empty() ? "" : ", ") + display(to_lower(name));
  }
  return list;
}

std::vector<std::string> key_of_table(const std::string& name, const Snapshot& state) {
  const std::string wanted = make_id(kConstraint, display(name) + ".primary_key");
  const auto found = std::ranges::find_if(
      state.objects, [&](const auto& entry) { return equal_ignoring_case(entry.first, wanted); });
  return found == state.objects.end() ? std::vector<std::string>() : key_columns(found->second);
}

std::string foreign_key_form(Cursor cursor, const Snapshot& state) {
  const std::string columns = name_list(names_in(cursor.take_inside()));
  cursor.accept("REFERENCES");
  const std::string table = cursor.take_value();
  const std::string referenced =
      name_list(cursor.sees("(") ? names_in(cursor.take_inside()) : key_of_table(table, state));
  std::string form = fmt::format("foreign key ({}) references {} ({})", columns,
                                 display(to_lower(table)), referenced);
  for (const std::string_view event : {"on delete", "on update"}) {
    Cursor action = cursor;
    if (action.skip_past(event) && !action.sees("NO ACTION")) {
      form += fmt::format(" {} {}", event,
                          words(action.take_until({"ON", "MATCH", "NOT", "DEFERRABLE"}), state));
    }
  }
  const bool is_deferred =
      !Cursor(cursor).skip_past("NOT DEFERRABLE") && cursor.skip_past("INITIALLY DEFERRED");
  return form + (is_deferred ? " deferrable initially deferred" : "");
}

// Only a check's name is ever seen again: in the message of its failure.
Spec constraint_spec(const Object& constraint, const Snapshot& state) {
  const Tokens tokens = tokenize(constraint.spec[kDefinition]);
  Cursor cursor(tokens);
  Spec spec;
  if (cursor.accept("FOREIGN KEY")) {
    spec.set(kDefinition, foreign_key_form(cursor, state));
  } else if (cursor.accept("CHECK")) {
    spec.set(kDefinition, "check ( " + words(without_brackets(cursor.take()), state) + " )");
    spec.set(kLabel, constraint.spec[kLabel]);
  } else {
    spec.set(kDefinition, replace_all(words(tokens, state), " on conflict abort", ""));
  }
  return spec;
}

// Where a column has an affinity, '0' and 0 are stored alike.
std::string unquoted_integer(const std::string& form, const std::string& type) {
  const std::string digits = replace_all(form, "'", "");
  const std::optional<int64_t> number = parse_integer(digits);
  const bool converts = !type.empty() && type != "any" && !contains(type, "blob");
  return converts && number && std::to_string(*number) == digits && form == enclose(digits, '\'')
             ? digits
             : form;
}

Spec column_spec(const Object& column, const Snapshot& state) {
  Spec spec;
  for (const auto& [name, value] : column.spec) {
    spec.set(name, name == kDefault ? default_form(value, state) : words(tokenize(value), state));
  }
  spec.set(kDefault, unquoted_integer(spec[kDefault], spec[kType]));
  if (spec[kGenerated].ends_with(" virtual")) {
    spec.set(kGenerated, spec[kGenerated].substr(0, spec[kGenerated].rfind(' ')));
  }
  if (spec.has(kCollation)) {
    const std::string collation = to_lower(own_name(spec[kCollation]));
    spec.set(kCollation, collation == "binary" ? "" : collation);
  }
  spec.erase(kPosition);
  spec.erase(kOptionalDefault);
  return spec;
}

}  // namespace

Spec canonical_spec(const Object& object, const Snapshot& state) {
  if (object.kind == kColumn) {
    return column_spec(object, state);
  }
  if (object.kind == kConstraint) {
    return constraint_spec(object, state);
  }
  Spec spec = object.spec;
  const std::string form = words(tokenize(object.spec[kDefinition]), state);
  spec.set(kDefinition, object.kind == kTrigger ? replace_all(form, " for each row ", " ") : form);
  return spec;
}

}  // namespace lockstep::schema::sqlite
