#include "engines/postgres/schema/lint/witness.h"

#include <algorithm>
#include "base/text.h"
#include "engines/postgres/schema/engine.h"
#include "engines/postgres/schema/lint/table_change.h"
#include "engines/postgres/schema/names.h"
#include "engines/postgres/schema/statements.h"
#include "engines/postgres/schema/tokens.h"
#include "schema/ddl/cursor.h"
#include "schema/lint/sweeps.h"

namespace lockstep::schema::postgres {
namespace {

using lint::Findings;

// Without rows, the planner would scan a table that it could look a key up in.
constexpr const char* kWitnessSettings =
    "SET enable_seqscan = off; SET enable_indexonlyscan = off; SET jit = off; SHOW track_counts";

struct Lock {
  std::string oid;
  std::string mode;

  std::string describe(const Relations& relations) const {
    return fmt::format("{} on {}, which blocks {}", mode, relations.at(oid).name,
                       mode == "AccessExclusiveLock" ? "reads and writes" : "writes");
  }
};

// The one that blocks the most. Nobody writes to a materialized view.
std::optional<Lock> blocking_lock(const Activity& activity, const Relations& old,
                                  const std::string& preferred) {
  for (const char* mode :
       {"AccessExclusiveLock", "ExclusiveLock", "ShareRowExclusiveLock", "ShareLock"}) {
    std::optional<Lock> found;
    for (const auto& [oid, modes] : activity.locks) {
      const auto relation = old.find(oid);
      if (relation != old.end() && modes.contains(mode) &&
          (relation->second.kind != 'm' || mode[0] == 'A') && (!found || oid == preferred)) {
        found = {oid, mode};
      }
    }
    if (found) {
      return found;
    }
  }
  return std::nullopt;
}

int64_t count_at(const std::map<std::string, int64_t>& counts, const std::string& oid) {
  return counts.contains(oid) ? counts.at(oid) : 0;
}

bool is_swept(const lint::Sweep& sweep, const std::string& name) {
  return equal_ignoring_case(unquote(last_part(name)), sweep.table) &&
         (sweep.schema.empty() || equal_ignoring_case(unquote(schema_of(name)), sweep.schema));
}

bool holds_commit(std::string_view code) {
  const std::string text = replace_all(replace_all(code, "$", " "), "'", " ");
  return std::ranges::any_of(
      tokenize(text), [](const Token& token) { return token.is_any({"COMMIT", "ROLLBACK"}); });
}

// The columns whose values ALTER ... TYPE ... USING takes from elsewhere.
std::vector<std::string> overwritten_columns(const Statement& statement) {
  const Tokens tokens = tokenize(statement.text);
  std::vector<std::string> names;
  for (const Span item : ddl::split_list(Span(tokens).subspan(1))) {
    ddl::Cursor clause(item);
    clause.skip_past("ALTER");
    clause.accept("COLUMN");
    const std::string name = clause.take_value();
    if (clause.skip_past("USING") && std::ranges::none_of(clause.rest(), [&](const Token& token) {
          return equal_ignoring_case(token.value(), name);
        })) {
      names.push_back(name);
    }
  }
  return names;
}

class ServerWitness : public lint::Witness {
 public:
  ServerWitness(const ScratchDatabase& database, RunStatement run)
      : database_(database), run_(std::move(run)) {}

  void start_migration() override {
    client_ = database_.connect();
    if (client_->execute(kWitnessSettings).back().view(0, 0) != "on") {
      throw make_error("SCRATCH_UNAVAILABLE",
                       "lint counts scans, so the scratch server needs track_counts = on");
    }
    Oids unread = all_relations(*client_);
    std::erase_if(unread, [&](const std::string& oid) { return now_.contains(oid); });
    now_.merge(read_relations(*client_, unread));
    old_ = now_;
    old_names_ = read_names(*client_);
  }

  void begin() override {
    client_->execute("BEGIN");
    activity_ = read_activity(*client_);
  }

  void commit() override { client_->execute("COMMIT"); }

  Findings run(const SqlFile& file) override {
    const Statement statement{&file, trim(file.text)};
    if (client_->in_transaction()) {
      return run_watched(statement);
    }
    if (needs_own_transactions(statement)) {
      return run_unwatched(statement);
    }
    begin();
    Findings findings = run_watched(statement);
    commit();
    return findings;
  }

  bool has(const std::string& name) override {
    if (std::exchange(is_name_list_stale_, false)) {
      present_names_.clear();
      for (const auto& [oid, relation] : read_relations(*client_, all_relations(*client_))) {
        present_names_.insert(relation.name);
        for (const auto& [number, column] : relation.columns) {
          present_names_.insert(relation.name + '.' + column.name);
        }
      }
      for (const auto& [key, id] : read_names(*client_)) {
        present_names_.emplace(name_of(id));
      }
    }
    return present_names_.contains(name);
  }

