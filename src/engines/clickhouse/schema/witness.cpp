#include "engines/clickhouse/schema/witness.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include "base/text.h"
#include "engines/clickhouse/schema/engine.h"
#include "engines/clickhouse/schema/syntax/tokens.h"
#include "schema/lint/snapshot_witness.h"

namespace lockstep::schema::clickhouse {
namespace {

class MutationWitness : public lint::SnapshotWitness {
 public:
  MutationWitness(Scratch& scratch, lockstep::clickhouse::Client& client)
      : SnapshotWitness(engine(), scratch, kRules), scratch_(scratch), client_(client) {}

  void start_migration() override {
    SnapshotWitness::start_migration();
    settings_.clear();
    new_mutations();
  }

 private:
  // Scratch forgets a SET at the end of its file.
  lint::Findings execute(const SqlFile& statement, Span tokens, const std::string& table) override {
    scratch_.run({{statement.name, settings_ + statement.text}});
    if (tokens[0].is("SET")) {
      settings_ += replace_all(text_of(tokens), "\n", " ") + "; ";
    }
    std::vector<std::string> commands = new_mutations();
    // These only remove or rename files.
    std::erase_if(commands, [](const std::string& command) {
      return std::ranges::none_of(
          std::array{"UPDATE", "DELETE", "MATERIALIZE", "MODIFY COLUMN"}, [&](const char* start) {
            return command.substr(command.starts_with('(') ? 1 : 0).starts_with(start);
          });
    });
    // Scratch skips these, since their expressions may reach beyond it.
    const auto verb = std::ranges::find_if(
        tokens, [](const Token& token) { return token.is_any({"OPTIMIZE", "UPDATE", "DELETE"}); });
    if (commands.empty() && verb != tokens.end() && tokens[0].is_any({"ALTER", "OPTIMIZE"})) {
      commands.push_back(to_upper(verb->text));
    }
    if (table.empty() || commands.empty()) {
      return {};
    }
    return {{lint::kTableRewrite, table,
             fmt::format("rewrites the parts of {}: {}", table, join(commands, ", ")),
             "add a new column in place of a changed one, or go one partition at a time with IN "
             "PARTITION"}};
  }

  std::vector<std::string> new_mutations() {
    std::vector<std::string> commands;
    for (const auto& row : client_.query("SELECT table, mutation_id, command FROM system.mutations "
                                         "WHERE database = currentDatabase() ORDER BY ALL")) {
      if (seen_.insert(join(row, "\n")).second) {
        commands.push_back(row.at(2));
      }
    }
    return commands;
  }

  Scratch& scratch_;
  lockstep::clickhouse::Client& client_;
  std::string settings_;
  std::set<std::string> seen_;
};

}  // namespace

std::unique_ptr<lint::Witness> open_witness(Scratch& scratch,
                                            lockstep::clickhouse::Client& client) {
  return std::make_unique<MutationWitness>(scratch, client);
}

}  // namespace lockstep::schema::clickhouse
