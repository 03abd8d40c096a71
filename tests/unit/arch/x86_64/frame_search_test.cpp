#include "capture/unwind/frame_search.h"

#include "support/host_frames_test.h"

namespace jitscope::capture {
namespace {

using ::testing::ElementsAre;

TEST(FrameSearch, RecognisesEachFormOfCall) {
  const auto follows_call = [](const std::string& instruction) {
    const std::string code = std::string(8, '\x90') + instruction;
    ProcessMemory memory;
    return is_return_address(reinterpret_cast<uint64_t>(code.data() + code.size()), memory);
  };
  for (const char* call : {"\xe8\x01\x02\x03\x04", "\xff\xd1", "\x41\xff\x55\x10", "\xff\x14\xc8",
                           "\xff\x15\x01\x02\x03\x04", "\xff\x94\x24\x01\x02\x03\x04"}) {
    EXPECT_TRUE(follows_call(call));
  }
  for (const char* other : {"\xe9\x01\x02\x03\x04", "\xff\xe1", "\xff\xd1\x90", "\xc3"})
    EXPECT_FALSE(follows_call(other));
}

TEST_F(HostFramesTest, AnEpilogueNeedsNoRule) {
  const std::vector<uint8_t> code = {0x90, 0x90, 0x90, 0x90, 0x90, 0x90, 0x90, 0x48, 0x83,
                                     0xc4, 0x08, 0x48, 0xff, 0xe0, 0xc3, 0x90, 0x90, 0x90};
  const auto start = reinterpret_cast<uint64_t>(code.data());
  rules.set(start, code.size(), std::array{jitscope_frame_rule{.return_address = 8}});
  stack[0] = kCode + 1;
  stack[1] = kCode + 2;
  EXPECT_EQ(walk(start + 7, 0).at(1), kCode + 1);  // At `add rsp`.
  EXPECT_EQ(walk(start + 11, 0).at(1), kCode);     // At the jump.
  EXPECT_EQ(walk(start + 14, 0).at(1), kCode);     // At a return.
}

TEST_F(HostFramesTest, NamedFramesStandForGeneratedCodeUpToEachEntry) {
  const std::array<HostStack::Frame, 3> frames = {{{slot(1), 1}, {slot(2), 2}, {slot(40), 3}}};
  // The first entry is below the stack, and so over. The second is a function that has just been called.
  const auto native = reinterpret_cast<uint64_t>(&set_stack_hook);
  const std::array<HostStack::Entry, 2> entries = {{{kCode, slot(0) - 8, 0}, {native + 1, slot(8), 0}}};
  stack[8] = kCode + 0x80;
  EXPECT_THAT(walk(kCode, 0, {frames, entries, true}), ElementsAre(1, 2, native, 3));
  EXPECT_THAT(walk(kCode, 0, {{}, {}, true}), ElementsAre(kCode));
}

}  // namespace
}  // namespace jitscope::capture
