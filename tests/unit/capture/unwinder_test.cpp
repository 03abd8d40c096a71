#include "capture/unwind/unwinder.h"

#include <execinfo.h>
#include <gmock/gmock.h>
#include <sys/mman.h>

#include <thread>

#include "capture/calls/thunks.h"
#include "capture/unwind/frame_search.h"
#include "capture/unwind/process_memory.h"
#include "support/random.h"

namespace jitscope::capture {
namespace {

class IgnoreObjects final : public Unwinder::Listener {
  void on_object(const elf::LoadedObject& /*object*/, uint64_t /*identity*/) override {}
  Address on_named_frame(const jitscope_named_frame& /*frame*/) override { return 0; }
};

class UnwinderTest : public ::testing::Test {
 protected:
  Unwinder::Stack walk(uint64_t pc, uint64_t sp, std::optional<uint64_t> fp) {
    elf::Registers registers;
    registers.step(pc, sp, fp);
    ProcessMemory memory(own_stack.mapped_from(sp));
    IgnoreObjects listener;
    return unwinder->walk(registers, memory, listener);
  }

  __attribute__((noinline)) void expect_same_callers_as_glibc() {
    uint64_t pc = 0;
    uint64_t sp = 0;
    uint64_t fp = 0;
    asm volatile("lea 0(%%rip), %0; mov %%rsp, %1; mov %%rbp, %2" : "=a"(pc), "=c"(sp), "=d"(fp));
    const Unwinder::Stack stack = walk(pc, sp, fp);
    EXPECT_EQ(stack.end, format::StackEnd::root);

    std::array<void*, 256> expected{};
    const size_t count = backtrace(expected.data(), expected.size());
    ASSERT_GE(stack.frames.size(), 3U);
    ASSERT_GE(count, stack.frames.size());  // A sanitizer adds a frame at the inner end.
    for (size_t i = 1; i < stack.frames.size(); ++i) {
      EXPECT_EQ(stack.frames[stack.frames.size() - i] + 1, reinterpret_cast<uint64_t>(expected[count - i]))
          << i;
    }
  }

  OwnStack own_stack;
  std::unique_ptr<Unwinder> unwinder = std::make_unique<Unwinder>();
};

TEST_F(UnwinderTest, AgreesWithGlibcOnTheMainThread) { expect_same_callers_as_glibc(); }

TEST_F(UnwinderTest, AgreesWithGlibcOnAnotherThread) {
  std::thread([this] { expect_same_callers_as_glibc(); }).join();
}

TEST_F(UnwinderTest, SurvivesWildRegisters) {
  testing::Random random(1);
  std::vector<uint64_t> junk(512);
  const auto pointer = [&]() -> uint64_t {
    switch (random.below(4)) {
      case 0: return random.any();
      case 1: return reinterpret_cast<uint64_t>(&junk[random.below(junk.size())]);
      case 2: return reinterpret_cast<uint64_t>(&is_return_address) + random.below(100'000);
      default: return random.below(8192);
    }
  };
  for (int i = 0; i < 300; ++i) {
    for (uint64_t& word : junk) word = pointer();
    const uint64_t pc = pointer();
    const uint64_t sp = pointer();
    const Unwinder::Stack stack = walk(pc, sp, random.one_in(20) ? std::nullopt : std::optional(pointer()));
    ASSERT_EQ(stack.frames[0], is_thunk(pc) ? through_thunk(pc) - 1 : pc);
    ASSERT_NE(stack.end, format::StackEnd::truncated);
  }
}

TEST(ProcessMemory, FailsInsteadOfFaulting) {
  auto* pages =
      static_cast<char*>(mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages + 4096, 4096, PROT_NONE);
  pages[4088] = 42;
  const auto end = reinterpret_cast<uint64_t>(pages + 4096);
  ProcessMemory memory;
  EXPECT_EQ(memory.word(end - 8), 42U);
  for (const uint64_t address : {end - 4, end, uint64_t{0}, UINT64_MAX - 3})
    EXPECT_EQ(memory.word(address), std::nullopt);
  munmap(pages, 8192);
}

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

}  // namespace
}  // namespace jitscope::capture
