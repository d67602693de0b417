#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/files.h"
#include "rows/stream/record_sorter.h"

namespace lockstep::test {
namespace {

using Records = std::vector<std::pair<std::string, std::string>>;

Records read_all(const RecordSorter& sorter) {
  Records records;
  for (RecordSorter::Reader reader(sorter); reader.advance();) {
    records.emplace_back(reader.key(), reader.payload());
  }
  return records;
}

class Sorter : public testing::Test {
 protected:
  size_t one_of(const std::vector<size_t>& choices) { return choices[random_() % choices.size()]; }

  // Their keys differ. One in 20 has a key or a payload of up to so many bytes.
  Records random_records(size_t count, size_t longest_key, size_t longest_payload) {
    const auto text = [&](size_t longest) {
      const size_t size = random_() % (random_() % 20 == 0 ? longest : 8);
      return std::string(size, static_cast<char>(random_()));
    };
    Records records;
    for (size_t i = 0; i < count; ++i) {
      records.emplace_back(text(longest_key) + ordinal_key(i), text(longest_payload));
    }
    return records;
  }

  std::mt19937 random_{20240229};
};

// Long keys leave room for few runs at once, and so make the merge take several passes.
TEST_F(Sorter, AgreesWithSortingInMemory) {
  SpillFile spill(temporary_root());
  for (int round = 0; round < 60; ++round) {
    Records records = random_records(one_of({0, 1, 50, 600}), one_of({8, 3000, 700'000}),
                                     one_of({8, 3000, 100'000}));
    if (round % 4 == 0) {
      std::ranges::sort(records);
    }
    const uint64_t limit = one_of({0, 7, RecordSorter::kAll, RecordSorter::kAll});
    RecordSorter sorter(one_of({1, 2000, 100'000, 100'000'000}), spill, {}, limit);
    for (const auto& [key, payload] : records) {
      sorter.add(key, payload);
    }
    sorter.finish();
    std::ranges::sort(records);
    records.resize(std::min<uint64_t>(records.size(), limit));
    EXPECT_TRUE(read_all(sorter) == records) << round;
    sorter.move_to_disk();
    EXPECT_TRUE(read_all(sorter) == records) << round;
  }
}

}  // namespace
}  // namespace lockstep::test
