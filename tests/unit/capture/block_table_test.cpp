#include "capture/allocations/block_table.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <thread>

namespace jitscope::capture {
namespace {

class BlockTableTest : public testing::Test {
 protected:
  static const void* block(uint64_t number) {
    return reinterpret_cast<const void*>(0x7f0000000000 + 16 * number);
  }
  size_t counted() const { return std::accumulate(counts_.begin(), counts_.end(), size_t{0}); }

  std::array<uint8_t, BlockTable::Counts::extent> counts_{};
  std::unique_ptr<void, void (*)(void*)> memory_{std::calloc(1, sizeof(BlockTable)), std::free};
  BlockTable& table_ = *new (memory_.get()) BlockTable(counts_);
};

TEST_F(BlockTableTest, AgreesWithAMap) {
  std::map<const void*, uint64_t> model;
  std::mt19937_64 random(1);
  for (uint64_t id = 1; id < 200'000; ++id) {
    const void* address = block(random() % 60'000);
    const auto known = model.extract(address);
    ASSERT_TRUE(known.empty() || counts_[hash_of_block(address)] > 0);
    ASSERT_EQ(table_.take(address), known.empty() ? 0 : known.mapped());
    if (random() % 3 == 0) continue;
    ASSERT_TRUE(table_.add(address, id));
    model[address] = id;
  }
  EXPECT_EQ(counted(), model.size());
  EXPECT_EQ(table_.take(nullptr), 0U);
}

TEST_F(BlockTableTest, RefusesABlockWhenItsBucketsAreFullAndKeepsTheOthers) {
  std::vector<const void*> added;
  for (uint64_t number = 0;; ++number) {
    if (hash_of_block(block(number)) != 7) continue;
    if (!table_.add(block(number), added.size() + 1)) break;
    added.push_back(block(number));
  }
  EXPECT_EQ(added.size(), 40U);
  for (size_t i = 0; i < added.size(); ++i) EXPECT_EQ(table_.take(added[i]), i + 1);
  EXPECT_EQ(counted(), 0U);
}

TEST_F(BlockTableTest, ThreadsShareBuckets) {
  constexpr uint64_t kEach = 3000;
  std::vector<std::jthread> threads;
  for (uint64_t first = 1; first < 4 * kEach; first += kEach) {
    threads.emplace_back([this, first] {
      for (int round = 0; round < 10; ++round) {
        for (uint64_t id = first; id < first + kEach; ++id) ASSERT_TRUE(table_.add(block(id), id));
        for (uint64_t id = first; id < first + kEach; ++id) ASSERT_EQ(table_.take(block(id)), id);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(counted(), 0U);
}

}  // namespace
}  // namespace jitscope::capture
