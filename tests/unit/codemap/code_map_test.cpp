#include "codemap/code_map.h"

#include <gtest/gtest.h>

#include <array>

#include "support/random.h"

namespace jitscope {
namespace {

constexpr uint64_t kSpace = 256;

// Remembers the owner of every byte.
class ByteModel {
 public:
  struct Byte {
    int range = 0;  // 0 if free.
    int value = 0;
    uint64_t start = 0;
    uint64_t size = 0;
    bool left_behind = false;
  };

  const Byte& at(uint64_t address) const { return bytes_[address]; }

  size_t remove(uint64_t start, uint64_t size) {
    size_t removed = 0;
    for (uint64_t address = start; address < start + size; ++address) {
      const Byte doomed = bytes_[address];
      if (doomed.range == 0) continue;
      removed += doomed.left_behind ? 0 : 1;
      for (Byte& byte : bytes_) byte = byte.range == doomed.range ? Byte() : byte;
    }
    return removed;
  }

  size_t add(uint64_t start, uint64_t size, int value) {
    const size_t removed = remove(start, size);
    std::fill_n(bytes_.begin() + start, size, Byte{++ranges_, value, start, size});
    return removed;
  }

  std::pair<bool, size_t> move(uint64_t from, uint64_t to, uint64_t size, bool leave_behind) {
    const Byte source = bytes_[from];
    if (source.range == 0 || source.start != from || source.size != size || source.left_behind) {
      const size_t stale = remove(from, size);
      return {false, stale + remove(to, size)};
    }
    for (uint64_t address = from; address < from + size; ++address) bytes_[address].left_behind = true;
    if (!leave_behind) remove(from, size);
    return {true, add(to, size, source.value)};
  }

  void forget_left_behind() {
    for (Byte& byte : bytes_) byte = byte.left_behind ? Byte() : byte;
  }

 private:
  std::array<Byte, 2 * kSpace> bytes_;
  int ranges_ = 0;
};

void change_both(testing::Random& random, int value, CodeMap<int>& map, ByteModel& model) {
  uint64_t start = random.below(kSpace);
  uint64_t size = 1 + random.below(random.one_in(10) ? 80 : 12);
  const uint64_t choice = random.below(10);
  if (choice < 5) {
    ASSERT_EQ(map.add(start, size, value), model.add(start, size, value));
  } else if (choice < 8) {
    if (const auto& known = model.at(start); known.range != 0 && !random.one_in(5)) {
      size = known.size;
      start = known.start;
    }
    const uint64_t to = random.below(kSpace);
    const bool leave_behind = random.one_in(2);
    const auto moved = map.move(start, to, size, leave_behind);
    ASSERT_EQ(std::pair(moved.known, moved.evicted), model.move(start, to, size, leave_behind));
  } else if (choice == 8) {
    ASSERT_EQ(map.remove(start, size), model.remove(start, size));
  } else {
    map.forget_left_behind();
    model.forget_left_behind();
  }
}

TEST(CodeMap, AgreesWithAByteModelAfterEveryChange) {
  for (uint64_t seed = 1; seed <= 30; ++seed) {
    testing::Random random(seed);
    CodeMap<int> map;
    ByteModel model;
    for (int step = 1; step <= 150; ++step) {
      SCOPED_TRACE(::testing::Message() << "seed " << seed << ", step " << step);
      ASSERT_NO_FATAL_FAILURE(change_both(random, step, map, model));
      for (uint64_t address = 0; address < 2 * kSpace; ++address) {
        const auto* range = map.find(address);
        ASSERT_EQ(range != nullptr ? range->value : 0, model.at(address).value) << address;
        ASSERT_EQ(range != nullptr ? range->start : 0, model.at(address).start) << address;
      }
    }
  }
}

TEST(CodeMap, IgnoresEmptyAndWrappingRanges) {
  CodeMap<int> map;
  map.add(10, 10, 1);
  EXPECT_EQ(map.add(15, 0, 2), 0U);
  EXPECT_EQ(map.add(UINT64_MAX - 1, 100, 3), 0U);
  EXPECT_FALSE(map.move(10, UINT64_MAX - 1, 10).known);
  EXPECT_EQ(map.find(15)->value, 1);
  EXPECT_EQ(map.find(UINT64_MAX), nullptr);
}

}  // namespace
}  // namespace jitscope