 private:
  bool needs_own_transactions(const Statement& statement) {
    if (statement.starts_with("CALL") || statement.starts_with("DO")) {
      return holds_commit(statement.text) ||
             std::ranges::any_of(bodies_called_by(*client_, statement.text), holds_commit);
    }
    return migrate::postgres_driver().role_of(statement.text) == migrate::Role::solitary ||
           (statement.starts_with("CLUSTER") && tokenize(statement.text).size() == 1);
  }

  Findings run_watched(const Statement& statement) {
    run_(*client_, *statement.file);
    const Activity earlier = std::exchange(activity_, read_activity(*client_));
    Oids touched;
    for (const auto& [oid, modes] : activity_.locks) {
      if (now_.contains(oid)) {
        touched.insert(oid);
      }
    }
    const Relations after = read_relations(*client_, touched);
    const std::vector<lint::Sweep> sweeps = sweeps_of(statement);
    const bool counts_index_scans = activity_.index_scans != earlier.index_scans &&
                                    !only_looks_up_keys(*client_, statement.text);
    const bool counts_scans = !touched.empty() && !alters_new_table(statement);
    std::vector<std::pair<std::string, TableChange>> changes;
    for (const std::string& oid : touched) {
      TableChange change{old_.at(oid), now_.at(oid),
                         after.contains(oid) ? &after.at(oid) : nullptr};
      // A rewrite makes a second table to fill, and TRUNCATE only a second file.
      change.is_emptied = change.is_rewritten() && change.old.holds_rows() &&
                          change.after->tablespace == change.before.tablespace &&
                          (earlier.relations_made == activity_.relations_made ||
                           std::ranges::any_of(sweeps, [&](const lint::Sweep& each) {
                             return each.deletes && is_swept(each, change.before.name);
                           }));
      change.is_scanned = counts_scans && change.after != nullptr && !change.is_emptied &&
                          (count_at(activity_.scans, oid) > count_at(earlier.scans, oid) ||
                           (counts_index_scans && count_at(activity_.index_scans, oid) >
                                                      count_at(earlier.index_scans, oid)));
      changes.emplace_back(oid, change);
    }
    Findings findings = judge_cost(changes, earlier);
    return conclude(statement, changes, sweeps, std::move(findings));
  }

  // Its locks are gone before they can be seen, but a new file tells of the strongest.
  Findings run_unwatched(const Statement& statement) {
    run_(*client_, *statement.file);
    Oids all;
    std::ranges::transform(now_, std::inserter(all, all.end()),
                           [](const auto& entry) { return entry.first; });
    const Relations after = read_relations(*client_, all);
    std::vector<std::pair<std::string, TableChange>> changes;
    activity_ = {};
    for (const std::string& oid : all) {
      TableChange change{old_.at(oid), now_.at(oid),
                         after.contains(oid) ? &after.at(oid) : nullptr};
      change.is_scanned = change.after != nullptr && !statement.mentions("CONCURRENTLY") &&
                          change.after->index_files.size() > change.before.index_files.size();
      if (change.is_rewritten() || change.has_rebuilt_index() || change.is_scanned) {
        activity_.locks[oid] = {change.is_rewritten() ? "AccessExclusiveLock" : "ShareLock"};
      }
      changes.emplace_back(oid, change);
    }
    Findings findings = judge_cost(changes, {});
    return conclude(statement, changes, sweeps_of(statement), std::move(findings));
  }

  // Work that grows with a table matters while any lock keeps others waiting, whichever statement
  // of the transaction took it.
  Findings judge_cost(const std::vector<std::pair<std::string, TableChange>>& changes,
                      const Activity& earlier) const {
    auto slow =
        std::ranges::find_if(changes, [](const auto& each) { return each.second.is_rewritten(); });
    if (slow == changes.end()) {
      slow = std::ranges::find_if(changes, [](const auto& each) {
        return each.second.is_scanned || each.second.has_rebuilt_index();
      });
    }
    const std::optional<Lock> lock =
        slow == changes.end() ? std::nullopt : blocking_lock(activity_, old_, slow->first);
    if (!lock) {
      return {};
    }
    const TableChange& change = slow->second;
    std::string advice = safe_way(change);
    const bool is_inherited = advice.empty() && earlier.locks.contains(lock->oid) &&
                              earlier.locks.at(lock->oid).contains(lock->mode);
    if (advice.empty()) {
      advice = is_inherited
                   ? "put COMMIT before it, so that the earlier statement's lock is released"
                   : "prove it first by a check that is added as NOT VALID and validated, or run "
                     "it when writers can wait";
    }
    return {{change.is_rewritten() ? lint::kTableRewrite : lint::kLongLock, change.old.name,
             fmt::format("{} {} while {} holds {}", change.is_rewritten() ? "rewrites" : "scans",
                         change.old.name, is_inherited ? "its transaction" : "it",
                         lock->describe(old_)),
             advice}};
  }

