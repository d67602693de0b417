#include "engines/sqlite/schema/scratch.h"

#include <algorithm>

#include "base/text.h"
#include "engines/sqlite/schema/catalog.h"
#include "engines/sqlite/schema/engine.h"
#include "schema/lint/snapshot_witness.h"
#include "schema/states/rejections.h"

namespace lockstep::schema::sqlite {
namespace {

using namespace ddl;

// A trigger's body holds semicolons, and ends with "; END".
void follow_trigger(Span tokens, Nesting& open) {
  const Cursor cursor(tokens);
  const bool is_trigger = cursor.sees("CREATE TRIGGER") || cursor.sees("CREATE TEMP TRIGGER") ||
                          cursor.sees("CREATE TEMPORARY TRIGGER");
  open.blocks = is_trigger && !Cursor(tokens.last(2)).sees("; END") ? 1 : 0;
}

bool take_dot_command(const Token& token, bool is_first, Lexer& lexer) {
  if (!is_first || !token.is(".")) {
    return false;
  }
  if (const std::string_view line = lexer.take_line(); !line.starts_with("bail")) {
    throw make_error("STATEMENT_REFUSED",
                     "{}: .{} is a command of the sqlite3 shell, not SQL; remove it",
                     lexer.place(token), line.substr(0, line.find(' ')));
  }
  return true;
}

bool reaches_files(Cursor statement) {
  if (statement.accept("PRAGMA")) {
    return std::ranges::any_of(statement.rest(), [](const Token& token) {
      return to_lower(token.value()).ends_with("_store_directory");
    });
  }
  return statement.sees("ATTACH") || (statement.sees("VACUUM") && statement.skip_past("INTO"));
}

// The shell's .schema prints SQLite's own tables, which no statement may create.
bool is_internal(Cursor statement) {
  return statement.accept("CREATE TABLE") &&
         to_lower(statement.take_value()).starts_with("sqlite_");
}

// A writer has the whole database to itself.
class MemoryWitness : public lint::SnapshotWitness {
 public:
  explicit MemoryWitness(Scratch& scratch)
      : SnapshotWitness(engine(), scratch, kRules), scratch_(scratch) {}

 private:
  lint::Findings execute(const SqlFile& statement, Span tokens, const std::string& table) override {
    scratch_.run({statement});
    if (table.empty() || !tokens[0].is("CREATE")) {
      return {};
    }
    return {{lint::kLongLock, table,
             fmt::format("scans {} while it blocks every writer of the database", table),
             "run it when writers can wait, and accept this"}};
  }

  Scratch& scratch_;
};

class MemoryScratch : public Scratch {
 public:
  explicit MemoryScratch(SessionOptions session) : session_(std::move(session)) {}

  void reset() override { client_.emplace(session_); }

  void run(const std::vector<SqlFile>& files) override {
    std::vector<std::pair<const SqlFile*, std::string_view>> statements;
    for (const SqlFile& file : files) {
      for (const std::string_view sql : split_statements(file.name, file.text, kRules)) {
        const Tokens tokens = tokenize(sql);
        if (reaches_files(Cursor(tokens))) {
          throw make_error("STATEMENT_REFUSED", "{}: {} ... would use another file; remove it",
                           place_of(file.name, file.text, sql), tokens.front().text);
        }
        if (!is_internal(Cursor(tokens))) {
          statements.emplace_back(&file, sql);
        }
      }
    }
    for (const auto& [file, sql] : statements) {
      try {
        run_statement(*client_, sql);
      } catch (const Error& error) {
        throw error.within(place_of(file->name, file->text, sql));
      }
    }
  }

  // A dump writes its virtual tables straight into the catalog, which must then be read again.
  Snapshot read() override {
    client_->execute("PRAGMA writable_schema = RESET");
    return read_catalog(*client_);
  }

  std::unique_ptr<lint::Witness> watch() override { return std::make_unique<MemoryWitness>(*this); }

  Snapshot load(const Declaration& declaration) override {
    reset();
    std::vector<Unmodelled> rejected;
    declaration.from_models ? create_models(declaration.files, rejected) : run(declaration.files);
    Snapshot snapshot = read();
    std::ranges::copy(rejected, std::back_inserter(snapshot.unmodelled));
    std::ranges::sort(snapshot.unmodelled);
    snapshot.from_models = declaration.from_models;
    for (const PythonDefault& each : declaration.python_defaults) {
      const auto column =
          snapshot.objects.find(make_id(kColumn, display(each.table) + '.' + display(each.column)));
      if (column != snapshot.objects.end() && !column->second.spec.has(kGenerated)) {
        column->second.spec.set(kDefault, each.literal);
        column->second.spec.set(kOptionalDefault,
                                declaration.python_defaults_are_optional ? "true" : "");
      }
    }
    return snapshot;
  }

 private:
  void create_models(const std::vector<SqlFile>& files, std::vector<Unmodelled>& rejected) {
    for (const SqlFile& file : files) {
      const Attempt attempt = [&](const std::string& sql) { run({{file.name, sql}}); };
      for (const std::string_view sql : split_statements(file.name, file.text, kRules)) {
        create_or_reject(std::string(sql), kRules, attempt, rejected);
      }
    }
  }

  SessionOptions session_;
  std::optional<Client> client_;
};

}  // namespace

const LexicalRules kRules{
    .name_quotes = "\"`[", .take_command = take_dot_command, .follow_nesting = follow_trigger};

void run_statement(const Client& client, std::string_view sql) {
  for (auto statement = client.prepare(std::string(sql)); statement.step();) {
  }
}

std::unique_ptr<Scratch> open_memory_scratch(const SessionOptions& session) {
  return std::make_unique<MemoryScratch>(session);
}

}  // namespace lockstep::schema::sqlite
