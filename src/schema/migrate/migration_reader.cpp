#include <xxhash.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "schema/ddl/cursor.h"
#include "schema/migrate/migration.h"

namespace lockstep::schema::migrate {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHeader = "lockstep migration, format ";

std::string digest(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

// A line that is only a comment.
struct Remark {
  std::string_view line;
  std::string words;  // In lower case, and without decoration: "-- Rollback: --" is "rollback".
};

std::vector<Remark> remarks_in(std::string_view text) {
  constexpr const char* kDecoration = "-=: \t\r";
  std::vector<Remark> remarks;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (const size_t first = line.find_first_not_of(kDecoration);
        trim(line).starts_with("--") && first != std::string_view::npos) {
      remarks.push_back(
          {line, to_lower(line.substr(first, line.find_last_not_of(kDecoration) + 1 - first))});
    }
  }
  return remarks;
}

class Parser {
 public:
  Parser(const SqlFile& file, const Driver& driver)
      : file_(file),
        driver_(driver),
        remarks_(remarks_in(file.text)),
        statements_(driver.split(file)) {}

  void parse(Migration& migration) const {
    check_remarks();
    const std::string_view text = file_.text;
    const size_t rollback = find_marker("rollback").value_or(text.size());
    const size_t upgrade = find_marker("upgrade").value_or(0);
    if (upgrade > rollback ||
        (!statements_.empty() && statements_.front().data() < text.data() + upgrade)) {
      throw invalid(text.substr(upgrade),
                    "-- upgrade must come before all SQL, and before -- rollback");
    }
    migration.upgrade = section(upgrade, rollback);
    if (rollback < text.size()) {
      migration.rollback = section(rollback, text.size());
    }
  }

 private:
  Error invalid(std::string_view at, std::string_view message) const {
    return make_error("INVALID_MIGRATION", "{}: {}", place_of(file_.name, file_.text, at), message);
  }

  bool is_in_statement(const Remark& remark) const {
    const auto after =
        std::ranges::upper_bound(statements_, remark.line.data(), {}, &std::string_view::data);
    return after != statements_.begin() && remark.line.data() < std::prev(after)->end();
  }

  // Under another tool's marker, the rollback would run as a part of the upgrade.
  void check_remarks() const {
    for (const Remark& remark : remarks_) {
      const std::string& words = remark.words;
      if (words.starts_with(kHeader) && words.substr(kHeader.size()) != "1") {
        throw make_error("FORMAT_TOO_NEW",
                         "{}: this release reads migrations of format 1; upgrade Lockstep",
                         file_.name);
      }
      if (!is_in_statement(remark) &&
          (words == "down" || words == "downgrade" || words == "migrate:down" ||
           words == "+goose down" || words == "+migrate down")) {
        throw invalid(remark.line, "the line that starts the reverse is -- rollback");
      }
    }
  }

  // A routine's body may hold the same comment.
  std::optional<size_t> find_marker(std::string_view word) const {
    std::optional<size_t> found;
    const Remark* enclosed = nullptr;
    for (const Remark& remark : remarks_) {
      if (remark.words != word) {
        continue;
      }
      if (is_in_statement(remark)) {
        enclosed = &remark;
      } else if (std::exchange(found, remark.line.data() - file_.text.data())) {
        throw invalid(remark.line, fmt::format("there is a second -- {} line", word));
      }
    }
    if (!found && enclosed != nullptr) {
      throw invalid(enclosed->line,
                    fmt::format("-- {} stands inside a statement; end that one first", word));
    }
    return found;
  }

  void follow_directives(std::string_view gap, bool& allows_transactions) const {
    for (const Remark& remark : remarks_in(gap)) {
      const std::string words = replace_all(remark.words, " ", "");
      if (words == "transaction:on" || words == "transaction:off") {
        allows_transactions = words.ends_with("on");
      } else if (words.starts_with("transaction:")) {
        throw invalid(remark.line, "write -- transaction: on, or -- transaction: off");
      }
    }
  }

  Section section(size_t begin, size_t end) const {
    const char* const text = file_.text.data();
    size_t line = 1 + static_cast<size_t>(std::count(text, text + begin, '\n'));
    Section section{.source = {file_.name, std::string(line - 1, '\n') +
                                               file_.text.substr(begin, end - begin)}};
    std::string_view last = std::string_view(file_.text).substr(begin, 0);
    bool allows_transactions = true;
    bool follows_boundary = false;
    for (const std::string_view sql : statements_) {
      if (sql.data() < text + begin || sql.data() >= text + end) {
        continue;
      }
      follow_directives({last.end(), sql.begin()}, allows_transactions);
      line += static_cast<size_t>(std::count(last.begin(), sql.begin(), '\n'));
      last = sql;
      const Role role = driver_.role_of(sql);
      if (role == Role::refused) {
        throw invalid(sql, "a migration can neither roll itself back nor switch databases");
      }
      if (role != Role::boundary) {
        section.statements.push_back(
            {.sql = std::string(sql),
             .line = line,
             .is_setting = role == Role::setting || role == Role::solitary_setting,
             .transactional =
                 allows_transactions && (role == Role::transactional || role == Role::setting),
             .follows_boundary = follows_boundary});
      }
      follows_boundary = role == Role::boundary;
    }
    return section;
  }

  const SqlFile& file_;
  const Driver& driver_;
  std::vector<Remark> remarks_;
  std::vector<std::string_view> statements_;
};

std::vector<std::string> sql_files_in(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    const std::string name = to_lower(at->path().filename().string());
    if (name.ends_with(".sql") && !name.starts_with('.')) {
      paths.push_back(at->path());
    }
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    throw make_error("FILE_UNREADABLE", "cannot read {}: {}", folder, error.message());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

Migration parse_migration(const SqlFile& file, const Driver& driver) {
  // Line ends and the space around the text are what editors and checkouts change by themselves.
  Migration migration{.file = fs::path(file.name).filename(),
                      .checksum = digest(replace_all(trim(file.text), "\r\n", "\n"))};
  const size_t digits = migration.file.find_first_not_of("0123456789");
  migration.number = parse_integer(migration.file.substr(0, digits)).value_or(0);
  if (!migration.file.starts_with("R_") &&
      (migration.number <= 0 || migration.file[digits] != '_')) {
    throw make_error("INVALID_MIGRATION",
                     "{}: a migration's name is a number from 1, an underscore and words, as in "
                     "0001_add_users.sql; that of a repeatable one starts with R_",
                     file.name);
  }
  Parser(file, driver).parse(migration);
  return migration;
}

Section parse_upgrade(const SqlFile& file, const Driver& driver) {
  Migration migration;
  Parser(file, driver).parse(migration);
  return std::move(migration.upgrade);
}

std::vector<Migration> read_migrations(const std::string& folder, const Driver& driver) {
  std::vector<Migration> migrations;
  for (const std::string& path : sql_files_in(folder)) {
    migrations.push_back(parse_migration(read_sql_file(path), driver));
  }
  std::ranges::stable_sort(migrations, {}, [](const Migration& each) {
    return std::pair(each.is_repeatable(), each.number);
  });
  return migrations;
}

Statements first_batch(Statements statements) {
  size_t size = 1;
  while (statements.front().transactional && size < statements.size() &&
         statements[size].transactional && !statements[size].follows_boundary) {
    ++size;
  }
  return statements.first(size);
}

std::string checksum_of(Statements statements) {
  std::string text;
  for (const Statement& statement : statements) {
    text.append(statement.sql).push_back('\0');
  }
  return digest(text);
}

}  // namespace lockstep::schema::migrate