  Findings conclude(const Statement& statement,
                    const std::vector<std::pair<std::string, TableChange>>& changes,
                    const std::vector<lint::Sweep>& sweeps, Findings findings) {
    for (const auto& [oid, change] : changes) {
      judge(change, statement.mentions("USING"), findings);
      for (const std::string& column : change.is_rewritten() && statement.starts_with("ALTER TABLE")
                                           ? overwritten_columns(statement)
                                           : std::vector<std::string>()) {
        const std::string name = change.old.name + '.' + column;
        findings.push_back({lint::kDataLoss, name, "USING replaces every value of " + name,
                            "keep a copy, and then accept this"});
      }
    }
    for (const lint::Sweep& sweep : sweeps) {
      const auto swept = std::ranges::find_if(
          now_, [&](const auto& entry) { return is_swept(sweep, entry.second.name); });
      if (swept != now_.end() && !names_new_table(sweep)) {
        findings.push_back(sweep.finding(old_.at(swept->first).name));
      }
    }
    for (const auto& [oid, change] : changes) {
      change.after != nullptr ? void(now_[oid] = *change.after) : void(now_.erase(oid));
    }
    judge_names(statement, findings);
    is_name_list_stale_ = true;
    return findings;
  }

  // Renaming a routine or a type takes no lock that could be seen.
  void judge_names(const Statement& statement, Findings& findings) {
    if (old_names_.empty() || statement.starts_with("CREATE") || statement.starts_with("INSERT") ||
        statement.starts_with("ALTER TABLE")) {
      return;
    }
    const std::map<std::string, std::string> names = read_names(*client_);
    std::erase_if(old_names_, [&](const auto& entry) {
      const bool is_gone = !names.contains(entry.first) || names.at(entry.first) != entry.second;
      if (kind_of(entry.second) == "attribute" && !statement.starts_with("ALTER TYPE")) {
        return is_gone;  // It goes with its type.
      }
      if (kind_of(entry.second) == "attribute" && !names.contains(entry.first)) {
        findings.push_back(
            lint::dropped_with_data("attribute", std::string(name_of(entry.second))));
      } else if (is_gone) {
        findings.push_back(
            lint::name_removed(kind_of(entry.second), std::string(name_of(entry.second))));
      }
      return is_gone;
    });
  }

  // Also those in the bodies of the routines that it calls.
  std::vector<lint::Sweep> sweeps_of(const Statement& statement) {
    std::vector<lint::Sweep> sweeps = lint::sweeps_in(statement.text, kRules);
    if (statement.starts_with("SELECT") || statement.starts_with("CALL") ||
        statement.starts_with("DO") || statement.starts_with("WITH")) {
      for (const std::string& body : bodies_called_by(*client_, statement.text)) {
        std::ranges::move(lint::sweeps_in_body(body, kRules), std::back_inserter(sweeps));
      }
    }
    return sweeps;
  }

  // A new or temporary table may hide an old one of its name.
  bool names_new_table(const lint::Sweep& sweep) {
    const auto found = client_->query("SELECT to_regclass(quote_ident($1))::oid", {sweep.table});
    return sweep.schema.empty() && !found.is_null(0, 0) && !now_.contains(found.text(0, 0));
  }

  // Checking a new table's foreign key opens the table that it refers to, and reads none of it.
  bool alters_new_table(const Statement& statement) {
    if (!statement.starts_with("ALTER TABLE") || !statement.mentions("REFERENCES")) {
      return false;
    }
    const Tokens tokens = tokenize(statement.text);
    ddl::Cursor cursor{Span(tokens).subspan(2)};
    cursor.accept("IF EXISTS");
    cursor.accept("ONLY");
    const std::string name(text_of(cursor.rest().first(cursor.peek(1).is(".") ? 3 : 1)));
    return !old_.contains(client_->query("SELECT to_regclass($1)::oid", {name}).text(0, 0));
  }

  const ScratchDatabase& database_;
  RunStatement run_;
  std::unique_ptr<Client> client_;
  Relations old_;  // As they were when the migration began.
  Relations now_;  // Those of them that are left.
  std::map<std::string, std::string> old_names_;
  Activity activity_;
  std::set<std::string> present_names_;
  bool is_name_list_stale_ = true;
};

}  // namespace

std::unique_ptr<lint::Witness> open_witness(const ScratchDatabase& database, RunStatement run) {
  return std::make_unique<ServerWitness>(database, std::move(run));
}

}  // namespace lockstep::schema::postgres
