#include "rows/lag/open_differences.h"

#include <algorithm>

namespace lockstep::inline rows {
namespace {

// The values of a busy row that is wrong change all the time, which is no news.
bool is_same_difference(const Difference& left, const Difference& right) {
  return left.kind == right.kind && left.unsettled == right.unsettled &&
         std::ranges::equal(left.fields, right.fields, {}, &FieldDifference::column,
                            &FieldDifference::column);
}

void count_difference(const Difference& difference, Counts& counts) {
  if (difference.unsettled) {
    ++counts.unsettled;
    return;
  }
  ++counts.of(difference.kind);
  for (const FieldDifference& field : difference.fields) {
    ++counts.columns_changed[field.column];
  }
}

KeyFilter filter_of(const DifferenceList& list, uint64_t count, size_t memory) {
  constexpr uint64_t kBytesPerKey = 16;
  KeyFilter filter(std::min<uint64_t>(count * kBytesPerKey + 4096, memory));
  list.for_each([&](const Difference& difference) { filter.add(difference.key); });
  return filter;
}

}  // namespace

OpenDifferences::OpenDifferences(Workspace workspace)
    : workspace_(std::move(workspace)), list_(std::make_shared<DifferenceList>(workspace_)) {
  list_->finish();
}

// Nearly every key that is found right was never open.
void OpenDifferences::close(const std::string& key) {
  if (listed_keys_.may_contain(key)) {
    changes_[key].reset();
  } else {
    changes_.erase(key);
  }
}

bool OpenDifferences::merge_changes(const Listener& listener) {
  const auto merged = [&, changes = std::exchange(changes_, {})](const DifferenceVisitor& visit) {
    auto change = changes.begin();
    const auto pass_changes_up_to = [&](const std::string* key) {
      for (; change != changes.end() && (key == nullptr || change->first <= *key); ++change) {
        if (change->second) {
          visit(*change->second);
        }
      }
    };
    list_->for_each([&](const Difference& listed) {
      pass_changes_up_to(&listed.key);
      if (!changes.contains(listed.key)) {
        visit(listed);
      }
    });
    pass_changes_up_to(nullptr);
  };
  return replace(merged, listener);
}

bool OpenDifferences::replace(const DifferenceSource& differences, const Listener& listener) {
  const std::shared_ptr<DifferenceList> before = list_;
  DifferenceList::Reader earlier(*before);
  const Difference* old = earlier.next();
  bool has_news = false;
  const auto close_up_to = [&](const std::string* key) {
    for (; old != nullptr && (key == nullptr || old->key < *key); old = earlier.next()) {
      Difference closed = *old;
      closed.resolved = has_news = true;
      listener(closed);
    }
  };
  auto list = std::make_shared<DifferenceList>(workspace_);
  Counts counts;
  differences([&](const Difference& difference) {
    close_up_to(&difference.key);
    const bool was_open = old != nullptr && old->key == difference.key;
    if (!was_open || !is_same_difference(*old, difference)) {
      has_news = true;
      listener(difference);
    }
    old = was_open ? earlier.next() : old;
    list->add(difference);
    count_difference(difference, counts);
  });
  close_up_to(nullptr);
  list->finish();
  listed_keys_ = filter_of(*list, counts.differences(), workspace_.search_memory());
  list_ = std::move(list);
  counts_ = std::move(counts);
  changes_.clear();
  return has_news;
}

DifferenceSource OpenDifferences::source() const {
  return [list = list_](const DifferenceVisitor& visit) { list->for_each(visit); };
}

}  // namespace lockstep::inline rows
