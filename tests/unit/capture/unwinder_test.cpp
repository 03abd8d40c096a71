#include "capture/unwind/unwinder.h"

#include <execinfo.h>
#include <gmock/gmock.h>
#include <sys/mman.h>

#include <thread>

#include "arch/capture/signal_context.h"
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
    ucontext_t context{};
    getcontext(&context);
    const elf::Registers own = registers_of(context);
    const Unwinder::Stack stack = walk(own[elf::kPc], own[elf::kSp], own[elf::kFp]);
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
    const uint64_t pc = without_signature(pointer());
    const uint64_t sp = pointer();
    const Unwinder::Stack stack = walk(pc, sp, random.one_in(20) ? std::nullopt : std::optional(pointer()));
    ASSERT_EQ(stack.frames[0], is_thunk(pc) ? without_signature(through_thunk(pc)) - 1 : pc);
    ASSERT_NE(stack.end, format::StackEnd::truncated);
  }
}

TEST(ProcessMemory, FailsInsteadOfFaulting) {
  auto* pages = static_cast<char*>(
      mmap(nullptr, 2 * page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages + page_size(), page_size(), PROT_NONE);
  pages[page_size() - 8] = 42;
  const auto end = reinterpret_cast<uint64_t>(pages + page_size());
  ProcessMemory memory;
  EXPECT_EQ(memory.word(end - 8), 42U);
  for (const uint64_t address : {end - 4, end, uint64_t{0}, UINT64_MAX - 3})
    EXPECT_EQ(memory.word(address), std::nullopt);
  munmap(pages, 2 * page_size());
}

}  // namespace
}  // namespace jitscope::capture
