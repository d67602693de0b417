#include "app/follow/log_pair.h"

#include <algorithm>

#include "sql/lexer.h"

namespace lockstep::inline app {
namespace {

constexpr std::chrono::seconds kMissingTablesPause(10);

// Whether a row can enter or leave the filter only by a change of its own.
bool depends_only_on_row(const std::string& filter) {
  const Tokens tokens = tokenize(filter, {.name_quotes = "\"`"});
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string word = to_lower(tokens[i].value());
    const bool is_call = tokens[i].is_name() && i + 1 < tokens.size() && tokens[i + 1].is("(") &&
                         !tokens[i].is_any({"AND", "OR", "NOT", "IN", "COALESCE", "CAST", "LOWER",
                                            "UPPER", "TRIM", "LENGTH", "ABS", "MOD"});
    if (is_call || tokens[i].is_any({"SELECT", "TABLE", "LOCALTIME", "LOCALTIMESTAMP"}) ||
        word.starts_with("current_") || word.starts_with("utc_") || word == "now" ||
        word == "today" || word == "yesterday" || word == "tomorrow") {
      return false;
    }
  }
  return true;
}

void add_gap(const std::string& gap, std::vector<Notice>& limits) {
  if (!gap.empty()) {
    limits.push_back({"FOLLOWED_IN_PART", gap});
  }
}

std::string unseen_writes(const std::string& why) {
  return "a change to the target alone may go unseen: " + why;
}

void add_limits(const LogCoverage& coverage, Side side, std::vector<Notice>& limits) {
  if (coverage.kind == LogCoverage::Kind::table &&
      std::ranges::count(limits, "NOT_FOLLOWED_BY_KEY", &Notice::code) == 0) {
    limits.push_back(
        {"NOT_FOLLOWED_BY_KEY", fmt::format("it is compared in full when it changes: in the {}, {}",
                                            to_string(side), coverage.reason)});
  }
  add_gap(coverage.kind == LogCoverage::Kind::none ? unseen_writes(coverage.reason) : "", limits);
  add_gap(coverage.gap.empty() ? "" : fmt::format("in the {}, {}", to_string(side), coverage.gap),
          limits);
}

Error cannot_follow(std::string_view why) {
  return make_error("CANNOT_FOLLOW", "no log tells when it changes, so give it a `schedule`: {}",
                    why);
}

}  // namespace

LogPair::LogPair(const std::vector<FollowedMapping*>& mappings, Runner& runner) : runner_(runner) {
  const std::vector<Candidate> candidates = describe_all(mappings);
  if (!candidates.empty()) {
    open_logs(candidates);
  }
  for (size_t place = 0; place < candidates.size(); ++place) {
    enrol(candidates[place], place);
  }
}

std::vector<LogPair::Candidate> LogPair::describe_all(
    const std::vector<FollowedMapping*>& mappings) {
  std::vector<Candidate> candidates;
  runner_.directories(mappings.front()->job().locations, mappings.front()->job().schemas);
  for (FollowedMapping* mapping : mappings) {
    if (!mapping->job().options.relations[source_side].query.empty()) {
      mapping->fail(cannot_follow("the source is a query"));
      continue;
    }
    try {
      candidates.push_back({mapping, mapping->describe(runner_)});
    } catch (const Error& error) {
      if (error.error_class() == ErrorClass::runtime) {
        throw;
      }
      undescribed_.push_back(mapping->job());
      mapping->fail(error);
    }
  }
  return candidates;
}

void LogPair::open_logs(const std::vector<Candidate>& candidates) {
  target_takes_no_writes_ = std::ranges::all_of(
      candidates, [](const Candidate& each) { return each.mapping->has_only_one_writer(); });
  for (const Side side : kSides) {
    std::vector<LoggedTable> tables;
    for (const Candidate& candidate : candidates) {
      tables.push_back(candidate.tables[side]);
    }
    try {
      if (side == source_side || !target_takes_no_writes_) {
        logs_[side] = open_change_log(parse_location(candidates[0].mapping->job().locations[side]),
                                      runner_.settings().session, std::move(tables));
      }
    } catch (const Error& error) {
      if (side == source_side || error.error_class() == ErrorClass::runtime) {
        throw error.code() == kCancelled
            ? error
            : error.within(fmt::format("the {}'s log", to_string(side)));
      }
      why_no_target_log_ = fmt::format("its log cannot be read; {}", error.what());
    }
  }
}

