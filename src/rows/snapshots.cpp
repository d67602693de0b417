#include "rows/snapshots.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "value/reading.h"

namespace lockstep::inline rows {
namespace {

bool compares_with_itself(const Plan& plan) {
  const Relation& source = plan.tables[source_side]->relation;
  const Relation& target = plan.tables[target_side]->relation;
  return (!source.query.empty() || source.name == target.name) && source.query == target.query &&
         trim(source.filter) == trim(target.filter) &&
         std::ranges::all_of(plan.columns, [](const PlannedColumn& column) {
           const auto [left, right] = column.columns;
           return left->name == right->name && left->expression == right->expression;
         });
}

void on_side(Side side, const std::function<void(Side)>& work) {
  try {
    work(side);
  } catch (const Error& error) {
    throw error.code() == kCancelled ? error : error.within(to_string(side));
  }
}

}  // namespace

// Counts rows in batches, so that the threads seldom share a cache line.
class Snapshots::Pace {
 public:
  Pace(const Snapshots& snapshots, Side side)
      : workspace_(snapshots.workspace_),
        stop_(snapshots.stop_.token()),
        side_(side),
        rate_(snapshots.options_.max_rows_per_second),
        batch_(rate_ == 0 ? kLargestBatch : std::clamp<uint64_t>(rate_ / 100, 1, kLargestBatch)) {}

  RowHandler around(const RowHandler& handler) {
    return [this, &handler](Row row) {
      handler(row);
      if (++pending_ == batch_) {
        settle();
      }
    };
  }

  void settle() {
    throw_if_cancelled(stop_);
    workspace_.progress->rows_read += pending_;
    if (rate_ > 0) {
      workspace_.shared->throttles[side_].admit(pending_, rate_, stop_);
    }
    pending_ = 0;
  }

 private:
  static constexpr uint64_t kLargestBatch = 4096;

  const Workspace& workspace_;
  std::stop_token stop_;
  Side side_;
  uint64_t rate_;
  uint64_t batch_;
  uint64_t pending_ = 0;
};

Snapshots::Snapshots(const Connections& connections, const CompareOptions& options,
                     const Workspace& workspace)
    : connections_(connections), options_(options), workspace_(workspace), stop_(workspace.stop) {
  open_tables();
  plan_ = fit_and_plan(tables_, options, workspace.with_values);
  for (const Side side : kSides) {
    on_side(side, [this](Side each) { doubt_bare_hex(each); });
  }
  if (options.compared_scope) {
    confirm_scope(plan_, *options.compared_scope);
  }
  if (connections.same_database && compares_with_itself(plan_)) {
    throw make_error("NOTHING_COMPARED",
                     "source and target are the same table in the same database, which would "
                     "always match; check the two locations");
  }
}

// Two tables that each held one side's last pooled connection would wait for each other for ever.
// So through poolers one table opens at a time, and its source first.
void Snapshots::open_tables() {
  const auto open = [&](Side side) {
    source(side).set_stop(stop_.token());
    tables_[side] = source(side).open(options_.relation(side));
  };
  if (!source(source_side).is_pooled() || !source(target_side).is_pooled()) {
    on_both(open);
    return;
  }
  const std::scoped_lock lock(workspace_.shared->pooled_opening);
  for (const Side side : kSides) {
    on_side(side, open);
  }
}

// A file's cell such as 00ff is hex, unless most bytes that it faces are themselves such digits.
void Snapshots::doubt_bare_hex(Side side) {
  constexpr uint64_t kSampledRows = 200;
  for (const PlannedColumn& planned : plan_.columns) {
    const Column* const cell = planned.columns[opposite(side)];
    if (!cell->may_be_hex || cell->type.kind != Kind::binary) {
      continue;
    }
    Select sample{
        .table = &tables_[side], .columns = {planned.columns[side]}, .limit = kSampledRows};
    if (const Connection* const connection = source(side).sql()) {
      sample.conditions = {"NOT (" + connection->dialect().is_null(*planned.columns[side]) + ')'};
    }
    int64_t sampled = 0;
    int64_t digits = 0;
    source(side).read(sample, [&](Row row) {
      if (!row[0].bytes.empty()) {
        ++sampled;
        digits += read_bare_hex(row[0].bytes) ? 1 : 0;
      }
    });
    std::vector<Column>& cells = tables_[opposite(side)].columns;
    cells[cell - cells.data()].may_be_hex = digits == 0 || 2 * digits < sampled;
  }
}

Connection& Snapshots::sql(Side side) const {
  if (source(side).sql() == nullptr) {
    throw no_sql_error();
  }
  return *source(side).sql();
}

const Pushdown* Snapshots::pushdown(Side side) const {
  return source(side).sql() == nullptr ? nullptr : sql(side).pushdown();
}

void Snapshots::on_both(const std::function<void(Side)>& work) {
  run_together(
      kSides.size(), [&](size_t index) { on_side(kSides[index], work); },
      [this] { stop_.request(); });
}

void Snapshots::scan(Side side, const RowHandler& handler, std::vector<std::string> conditions) {
  Pace pace(*this, side);
  Select select = plan_.select(side);
  select.conditions = std::move(conditions);
  if (options_.page_size > 0 && plan_.key_size > 0) {
    source(side).read_in_pages(select, plan_.key_size, options_.page_size, pace.around(handler));
  } else {
    source(side).read(select, pace.around(handler));
  }
  pace.settle();
}

std::vector<ScanPart> Snapshots::split(Side side) {
  uint64_t count = workspace_.scan_parts;
  if (workspace_.rows_per_part > 0) {
    count = std::min(count, tables_[side].estimated_rows / workspace_.rows_per_part);
  }
  const bool is_gentle = options_.page_size > 0 || options_.max_rows_per_second > 0;
  return count < 2 || is_gentle ? std::vector<ScanPart>()
                                : source(side).split(tables_[side], count);
}

// The parts stop each other, but not yet the other side: its CANCELLED must not be reported first.
void Snapshots::scan_parts(Side side, std::span<const ScanPart> parts,
                           std::span<const RowHandler> handlers) {
  ChildStop parts_stop(stop_.token());
  run_together(
      parts.size(),
      [&](size_t index) {
        RowSource& reader = index == 0 ? source(side) : *parts[index].reader;
        reader.set_stop(parts_stop.token());
        Pace pace(*this, side);
        Select select = plan_.select(side);
        select.conditions = {parts[index].condition};
        reader.read(select, pace.around(handlers[index]));
        pace.settle();
        reader.set_stop(stop_.token());
      },
      [&] { parts_stop.request(); });
}

void Snapshots::look_up(Side side, const std::vector<const Column*>& key,
                        std::span<const std::string> raw_keys, const RowHandler& handler) {
  Pace pace(*this, side);
  source(side).look_up(plan_.select(side), key, raw_keys, pace.around(handler));
  pace.settle();
}

void Snapshots::finish() {
  on_both([&](Side side) {
    source(side).end_snapshot();
    source(side).set_stop(workspace_.stop);
  });
}

}  // namespace lockstep::inline rows
