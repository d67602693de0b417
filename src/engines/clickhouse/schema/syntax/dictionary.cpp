#include "base/text.h"
#include "engines/clickhouse/schema/syntax/clauses.h"

namespace lockstep::schema::clickhouse {
namespace {

struct Option {
  std::string value;  // A name and a string are the same.
  size_t start = 0;
  size_t end = 0;
};
using Options = std::multimap<std::string, Option>;

std::string text_of_options(const Options& options) {
  Texts pairs;
  for (const auto& [name, option] : options) {
    pairs.push_back(name + ' ' + string_literal(option.value));
  }
  return '(' + join(pairs, " ") + ')';
}

Options read_pairs(Cursor& in);

std::string read_value(Cursor& in, const std::string& name, const Options& before) {
  if (in.at("(") && in.peek(1).is_name()) {
    const Options inner = read_pairs(in);
    return inner.empty() ? "" : text_of_options(inner);
  }
  if (in.accept("( )") || in.at(")")) {
    return "";
  }
  Expression value = in.at("-") ? read_expression(in) : read_operand(in);
  const bool is_header = name == "value" && before.contains("name");
  if (is_secret_name(name) || is_header) {
    value = hide_secret(in, value);
  } else if (is_listed(name, "url uri connection_string")) {
    value = hide_in_url(in, value);
  }
  return value.kind == Expression::Kind::string ? value.head : value.text;
}

// (NAME VALUE NAME VALUE ...), in any order.
Options read_pairs(Cursor& in) {
  const Cursor::Nesting nesting(in);
  Options options;
  in.expect("(");
  while (!in.accept(")")) {
    const size_t start = in.position();
    const std::string name = to_lower(in.name());
    std::string value = read_value(in, name, options);
    options.emplace(name, Option{.value = std::move(value), .start = start, .end = in.position()});
    in.accept(",");
  }
  return options;
}

// Without DB, a source on this server is in the dictionary's own database.
void localize(Cursor& in, Options& options) {
  const auto host = options.find("host");
  if (host != options.end() && !is_listed(host->second.value, "localhost 127.0.0.1")) {
    return;
  }
  if (const auto database = options.find("db"); database != options.end()) {
    if (!in.own_databases.contains(database->second.value) &&
        database->second.value != "currentdatabase()") {
      return;
    }
    for (size_t i = database->second.start; i < database->second.end; ++i) {
      in.replace(i, "");
    }
    options.erase(database);
  }
  if (const auto table = options.find("table"); table != options.end()) {
    in.uses.insert(shown_name(table->second.value));
  }
}

std::string read_attribute(Cursor& in) {
  std::string text = shown_name(in.name());
  text += ' ' + read_type(in).text();
  Names properties;
  while (is_one_of(in.peek(),
                   "DEFAULT EXPRESSION HIERARCHICAL BIDIRECTIONAL INJECTIVE IS_OBJECT_ID")) {
    const bool has_value = is_one_of(in.peek(), "DEFAULT EXPRESSION");
    const std::string word = to_upper(in.next().text);
    properties.insert(has_value ? word + ' ' + read_expression(in).text : word);
  }
  return text + ' ' + join({properties.begin(), properties.end()}, " ");
}

void read_bracketed_settings(Cursor& in, Spec& spec) {
  const bool has_brackets = in.accept("(");
  spec.set("settings", text_of(in, read_settings));
  if (has_brackets) {
    in.expect(")");
  }
}

}  // namespace

std::string read_attributes(Cursor& in) {
  Texts attributes;
  in.expect("(");
  do {
    attributes.push_back(read_attribute(in));
  } while (in.accept(",") && !in.at(")"));
  in.expect(")");
  return join(attributes, ", ");
}

std::string read_source(Cursor& in) {
  in.expect("(");
  const std::string kind = to_lower(in.name());
  Options options = read_pairs(in);
  in.expect(")");
  if (kind == "clickhouse") {
    localize(in, options);
  }
  return kind + text_of_options(options);
}

std::string read_options(Cursor& in) { return text_of_options(read_pairs(in)); }

std::string read_lifetime(Cursor& in) {
  if (in.peek(1).kind != Token::Kind::number) {
    return read_options(in);
  }
  in.expect("(");
  const std::string longest = read_operand(in).text;
  in.expect(")");
  return text_of_options({{"min", {"0"}}, {"max", {longest}}});
}

void read_dictionary(Cursor& in, Spec& spec) {
  spec.set("attributes", text_of(in, read_attributes));
  while (!in.at_end()) {
    if (in.accept("PRIMARY KEY")) {
      spec.set("primary_key", text_of(in, read_expressions));
    } else if (in.accept("SOURCE")) {
      spec.set("source", text_of(in, read_source));
    } else if (in.accept("LIFETIME")) {
      spec.set("lifetime", text_of(in, read_lifetime));
    } else if (is_one_of(in.peek(), "LAYOUT RANGE")) {
      const std::string attribute = to_lower(in.next().text);
      spec.set(attribute, text_of(in, read_options));
    } else if (in.accept("SETTINGS")) {
      read_bracketed_settings(in, spec);
    } else if (in.accept("COMMENT")) {
      spec.set("comment", in.string());
    } else {
      in.fail("PRIMARY KEY, SOURCE, LAYOUT, LIFETIME, RANGE, SETTINGS or COMMENT");
    }
  }
}

}  // namespace lockstep::schema::clickhouse
