#include "engines/duckdb/client.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include "base/cancellation.h"
#include "base/handle.h"
#include "base/text.h"
#include "engines/columnar/decoder.h"

namespace lockstep::duckdb {
namespace {

void destroy_result(Result* result) { api().destroy_result(result); }

void free_text(char* text) { api().free(text); }

Error classify(std::string_view message) {
  message = message.substr(0, message.find("\n\nLINE "));
  if (contains(message, "Could not set lock on file")) {
    return make_error("BUSY",
                      "another program has it open for writing; run again once that has "
                      "closed it ({})",
                      message);
  }
  if (contains(message, "orrupt") || message.starts_with("Serialization Error") ||
      contains(message, "not a valid DuckDB") || contains(message, "Could not read enough bytes")) {
    return make_error("INVALID_FILE", "it is cut short or damaged; copy it again ({})", message);
  }
  if (message.starts_with("Permission Error")) {
    return make_error(
        "ACCESS_DENIED",
        "DuckDB does not read other files exactly, so name those as the location ({})", message);
  }
  if (message.starts_with("Out of Memory")) {
    return make_error("OUT_OF_MEMORY", "{}", message);
  }
  return make_error(message.starts_with("IO Error") ? "READ_FAILED" : "SQL_ERROR", "{}", message);
}

}  // namespace

Client::Client(const std::string& path, SessionOptions options, Access access)
    : options_(std::move(options)) {
  Owned config(api().destroy_config);
  api().create_config(config.out());
  for (const auto& [name, value] : std::initializer_list<Pin>{
           {"access_mode", access == Access::read_only ? "READ_ONLY" : "READ_WRITE"},
           {"autoinstall_known_extensions", "false"},
           {"autoload_known_extensions", "false"},
           {"temp_directory", spill_.path()},
           {"enable_external_access", "false"},
           {"arrow_lossless_conversion", "true"},
           {"memory_limit", "512MB"},
           {"threads", "2"}}) {
    if (api().set_config(config.get(), name.c_str(), value.c_str()) != success) {
      throw make_error("SESSION_PIN_FAILED", "DuckDB does not take the setting {}", name);
    }
  }
  // A name such as md:shop or :memory: would not be a file.
  const std::string file = std::filesystem::absolute(path);
  char* message = nullptr;
  const State state = api().open(file.c_str(), database_.out(), config.get(), &message);
  const Handle<char, free_text> owned(message);
  if (state != success || api().connect(database_.get(), connection_.out()) != success) {
    throw error(message == nullptr ? "no connection" : message);
  }
  query("SET TimeZone = 'UTC'");
}

Error Client::error(std::string_view message) const {
  return options_.stop.stop_requested() ? cancelled_error() : classify(message);
}

void Client::check(Object failure) const {
  if (const Owned owned(api().destroy_error, failure); failure != nullptr) {
    throw error(api().error_message(failure));
  }
}

void Client::prepare(const std::string& sql, Owned& statement) const {
  options_.log(sql);
  if (sql.find('\0') != std::string::npos) {
    throw make_error("SQL_ERROR", "the statement holds a zero byte");
  }
  if (api().prepare(connection_.get(), sql.c_str(), statement.out()) != success) {
    const char* const message = api().prepare_error(statement.get());
    throw error(message == nullptr ? "the statement cannot be prepared" : message);
  }
}

void Client::check_syntax(const std::string& sql) const {
  Owned statement(api().destroy_prepared);
  prepare(sql, statement);
}

std::vector<columnar::Field> Client::fields_of(Result& result, Object arrow_options) const {
  std::deque<Owned> owned;
  std::vector<Object> types;
  std::vector<const char*> names;
  for (uint64_t i = 0; i < api().column_count(&result); ++i) {
    types.push_back(owned.emplace_back(api().destroy_type, api().column_type(&result, i)).get());
    names.push_back(api().column_name(&result, i));
  }
  columnar::Imported<columnar::ArrowSchema> schema;
  check(
      api().to_arrow_schema(arrow_options, types.data(), names.data(), types.size(), schema.get()));
  return columnar::read_fields(*schema);
}

std::vector<columnar::Field> Client::read(const std::string& sql, const RowHandler& handler) const {
  const std::stop_callback interruption(options_.stop,
                                        [this] { api().interrupt(connection_.get()); });
  Owned statement(api().destroy_prepared);
  prepare(sql, statement);
  Result result{};
  const Handle<Result, destroy_result> owned(&result);
  if (api().execute(statement.get(), &result) != success) {
    throw error(api().result_error(&result));
  }
  const Owned options(api().destroy_arrow_options, api().arrow_options(&result));
  std::vector<columnar::Field> fields = fields_of(result, options.get());
  std::vector<Value> row(fields.size());
  std::vector<std::string> storage(fields.size());
  while (Object next = api().fetch_chunk(result)) {
    const Owned chunk(api().destroy_chunk, next);
    throw_if_cancelled(options_.stop);
    columnar::Imported<columnar::ArrowArray> batch;
    check(api().to_arrow_array(options.get(), next, batch.get()));
    for (int64_t index = 0; index < (*batch).length; ++index) {
      for (size_t i = 0; i < row.size(); ++i) {
        columnar::decode(fields[i], *(*batch).children[i], index, storage[i], row[i]);
      }
      handler(row);
    }
  }
  // A failure ends the chunks just as the last one does.
  if (const char* const message = api().result_error(&result)) {
    throw error(message);
  }
  return fields;
}

std::vector<Client::TextRow> Client::query(const std::string& sql) const {
  std::vector<TextRow> rows;
  read(sql, [&](Row row) {
    std::ranges::transform(row, std::back_inserter(rows.emplace_back()), to_text);
  });
  return rows;
}

}  // namespace lockstep::duckdb
