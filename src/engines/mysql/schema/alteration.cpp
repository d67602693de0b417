#include "engines/mysql/schema/alteration.h"

#include <algorithm>
#include "base/text.h"
#include "engines/mysql/schema/catalog.h"
#include "engines/mysql/schema/online.h"
#include "engines/mysql/schema/versioning.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

std::string statement_of(const std::string& table, std::vector<std::string> lines,
                         const std::string& partitioning) {
  std::erase(lines, "");
  const char* gap = lines.size() > 1 ? "\n  " : " ";
  return fmt::format("ALTER TABLE {}{}{}{}", quoted_name(table),
                     lines.empty() ? "" : gap + join(lines, ",\n  "),
                     partitioning.empty() ? "" : gap, partitioning);
}

// Without these modes, a NULL would become 0 or '', and a 0 in a new counter another number.
void write_statements(const Object& table, const std::vector<Clause>& clauses,
                      const std::string& algorithm, Step& step) {
  const bool is_strict = std::ranges::any_of(clauses, &Clause::needs_strict_mode);
  if (is_strict) {
    step.sql("SET @lockstep_mode = @@sql_mode, sql_mode = CONCAT(@@sql_mode, ',{}')",
             "STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO");
  }
  if (is_versioned(table)) {
    step.sql(
        "SET @lockstep_history = @@system_versioning_alter_history, "
        "system_versioning_alter_history = KEEP");
  }
  std::vector<std::string> lines;
  std::vector<std::string> sequels;
  std::string partitioning;
  for (const Clause& clause : clauses) {
    clause.place == Place::partitioning ? void(partitioning = clause.sql)
                                        : lines.push_back(clause.sql);
    if (!clause.sequel.empty()) {
      sequels.push_back(clause.sequel);
    }
  }
  lines.push_back(algorithm);
  step.sql("{}", statement_of(table.name, lines, partitioning));
  if (!sequels.empty()) {
    step.sql("{}", statement_of(table.name, sequels, ""));
  }
  if (is_versioned(table)) {
    step.sql("SET system_versioning_alter_history = @lockstep_history");
  }
  if (is_strict) {
    step.sql("SET sql_mode = @lockstep_mode");
  }
}

Step& add_step(const Clause& clause, const Object& table, Phase phase, Steps& steps) {
  const Object& object = clause.object();
  Step& step = steps.add(object, clause.type, phase).outside_transaction();
  if (phase == alter_tables) {
    steps.queue(table, step);  // Another table may pull the statement ahead.
  }
  step.shows(clause.from, clause.to).risks(clause.hazards).shares_statement = true;
  step.rank = table.name;
  step.operation.takes_away =
      clause.drops_default || steps.changes().action(object.id()) == ChangeAction::dropped;
  return step;
}

Safety safety_of(const Clause& clause) {
  return Operation{.hazards = clause.hazards,
                   .takes_away = clause.drops_default || clause.after == nullptr}
      .safety();
}

void link_to_other_tables(const std::vector<Clause>& clauses, Step& first, Step& last) {
  for (const Clause& clause : clauses) {
    if (clause.object().kind == kCheck) {
      clause.after == nullptr ? last.signal(check_freed(*clause.before))
                              : first.wait_for(check_freed(*clause.after));
    }
  }
  std::erase_if(first.waits, [&](const std::string& event) {
    return event.starts_with(freed("")) && last.signals.contains(event);
  });
}

}  // namespace

Step& emit_alteration(std::vector<Clause> clauses, Phase phase, Steps& steps) {
  const Changes& changes = steps.changes();
  const Object& any = clauses.front().object();
  const std::string id = any.kind == kTable ? any.id() : any.parent;
  // A table that the plan has just created is empty, and nobody uses it yet.
  const bool is_new = changes.from().find(id) == nullptr;
  const Object& table = (is_new ? changes.to() : changes.from()).at(id);
  std::ranges::stable_sort(clauses, {}, [](const Clause& clause) {
    return std::pair(clause.place, clause.place == Place::columns
                                       ? parse_integer(clause.after->spec[kPosition]).value_or(0)
                                       : 0);
  });
  const Online online =
      changes.options().online && !is_new ? plan_online(table, clauses, changes) : Online();
  std::vector<Clause> listed = clauses;
  const auto worst =
      std::ranges::max_element(listed.rbegin(), listed.rend(), {}, safety_of).base() - 1;
  std::rotate(worst, worst + 1, listed.end());
  std::vector<Step*> added;
  for (Clause& clause : listed) {
    if (!online.algorithm.empty()) {
      clause.hazards.erase(Hazard::long_lock);
    }
    added.push_back(&add_step(clause, table, phase, steps));
  }
  Step& last = *added.back();
  for (const Clause& clause : listed) {
    last.risks(clause.hazards);
  }
  if (!online.obstacle.empty()) {
    last.risks({Hazard::long_lock})
        .operation.add_reason("it cannot be done online: " + online.obstacle);
  }
  link_to_other_tables(clauses, *added.front(), last);
  write_statements(table, clauses, online.algorithm, last);
  return last;
}

}  // namespace lockstep::schema::mysql
