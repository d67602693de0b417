#include "rows/difference_list.h"

#include "base/cancellation.h"

namespace lockstep::inline rows {
namespace {

// All of a difference but its key.
void write_details(const Difference& difference, bool with_values, Bytes& out) {
  out.put_fixed(difference.kind);
  out.put_fixed(difference.unsettled);
  out.put_fixed(difference.resolved);
  out.put_fixed(difference.versions);
  for (const std::string& raw_key : difference.raw_keys) {
    out.put_sized(raw_key);
  }
  for (const FieldDifference& field : difference.fields) {
    out.put_sized(field.column);
    out.put_fixed(with_values && field.has_values);
    for (const auto& value : field.values) {
      out.put_fixed(with_values && value);
      out.put_sized(with_values && value ? std::string_view(*value) : "");
    }
  }
}

void read_details(std::string_view details, Difference& out) {
  ByteReader reader(details);
  out.kind = reader.fixed<DifferenceKind>();
  out.unsettled = reader.fixed<bool>();
  out.resolved = reader.fixed<bool>();
  out.versions = reader.fixed<Both<Hash128>>();
  for (std::string& raw_key : out.raw_keys) {
    raw_key = reader.sized();
  }
  out.fields.clear();
  while (!reader.done()) {
    FieldDifference& field = out.fields.emplace_back();
    field.column = reader.sized();
    field.has_values = reader.fixed<bool>();
    for (auto& value : field.values) {
      const bool present = reader.fixed<bool>();
      const std::string_view text = reader.sized();
      value = present ? std::optional<std::string>(text) : std::nullopt;
    }
  }
}

}  // namespace

DifferenceList::DifferenceList(const Workspace& workspace)
    : shared_(workspace.shared),
      sorter_(workspace.listing_memory(), shared_->results, workspace.stop,
              workspace.limit.value_or(RecordSorter::kAll)) {}

// Rows without a key can look alike, and then their kind orders them. No key of a table is the
// start of another, so the byte after it changes no other order.
void DifferenceList::add(const Difference& difference) {
  if (!wants(difference.key)) {
    return;
  }
  draft_.clear();
  draft_.put(difference.key);
  draft_.put_fixed(difference.kind);
  const size_t key_size = draft_.size();
  write_details(difference, true, draft_);
  sorter_.add(draft_.view().substr(0, key_size), draft_.view().substr(key_size));
}

void DifferenceList::finish() {
  draft_ = {};
  sorter_.finish();
  room_taken_ = static_cast<int64_t>(sorter_.held());
  if (room_taken_ > 0 && shared_->room_for_results.fetch_sub(room_taken_) < room_taken_) {
    shared_->room_for_results += std::exchange(room_taken_, 0);
    sorter_.move_to_disk();
  }
}

const Difference* DifferenceList::Reader::next() {
  if (!records_.advance()) {
    return nullptr;
  }
  difference_.key = records_.key().substr(0, records_.key().size() - sizeof(DifferenceKind));
  read_details(records_.payload(), difference_);
  return &difference_;
}

void DifferenceList::for_each(const DifferenceVisitor& visit) const {
  for (Reader reader(*this); const Difference* difference = reader.next();) {
    visit(*difference);
  }
}

DifferenceSpool::DifferenceSpool(const DifferenceSource& source, const Workspace& workspace)
    : stop_(workspace.stop),
      spill_(workspace.shared->spill_folder),
      sorter_(workspace.search_memory(), spill_, stop_) {
  uint64_t ordinal = 0;
  Bytes record;
  source([&](const Difference& difference) {
    throw_if_cancelled(stop_);
    record.clear();
    record.put_sized(difference.key);
    write_details(difference, false, record);
    sorter_.add(ordinal_key(ordinal++), record.view());
  });
  sorter_.finish();
}

void DifferenceSpool::for_each(const DifferenceVisitor& visit) const {
  Difference difference;
  for (RecordSorter::Reader reader(sorter_); reader.advance();) {
    throw_if_cancelled(stop_);
    ByteReader record(reader.payload());
    difference.key = record.sized();
    read_details(record.rest(), difference);
    visit(difference);
  }
}

}  // namespace lockstep::inline rows
