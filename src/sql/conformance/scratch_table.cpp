#include "sql/conformance/scratch_table.h"

#include <random>

#include "base/output.h"
#include "base/text.h"

namespace lockstep::conformance {

std::string select_text(Connection& connection, const std::string& query) {
  const Table table = connection.open({.query = query});
  std::string text;
  connection.read({.table = &table, .columns = {&table.columns.at(0)}},
                  [&](Row row) { text = to_text(row[0]); });
  connection.end_snapshot();
  return text;
}

Server::Server(Location location, SessionOptions options)
    : location_(std::move(location)), options_(std::move(options)) {
  const Engine& engine = engine_for(location_);
  if (engine.scratch_sql == nullptr) {
    throw make_error("USAGE", "{} runs no SQL, so there is nothing to verify; name a database",
                     location_.display());
  }
  sql_ = engine.scratch_sql(reader());
  schema_ = reader().catalog("").default_schema;
  // Ctrl-C stops the reader alone, so that the scratch table can still be dropped.
  SessionOptions unstoppable = options_;
  unstoppable.stop = {};
  writer_ = open_writer(location_, unstoppable);
}

Connection& Server::reader() {
  if (!reader_) {
    reader_ = connect(location_, options_);
  }
  return *reader_;
}

ScratchTable::Undo::~Undo() {
  try {
    writer_.execute(sql_);
  } catch (const std::exception& error) {
    print_message("lockstep: clean up by hand with " + sql_ + "; it failed here: " + error.what());
  }
}

ScratchTable::ScratchTable(Server& server, const ScratchType& type)
    : server_(server),
      name_{server.schema(), fmt::format("lockstep_verify_{:08x}", std::random_device()())},
      table_sql_(server.reader().dialect().table_name(name_)) {
  Writer& writer = server.writer();
  if (!type.create_with.empty()) {
    writer.execute(expand(type.create_with));
    drop_type_.emplace(writer, expand(type.drop_with));
  }
  writer.execute(expand(server.sql().create_table,
                        fmt::format("{0} {3}, {1} {4}, {2} {3}", quoted("n"), quoted("k"),
                                    quoted("j"), server.sql().integer, type.sql)));
  drop_table_.emplace(writer, "DROP TABLE " + table_sql_);
}

std::string ScratchTable::quoted(std::string_view column) const {
  return server_.reader().dialect().quote_name(column);
}

std::string ScratchTable::expand(const std::string& sql, const std::string& columns) const {
  return replace_all(replace_all(replace_all(sql, "{columns}", columns), "{name}", name_.name),
                     "{table}", table_sql_);
}

std::string ScratchTable::text_literal(std::string_view text) {
  if (!key_) {
    read([&](Connection&, const Table& table) { key_ = table.columns.at(1); });
  }
  return server_.reader().dialect().literal(*key_, Value::of_text(text));
}

void ScratchTable::fill(const std::vector<NewRow>& rows) {
  std::vector<std::string> tuples;
  for (const NewRow& row : rows) {
    tuples.push_back(fmt::format("({}, {}, {})", tuples.size(), row.k, row.j));
  }
  if (server_.sql().inserts_many_rows) {
    tuples = {join(tuples, ", ")};
  }
  for (const std::string& values : tuples) {
    server_.writer().execute("INSERT INTO " + table_sql_ + " VALUES " + values);
  }
}

void ScratchTable::add_index() {
  if (!server_.sql().create_index.empty()) {
    server_.writer().execute(expand(server_.sql().create_index, quoted("k") + ", " + quoted("j")));
  }
}

void ScratchTable::read(const Reading& reading) {
  try {
    Connection& connection = server_.reader();
    reading(connection, connection.open({.name = name_}));
    connection.end_snapshot();
  } catch (...) {
    // Its snapshot holds a lock that DROP TABLE would wait for.
    server_.drop_reader();
    throw;
  }
}

}  // namespace lockstep::conformance
