#include "format/stack_delta.h"

#include <gmock/gmock.h>

#include <array>

namespace jitscope::format {
namespace {

TEST(StackDelta, ReplacesTheInnerFramesWithinTheReservedCapacity) {
  std::vector<Address> stack = {1, 2, 3};
  stack.reserve(4);
  const Address* storage = stack.data();
  const std::array<Address, 4> innermost_first = {5, 4, 2, 1};
  ASSERT_EQ(count_shared_frames(stack, innermost_first.rbegin(), innermost_first.rend()), 2U);
  EXPECT_TRUE(apply_stack_delta(stack, 2, innermost_first.rbegin() + 2, innermost_first.rend()));
  EXPECT_THAT(stack, ::testing::ElementsAre(1, 2, 4, 5));
  EXPECT_EQ(stack.data(), storage);
}

TEST(StackDelta, RefusesToKeepMoreFramesThanTheStackHas) {
  std::vector<Address> stack = {1};
  const std::array<Address, 1> frames = {2};
  EXPECT_FALSE(apply_stack_delta(stack, 2, frames.begin(), frames.end()));
  EXPECT_THAT(stack, ::testing::ElementsAre(1));
}

}  // namespace
}  // namespace jitscope::format
