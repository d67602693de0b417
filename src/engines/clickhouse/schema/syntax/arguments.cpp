#include "base/secrets.h"
#include "base/text.h"
#include "engines/clickhouse/schema/syntax/grammar.h"

namespace lockstep::schema::clickhouse {
namespace {

using Kind = Expression::Kind;

constexpr size_t kNowhere = std::string::npos;

size_t database_position(std::string_view engine) {
  if (is_listed(engine, "distributed cluster clusterallreplicas")) {
    return 1;
  }
  return is_listed(engine, "buffer merge") ? 0 : kNowhere;
}

// After a bucket's URL comes either a key and its secret, or a format.
bool is_access_key(const std::string& argument) {
  const std::string text = to_lower(argument);
  for (const char* start :
       {"'nosign",  "'auto",   "'csv",    "'tsv",       "'tab",    "'json", "'parquet", "'orc",
        "'avro",    "'arrow",  "'native", "'rowbinary", "'values", "'line", "'raw",     "'proto",
        "'msgpack", "'custom", "'regexp", "'bson",      "'npy",    "'tskv"}) {
    if (text.starts_with(start)) {
      return false;
    }
  }
  return true;
}

// Whether the argument that follows `before` is a password or a key.
bool is_secret_position(std::string_view engine, const Texts& before) {
  const size_t position = before.size();
  if (is_listed(engine, "mysql postgresql materializedpostgresql mongodb")) {
    return position == 4;
  }
  if (is_listed(engine, "remote remotesecure")) {
    return position > 2 && position == (contains(before[1], ".") ? 3U : 4U);
  }
  if (is_listed(engine, "s3 s3queue gcs cosn oss deltalake hudi iceberg icebergs3")) {
    return position == 2 && is_access_key(before[1]);
  }
  if (is_listed(engine, "azureblobstorage azurequeue")) {
    return position == 4 && is_access_key(before[3]);
  }
  return engine == "redis" && position == 2;
}

// headers('Authorization' = '...', ...), of which any value may be a credential.
std::string read_headers(Cursor& in) {
  in.next();
  in.expect("(");
  Texts pairs;
  do {
    const std::string name = read_operand(in).text;
    in.expect("=");
    pairs.push_back(name + '=' + hide_secret(in, read_expression(in)).text);
  } while (in.accept(","));
  in.expect(")");
  return make_call("headers", std::move(pairs)).text;
}

// Outside the MergeTree family a bare name is a string, and the server stores it as one.
std::string read_argument(Cursor& in, const std::string& engine, const Texts& before) {
  if (is_one_of(in.peek(), "SELECT WITH")) {
    return '(' + read_query(in).text + ')';
  }
  if (in.peek(1).is("=") && is_secret_name(in.peek().text)) {
    const std::string name = in.name();
    in.next();
    return name + '=' + hide_secret(in, read_expression(in)).text;
  }
  if (in.peek().is("HEADERS") && in.peek(1).is("(")) {
    return read_headers(in);
  }
  if (engine == "dictionary" && in.peek().is_name()) {
    return string_literal(in.used_relation());
  }
  const size_t start = in.position();
  Expression value = read_expression(in);
  if (in.position() != start + 1 || engine.ends_with("mergetree") ||
      (value.kind != Kind::name && value.kind != Kind::string)) {
    return value.text;
  }
  value = hide_in_url(in, make_string(in.token(start).value()));
  if (is_secret_position(engine, before)) {
    return hide_secret(in, value).text;
  }
  const size_t database = database_position(engine);
  if (before.size() == database && in.own_databases.contains(value.head)) {
    in.replace(start, "currentDatabase()");
    return "currentdatabase()";
  }
  if (database != kNowhere && before.size() == database + 1 &&
      before.back() == "currentdatabase()" && engine != "merge") {
    in.uses.insert(shown_name(value.head));
  }
  return value.text;
}

}  // namespace

Expression read_engine(Cursor& in) {
  const std::string engine = to_lower(in.name());
  Texts arguments;
  if (in.accept("(") && !in.accept(")")) {
    do {
      arguments.push_back(read_argument(in, engine, arguments));
    } while (in.accept(","));
    in.expect(")");
  }
  return make_call(engine, std::move(arguments));
}

bool is_secret_name(std::string_view name) {
  const std::string lower = to_lower(name);
  return lower.ends_with("password") || contains(lower, "secret") || lower.ends_with("_token") ||
         lower == "account_key";
}

Expression hide_in_url(Cursor& in, Expression value) {
  const std::string masked = mask_passwords(value.head);
  if (value.kind != Kind::string || masked == value.head) {
    return value;
  }
  value = make_string(replace_all(masked, "***", kHidden));
  in.replace(in.position() - 1, value.text);
  return value;
}

Expression hide_secret(Cursor& in, Expression value) {
  if (value.kind != Kind::string) {
    return value;
  }
  Expression hidden = make_string(std::string(kHidden));
  if (!value.head.empty()) {
    size_t last = in.position() - 1;
    while (in.token(last).is(")")) {
      --last;
    }
    in.replace(last, hidden.text);
  }
  return hidden;
}

}  // namespace lockstep::schema::clickhouse
