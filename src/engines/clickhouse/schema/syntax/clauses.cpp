#include "engines/clickhouse/schema/syntax/clauses.h"

#include "base/text.h"

namespace lockstep::schema::clickhouse {
namespace {

std::string read_codecs_text(Cursor& in) {
  Texts codecs;
  for (const Expression& codec : read_codecs(in)) {
    codecs.push_back(codec.text);
  }
  return join(codecs, ",");
}

std::string read_ttl_grouping(Cursor& in) {
  std::string text = " GROUP BY " + join(read_expressions(in), ",");
  if (in.accept("SET")) {
    do {
      text += " SET " + read_expression(in).text;
    } while (in.peek(2).is("=") && in.accept(","));
  }
  return text;
}

std::string read_ttl_action(Cursor& in) {
  if (in.at("TO DISK") || in.at("TO VOLUME")) {
    in.next();
    const std::string place = to_upper(in.next().text);
    const bool if_exists = in.accept("IF EXISTS");
    return fmt::format(" TO {}{} {}", place, if_exists ? "?" : "", string_literal(in.string()));
  }
  if (in.accept("RECOMPRESS CODEC")) {
    return " RECOMPRESS " + read_codecs_text(in);
  }
  if (in.accept("GROUP BY")) {
    return read_ttl_grouping(in);
  }
  in.accept("DELETE");
  return " DELETE" + (in.accept("WHERE") ? " WHERE " + read_expression(in).text : "");
}

// The server carries 60 MINUTE over into 1 HOUR, and 12 MONTH into 1 YEAR.
std::string read_period(Cursor& in) {
  static const std::map<std::string, std::pair<uint64_t, uint64_t>> lengths{
      {"second", {0, 1}},    {"minute", {0, 60}}, {"hour", {0, 3600}}, {"day", {0, 86400}},
      {"week", {0, 604800}}, {"month", {1, 0}},   {"quarter", {3, 0}}, {"year", {12, 0}}};
  uint64_t months = 0;
  uint64_t seconds = 0;
  do {
    const auto count = parse_integer(in.peek().text);
    const auto length = lengths.find(interval_unit(in.peek(1)));
    if (!count || length == lengths.end()) {
      in.fail("a period such as 1 HOUR");
    }
    months += static_cast<uint64_t>(*count) * length->second.first;
    seconds += static_cast<uint64_t>(*count) * length->second.second;
    in.move_to(in.position() + 2);
  } while (in.peek().kind == Token::Kind::number);
  return fmt::format(" {} MONTH {} SECOND", months, seconds);
}

}  // namespace

void Dialect::apply(const Settings& settings) {
  if (const auto found = settings.find("flatten_nested"); found != settings.end()) {
    flatten_nested = found->second.canonical != "0";
  }
  if (const auto found = settings.find("data_type_default_nullable"); found != settings.end()) {
    nullable_by_default = found->second.canonical != "0";
  }
}

Texts read_key(Cursor& in) {
  Expression key = read_expression(in);
  in.accept("ASC");
  if (in.accept("DESC")) {
    return {key.text + " DESC"};
  }
  return key.is_call("tuple") ? std::move(key.arguments) : Texts{std::move(key.text)};
}

std::string read_ttl(Cursor& in) {
  Texts rules;
  do {
    rules.push_back(read_expression(in).text);
    rules.back() += read_ttl_action(in);
    // In ALTER, a comma may also start the next command.
  } while (
      !(is_one_of(in.peek(1), "ADD DROP MODIFY RENAME RESET REMOVE MATERIALIZE COMMENT CLEAR") &&
        in.peek(2).is_name()) &&
      in.accept(","));
  return join(rules, "; ");
}

std::vector<Expression> read_codecs(Cursor& in) {
  std::vector<Expression> codecs;
  in.expect("(");
  do {
    Expression codec = read_engine(in);
    const bool is_usual = is_listed(codec.text, "zstd(1) lz4hc(0) lz4hc(9) fpc(12)");
    codecs.push_back(is_usual ? make_call(codec.head, {}) : std::move(codec));
  } while (in.accept(","));
  in.expect(")");
  return codecs;
}

std::string read_default(Cursor& in) {
  std::string kind = to_upper(in.next().text);
  if (kind == "EPHEMERAL" &&
      (in.at_end() || is_one_of(in.peek(), ", ) COMMENT CODEC TTL SETTINGS AFTER FIRST"))) {
    return kind;
  }
  const Expression value = read_expression(in);
  return kind == "EPHEMERAL" && value.is_call("defaultvalueoftypename") ? kind
                                                                        : kind + ' ' + value.text;
}

std::string read_index(Cursor& in) {
  const std::string key = join(read_key(in), ",");
  in.expect("TYPE");
  const Expression type = read_engine(in);
  std::string granularity = type.head == "vector_similarity" ? "100000000" : "1";
  if (in.accept("GRANULARITY")) {
    granularity = read_operand(in).text;
  }
  // The server gives a text index one granule for each part, whatever is asked.
  return fmt::format("{} TYPE {} GRANULARITY {}", key,
                     type.text == "bloom_filter(0.025.)" ? "bloom_filter()" : type.text,
                     type.head == "text" ? "" : granularity);
}

std::string read_projection(Cursor& in) {
  std::string text;
  if (in.accept("INDEX")) {
    text = "INDEX " + join(read_expressions(in), ",");
    in.expect("TYPE");
    text += " TYPE " + read_engine(in).text;
  } else {
    in.expect("(");
    text = read_query(in).text;
    in.expect(")");
  }
  if (in.accept("WITH SETTINGS (")) {
    text += " WITH " + canonical_text(read_settings(in));
    in.expect(")");
  }
  return text;
}

std::string read_constraint(Cursor& in) {
  if (!is_one_of(in.peek(), "CHECK ASSUME")) {
    in.fail("CHECK or ASSUME");
  }
  const std::string kind = to_upper(in.next().text);
  return kind + ' ' + read_expression(in).text;
}

std::string read_refresh(Cursor& in) {
  std::string text;
  for (const char* keyword : {"EVERY", "AFTER", "OFFSET", "RANDOMIZE FOR"}) {
    text += in.accept(keyword) ? keyword + read_period(in) : "";
  }
  Names sources;
  for (bool more = in.accept("DEPENDS ON"); more; more = in.accept(",")) {
    sources.insert(in.used_relation());
  }
  if (text.empty() && sources.empty()) {
    in.fail("EVERY or AFTER");
  }
  text += " DEPENDS ON " + join({sources.begin(), sources.end()}, ",");
  return text + (in.accept("SETTINGS") ? " SETTINGS " + canonical_text(read_settings(in)) : "");
}

Settings parse_settings(std::string_view text) {
  return text.empty() ? Settings() : read_whole(text, read_settings);
}

std::string settings_text(const Settings& settings) {
  Texts pairs;
  for (const auto& [name, value] : settings) {
    pairs.push_back(name + " = " + value.text);
  }
  return join(pairs, ", ");
}

}  // namespace lockstep::schema::clickhouse
