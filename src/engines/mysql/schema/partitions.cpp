#include "engines/mysql/schema/partitions.h"

#include <algorithm>
#include <optional>
#include "base/text.h"
#include "engines/mysql/schema/canonical.h"
#include "engines/mysql/schema/catalog.h"
#include "engines/mysql/schema/online.h"
#include "engines/mysql/schema/tables.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

struct Partition {
  std::string name;
  std::string sql;
  std::string form;   // To compare.
  std::string bound;  // The same, of its upper end.
};

using Partitions = std::span<const Partition>;

struct Ranges {
  std::string head;  // "PARTITION BY RANGE (day)".
  std::vector<Partition> partitions;
};

std::string form_of(std::string_view sql) {
  return canonical_spec({.spec = {{kPartitioning, std::string(sql)}}}, {})[kPartitioning];
}

std::optional<Ranges> ranges_of(const Object& table) {
  const Tokens tokens = tokenize(table.spec[kPartitioning]);
  Cursor cursor(tokens);
  if (!cursor.sees("PARTITION BY RANGE")) {
    return std::nullopt;
  }
  Ranges ranges{.head = std::string(text_of(cursor.take_until({"( PARTITION"})))};
  for (const Span item : split_list(cursor.take_inside())) {
    Cursor partition(item);
    partition.skip_past("LESS THAN");
    ranges.partitions.push_back({Cursor(item).peek(1).value(), std::string(text_of(item)),
                                 form_of(text_of(item)), form_of(text_of(partition.take()))});
  }
  return ranges.partitions.empty() ? std::nullopt : std::optional(ranges);
}

// Two lists of one table, cut at the partitions that both have.
struct Difference {
  std::vector<Partition> expired;  // The oldest, which go with their rows.
  std::vector<Partition> old_run;  // The rest of what differs, and what takes its place.
  std::vector<Partition> new_run;
};

Difference difference_of(Partitions before, Partitions after) {
  Difference difference;
  const auto first_kept = std::ranges::find(before, after.front().form, &Partition::form);
  if (first_kept != before.end()) {
    difference.expired.assign(before.begin(), first_kept);
    before = before.subspan(difference.expired.size());
  }
  while (!before.empty() && !after.empty() && before.front().form == after.front().form) {
    before = before.subspan(1);
    after = after.subspan(1);
  }
  // A run that is reorganized must end where it ended before, unless it is the last.
  size_t common = 0;
  const auto from_end = [](Partitions list, size_t count) {
    return count < list.size() ? &list[list.size() - 1 - count] : nullptr;
  };
  while (common < std::min(before.size(), after.size()) &&
         from_end(before, common)->form == from_end(after, common)->form) {
    ++common;
  }
  if (common > 0 && (from_end(before, common) == nullptr || from_end(after, common) == nullptr ||
                     from_end(before, common)->bound != from_end(after, common)->bound)) {
    --common;
  }
  difference.old_run.assign(before.begin(), before.end() - static_cast<ptrdiff_t>(common));
  difference.new_run.assign(after.begin(), after.end() - static_cast<ptrdiff_t>(common));
  return difference;
}

// The last range can grow, but not shrink, and only the server can compare two bounds.
std::optional<Difference> plain_difference(const Object& from, const Object& to) {
  const std::optional<Ranges> before = ranges_of(from);
  const std::optional<Ranges> after = ranges_of(to);
  if (!before || !after || form_of(before->head) != form_of(after->head)) {
    return std::nullopt;
  }
  const Difference difference = difference_of(before->partitions, after->partitions);
  const bool is_covered = difference.old_run.empty() || difference.new_run.empty() ||
                          contains(difference.new_run.back().bound, "maxvalue") ||
                          std::ranges::count(difference.new_run, difference.old_run.back().bound,
                                             &Partition::bound) > 0;
  return is_covered ? std::optional(difference) : std::nullopt;
}

std::string listed(Partitions partitions, std::string Partition::* text) {
  std::vector<std::string> items;
  for (const Partition& each : partitions) {
    items.push_back(text == &Partition::name ? quote_name(each.name) : each.*text);
  }
  return join(items, ", ");
}

