#include "replicas/faulty_replicator.h"

#include <fmt/format.h>

namespace lockstep::test {
namespace {

constexpr int kBusyKeys = 4;
constexpr int kAllKeys = 200;

std::string inserting(int key, int value) {
  return fmt::format("INSERT INTO t VALUES ({}, {})", key, value);
}

std::string setting(int key, int value) {
  return fmt::format("UPDATE t SET v = {} WHERE k = {}", value, key);
}

std::string deleting(int key) { return fmt::format("DELETE FROM t WHERE k = {}", key); }

}  // namespace

FaultyReplicator::FaultyReplicator(const Database& source, const Database& target, uint32_t seed)
    : source_(open_writer(parse_location(source.url()), {})),
      target_(open_writer(parse_location(target.url()), {})),
      random_(seed) {
  for (int key = 0; key < kAllKeys; key += key < kBusyKeys ? 1 : 3) {
    keys_.insert(key);
    source_->execute(inserting(key, 0));
    target_->execute(inserting(key, 0));
  }
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void FaultyReplicator::copy_later(int key, const std::string& sql) {
  SteadyTime& last = last_copy_[key];
  last = std::max(last + std::chrono::milliseconds(1),
                  steady_now() + std::chrono::milliseconds(50 + random_() % 150));
  queue_.emplace(last, sql);
}

void FaultyReplicator::write(int key, const std::string& sql, const std::string& copy) {
  source_->execute(sql);
  copy_later(key, copy);
}

void FaultyReplicator::write_at_random() {
  const auto any_of = [&](int count) { return static_cast<int>(random_() % count); };
  const int key = any_of(2) == 0 ? any_of(kBusyKeys) : any_of(kAllKeys);
  const int other = kBusyKeys + any_of(kAllKeys - kBusyKeys);
  if (keys_.insert(key).second) {
    write(key, inserting(key, version_ + 1), inserting(key, version_ + 1));
  } else if (key < kBusyKeys || any_of(2) == 0) {
    write(key, setting(key, version_ + 1), setting(key, version_ + 1));
  } else if (keys_.erase(key); other != key && keys_.insert(other).second) {
    write(key, fmt::format("UPDATE t SET k = {}, v = {} WHERE k = {}", other, version_ + 1, key),
          deleting(key));
    copy_later(other, inserting(other, version_ + 1));
  } else {
    write(key, deleting(key), deleting(key));
  }
  ++version_;
}

void FaultyReplicator::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(4));
    const std::scoped_lock lock(mutex_);
    write_at_random();
    for (; !queue_.empty() && queue_.begin()->first <= steady_now(); queue_.erase(queue_.begin())) {
      target_->execute(queue_.begin()->second);
    }
  }
}

std::string FaultyReplicator::commit(Fault fault) {
  const std::scoped_lock lock(mutex_);
  const int key = fault == Fault::lose_busy ? busy_lost_++ : spare_key_++;
  std::string kind = "changed";
  switch (fault) {
    case Fault::drop:
      source_->execute(inserting(key, 1));
      kind = "missing_in_target";
      break;
    case Fault::corrupt:
      write(key, inserting(key, 1), inserting(key, -1));
      break;
    case Fault::reorder:
      write(key, inserting(key, 1), inserting(key, 1));
      write(key, setting(key, 2), setting(key, 3));
      write(key, setting(key, 3), setting(key, 2));
      break;
    case Fault::stray:
      copy_later(key, inserting(key, 1));
      kind = "missing_in_source";
      break;
    case Fault::lose_busy:
      copy_later(key, deleting(key));
      kind = "missing_in_target";
  }
  return fmt::format(R"(t {} {{"k":{}}})", kind, key);
}

void FaultyReplicator::await_faults() {
  const SteadyTime copied_by = steady_now() + std::chrono::milliseconds(300);
  wait_until([&] {
    const std::scoped_lock lock(mutex_);
    return !queue_.empty() && queue_.begin()->first > copied_by;
  });
}

}  // namespace lockstep::test