void LogPair::enrol(const Candidate& candidate, size_t place) {
  const LogCoverage& source = logs_[source_side]->coverage()[place];
  places_.emplace_back();
  if (source.kind == LogCoverage::Kind::none) {
    candidate.mapping->fail(cannot_follow(source.reason));
    return;
  }
  std::vector<Notice> limits;
  if (candidate.tables[source_side].key.empty()) {
    limits.push_back({"NOT_FOLLOWED_BY_KEY",
                      "it has no key of plain columns, and is compared in full when it changes"});
  }
  add_limits(source, source_side, limits);
  const Both<Relation>& relations = candidate.mapping->job().options.relations;
  if (!relations[target_side].query.empty()) {
    add_gap(unseen_writes("it is a query"), limits);
  } else if (logs_[target_side]) {
    add_limits(logs_[target_side]->coverage()[place], target_side, limits);
  } else if (!target_takes_no_writes_) {
    add_gap(unseen_writes(why_no_target_log_), limits);
  }
  if (!std::ranges::all_of(relations, depends_only_on_row, &Relation::filter)) {
    add_gap("a row that enters its filter without changing, as time passes, is not seen", limits);
  }
  for (const auto& [name, field] : candidate.mapping->job().options.fields) {
    if (!std::ranges::all_of(field.expressions, depends_only_on_row)) {
      add_gap(fmt::format("the expression for '{}' may change without its row, which is not seen",
                          name),
              limits);
    }
  }
  if (candidate.mapping->job().options.key_identity == KeyIdentity::trim_whitespace) {
    add_gap("a second row whose key differs only in spaces may go unseen", limits);
  }
  places_.back() = followed_.size();
  followed_.push_back(candidate.mapping);
  candidate.mapping->begin(candidate.tables, std::move(limits));
}

std::vector<ChangedKeys> LogPair::catch_up(std::atomic<uint64_t>& changes_read) {
  const SteadyTime began = steady_now();
  std::vector<ChangedKeys> changes(followed_.size());
  const size_t memory = runner_.settings().memory / 8;
  for (const Side side : kSides) {
    const auto note = [&](size_t table, std::string_view raw_key) {
      if (const std::optional<size_t> place = places_[table]) {
        changes[*place].add(side, raw_key, read_up_to_, memory);
        changes_read.fetch_add(1, std::memory_order_relaxed);
      }
    };
    if (logs_[side]) {
      logs_[side]->catch_up(note);
    }
  }
  read_up_to_ = began;
  require_standby();
  if (since_check_.elapsed() >= kMissingTablesPause) {
    look_for_missing_tables();
    since_check_ = {};
  }
  return changes;
}

// One that is promoted takes writes.
void LogPair::require_standby() {
  if (target_takes_no_writes_ && !followed_.empty()) {
    ReplicaGauge gauge;
    runner_.work_on(followed_.front()->job(),
                    [&](const Connections& connections, const CompareOptions& options,
                        const Workspace&) { gauge.read(connections, options); });
    if (!gauge.is_only_writer()) {
      throw make_error("LOG_LOST", "the target is no longer a standby of the source");
    }
  }
}

// A new runner lists the tables anew.
void LogPair::look_for_missing_tables() {
  Progress unused;
  Runner fresh(runner_.settings(), unused);
  for (const TableJob& job : undescribed_) {
    const auto open = [](const Connections& connections, const CompareOptions& options,
                         const Workspace& workspace,
                         TableResult&) { Snapshots(connections, options, workspace).finish(); };
    if (!fresh.result_of(job, open).error) {
      throw make_error("LOG_LOST", "'{}' can now be followed too", job.mapping);
    }
  }
}

}  // namespace lockstep::inline app
