#include "rows/recheck/rechecked_row.h"

#include "rows/difference_list.h"
#include "value/packing.h"

namespace lockstep::inline rows {

std::optional<DifferenceKind> RecheckedRow::kind() const {
  if (is_duplicated != Both<bool>{}) {
    return DifferenceKind::duplicate_key;
  }
  if (rows[source_side].empty()) {
    return rows[target_side].empty() ? std::nullopt : std::optional(only_in(target_side));
  }
  return rows[target_side].empty() ? only_in(source_side) : DifferenceKind::changed;
}

bool RecheckedRow::agrees(RowComparer& comparer) const {
  return kind() == DifferenceKind::changed ? comparer.compare(rows) != RowComparer::Outcome::changed
                                           : !kind() && is_conclusive;
}

void look_again(Snapshots& snapshots, const DifferenceSource& earlier,
                const std::function<void(const RecheckedRow&)>& visit, Doubts doubts) {
  const DifferenceSpool wanted(earlier, snapshots.workspace());
  Both<std::optional<FoundRows>> found_rows;
  snapshots.on_both([&](Side side) {
    found_rows[side].emplace(
        snapshots, side, [&](const DifferenceVisitor& each) { wanted.for_each(each); }, doubts);
  });
  Both<std::vector<Value>> rows;
  wanted.for_each([&](const Difference& difference) {
    const Both<FoundRow> found{found_rows[source_side]->next(), found_rows[target_side]->next()};
    for (const Side side : kSides) {
      unpack(found[side].packed ? std::string_view(*found[side].packed) : "", rows[side]);
    }
    RecheckedRow rechecked{difference,
                           {rows[source_side], rows[target_side]},
                           {found[source_side].is_certain, found[target_side].is_certain},
                           {found[source_side].is_duplicated, found[target_side].is_duplicated}};
    rechecked.is_conclusive = rechecked.kind() == difference.kind ||
                              (found[source_side].is_certain && found[target_side].is_certain);
    visit(rechecked);
  });
}

}  // namespace lockstep::inline rows
