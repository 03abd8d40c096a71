#include <gmock/gmock.h>

#include "dart/code/code_source_map.h"
#include "support/random.h"

namespace jitscope::dart {
namespace {

using ::testing::IsEmpty;
using Stack = std::vector<std::pair<uint32_t, int32_t>>;  // Functions and tokens, outermost first.

constexpr size_t kFunctions = 4;

void write(std::vector<uint8_t>& bytes, int operation, int32_t argument = 0) {
  int32_t value = argument * 8 + operation;
  for (; value < -64 || value > 63; value >>= 7) bytes.push_back(value & 127);
  bytes.push_back(value + 192);
}

Stack stack_at(const CodeSourceMap& map, uint32_t offset) {
  const auto range = std::find_if(map.ranges.rbegin(), map.ranges.rend(),
                                  [&](const auto& each) { return each.offset <= offset; });
  Stack stack = {{0, range->token}};
  for (uint32_t call = range->call; call != 0; call = map.calls[call - 1].caller) {
    stack.front().first = map.calls[call - 1].function;
    stack.insert(stack.begin(), {0, map.calls[call - 1].token});
  }
  return stack;
}

TEST(DartSourceMaps, GiveEachByteTheStackThatWasWrittenForIt) {
  for (uint64_t seed = 1; seed <= 50; ++seed) {
    testing::Random random(seed);
    std::vector<uint8_t> bytes;
    Stack stack = {{0, -12}};
    std::vector<Stack> expected;
    for (int step = 0; step < 60; ++step) {
      if (random.one_in(3)) {
        stack.emplace_back(random.below(kFunctions), -12);
        write(bytes, 2, static_cast<int32_t>(stack.back().first));
      } else if (stack.size() > 1 && random.one_in(2)) {
        stack.pop_back();
        write(bytes, 3);
      }
      const auto token = static_cast<int32_t>(random.below(random.one_in(2) ? 3 : 1'000'000));
      write(bytes, 0, token - std::exchange(stack.back().second, token));
      const auto size = static_cast<int32_t>(random.below(20));
      write(bytes, 1, size);
      expected.insert(expected.end(), size, stack);
    }
    const CodeSourceMap map = decode_source_map(bytes, kFunctions, expected.size());
    ASSERT_FALSE(map.ranges.empty());
    for (uint32_t offset = 0; offset < expected.size(); ++offset)
      ASSERT_EQ(stack_at(map, offset), expected[offset]) << seed;
  }
}

TEST(DartSourceMaps, DoNotLeaveCodeWithoutATokenInACallThatMayHaveReturned) {
  // Calls 2 and 3 are both made by call 1.
  CodeSourceMap map{
      .calls = {{0, 0, 5}, {1, 1, 6}, {2, 1, 7}},
      .ranges = {{0, 2, 10}, {1, 2, -1}, {2, 2, 11}, {3, 2, -1}, {4, 3, 20}, {5, 3, -1}, {6, 3, -1}}};
  drop_guessed_calls(map, std::vector<uint8_t>(6));
  std::vector<uint32_t> calls(map.ranges.size());
  std::ranges::transform(map.ranges, calls.begin(), &CodeSourceMap::Range::call);
  EXPECT_THAT(calls, ::testing::ElementsAre(2, 2, 2, 1, 3, 0, 0));
}

TEST(DartSourceMaps, ThatMakeNoSenseAreEmpty) {
  for (const auto& [operation, argument] : {std::pair(1, 11), {1, -1}, {2, 4}, {3, 0}, {5, 0}}) {
    std::vector<uint8_t> bytes;
    write(bytes, 1, 10);
    write(bytes, operation, argument);
    EXPECT_THAT(decode_source_map(bytes, kFunctions, 20).ranges, IsEmpty()) << operation;
  }
  EXPECT_THAT(decode_source_map(std::vector<uint8_t>{0xc9, 0x01}, kFunctions, 20).ranges, IsEmpty());
}

}  // namespace
}  // namespace jitscope::dart