// MariaDB takes no ALGORITHM or LOCK in these statements.
Step& partition_step(const Object& table, std::string type, Phase phase, const std::string& clause,
                     Steps& steps) {
  const bool copies = type == "reorganize_partitions";
  Step& step = steps.add(table, std::move(type), phase).outside_transaction();
  const bool is_online = steps.changes().options().online;
  const bool states_it = is_online && !copies && !is_mariadb(steps.changes().from());
  if (is_online && !states_it) {
    step.operation.add_reason(
        copies
            ? "it cannot be done online: writers wait while the rows of these partitions are copied"
            : "MariaDB takes no ALGORITHM or LOCK here; no row is copied");
  }
  return step.sql("ALTER TABLE {} {}{}", quoted_name(table.name),
                  states_it ? "ALGORITHM=INPLACE, LOCK=NONE, " : "", clause);
}

void drop_partitions(const Object& table, Partitions partitions, Steps& steps) {
  if (!partitions.empty()) {
    const std::string names = listed(partitions, &Partition::name);
    partition_step(table, "drop_partitions", drop_tables, "DROP PARTITION " + names, steps)
        .shows(names, "")
        .takes_away()
        .risks({Hazard::data_loss});
  }
}

}  // namespace

bool change_partitions(const Object& from, const Object& to, Steps& steps) {
  const std::optional<Difference> difference = plain_difference(from, to);
  if (!difference) {
    return false;
  }
  drop_partitions(to, difference->expired, steps);
  const std::string old_names = listed(difference->old_run, &Partition::name);
  const std::string new_names = listed(difference->new_run, &Partition::name);
  const std::string definitions = '(' + listed(difference->new_run, &Partition::sql) + ')';
  if (new_names.empty()) {
    drop_partitions(to, difference->old_run, steps);
  } else if (old_names.empty()) {
    partition_step(to, "add_partitions", partition_tables, "ADD PARTITION " + definitions, steps)
        .shows("", new_names);
  } else {
    partition_step(to, "reorganize_partitions", partition_tables,
                   fmt::format("REORGANIZE PARTITION {} INTO {}", old_names, definitions), steps)
        .shows(old_names, new_names)
        .risks({Hazard::long_lock});
  }
  return true;
}

Clause repartitioning(const Object& from, const Object& to) {
  const std::string& wanted = to.spec[kPartitioning];
  Clause clause{.type = "alter_table_partitioning",
                .place = Place::partitioning,
                .sql = wanted.empty() ? "REMOVE PARTITIONING" : wanted,
                .from = from.spec[kPartitioning],
                .to = wanted.empty() ? "none" : wanted,
                .hazards = {Hazard::table_rewrite, Hazard::long_lock},
                .before = &from,
                .after = &to};
  if (!wanted.empty()) {
    clause.hazards.insert(Hazard::may_fail);
  }
  return clause;
}

std::vector<std::string> keep_partitions(const Object& from, Object& to) {
  const std::optional<Difference> difference =
      from.spec == to.spec ? std::nullopt : plain_difference(from, to);
  std::optional<Ranges> ranges = ranges_of(to);
  if (!difference || !ranges) {
    return {};
  }
  std::vector<Partition> kept = difference->expired;
  ranges->partitions.insert(ranges->partitions.begin(), kept.begin(), kept.end());
  if (difference->new_run.empty()) {
    kept.insert(kept.end(), difference->old_run.begin(), difference->old_run.end());
    ranges->partitions.insert(ranges->partitions.end(), difference->old_run.begin(),
                              difference->old_run.end());
  }
  to.spec.set(kPartitioning,
              fmt::format("{} ({})", ranges->head, listed(ranges->partitions, &Partition::sql)));
  std::vector<std::string> ids;
  for (const Partition& each : kept) {
    ids.push_back(part_of(to, "partition", each.name).id());
  }
  return ids;
}

}  // namespace lockstep::schema::mysql
