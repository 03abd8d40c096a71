// Stops generated code at each of its instructions, and walks the stack from there.

#include <execinfo.h>

#include <csignal>

#include "arch/capture/signal_context.h"
#include "capture/calls/thunks.h"
#include "support/host_frames_test.h"
#include "support/test_code.h"

namespace jitscope::capture {
namespace {

using namespace vixl::aarch64;
using ::testing::ElementsAre;
using testing::TestCode;

using Code = void (*)(uint64_t argument);

std::vector<Address> callers_by_glibc;

// Their frames are of two kinds, which need different searches for their stack pointers.
#define CALL_AND_NOTE_CALLERS                                            \
  std::array<void*, 64> found{};                                         \
  callers_by_glibc.assign(backtrace(found.data(), found.size()) - 1, 0); \
  for (size_t i = 0; i < callers_by_glibc.size(); ++i)                   \
    callers_by_glibc[i] = reinterpret_cast<Address>(found[i + 1]) - 1;   \
  code(3);                                                               \
  asm volatile("")

__attribute__((noinline)) void call_with_frame_pointer(Code code) { CALL_AND_NOTE_CALLERS; }

#if __has_attribute(optimize)
#define WITHOUT_FRAME_POINTER optimize("O2", "omit-frame-pointer")
#else
#define WITHOUT_FRAME_POINTER
#endif
__attribute__((noinline, WITHOUT_FRAME_POINTER)) void call_without_frame_pointer(Code code) {
  CALL_AND_NOTE_CALLERS;
}

class EveryInstructionTest : public testing::ApiTest, protected Unwinder::Listener {
 protected:
  // Expects the stack to be right at each instruction from `first` up to here that is reached. `entry` is
  // `depth` calls above it.
  void expect_whole_stacks(uint64_t entry, uint64_t first, size_t depth = 0) {
    current = this;
    struct sigaction action {};
    action.sa_sigaction = on_trap;
    action.sa_flags = SA_SIGINFO;
    struct sigaction earlier {};
    sigaction(SIGILL, &action, &earlier);
    size_t reached = 0;
    for (place_ = reinterpret_cast<uint32_t*>(first); place_ < reinterpret_cast<uint32_t*>(code.here());
         ++place_) {
      for (const auto caller : {call_with_frame_pointer, call_without_frame_pointer}) {
        instruction_ = *place_;
        write(0);
        stacks_ = {};
        // Only a direct call shows where a frame without a frame pointer is.
        caller == call_with_frame_pointer ? call_with_frame_pointer(reinterpret_cast<Code>(entry))
                                          : call_without_frame_pointer(reinterpret_cast<Code>(entry));
        write(instruction_);
        if (stacks_[0].empty()) continue;
        ++reached;
        SCOPED_TRACE(::testing::Message() << "instruction " << place_ - reinterpret_cast<uint32_t*>(first)
                                          << (caller == call_with_frame_pointer ? "" : ", no frame pointer"));
        expect_stacks(reinterpret_cast<Address>(caller), depth);
      }
    }
    sigaction(SIGILL, &earlier, nullptr);
    EXPECT_GE(reached, 2U);
  }

  // A small leaf, which also leaves its caller's address in the link register.
  uint64_t add_callee() {
    return code.function("", [&] { code.Ret(); });
  }

  TestCode code;

 private:
  void expect_stacks(Address caller, size_t depth) const {
    const auto& [direct, through_signal] = stacks_;
    ASSERT_EQ(direct.size(), callers_by_glibc.size() + depth + 2);
    EXPECT_EQ(direct[0], reinterpret_cast<Address>(place_));
    EXPECT_LT(direct[depth + 1] - caller, 1024U);
    EXPECT_EQ(std::vector(direct.begin() + depth + 2, direct.end()), callers_by_glibc);
    // The handler and the code that it returns to come first.
    ASSERT_EQ(through_signal.size(), direct.size() + 2);
    EXPECT_EQ(std::vector(through_signal.begin() + 2, through_signal.end()), direct);
  }

  void write(uint32_t instruction) const {
    *place_ = instruction;
    __builtin___clear_cache(reinterpret_cast<char*>(place_), reinterpret_cast<char*>(place_ + 1));
  }

  std::vector<Address> walk(const ucontext_t& context) {
    ProcessMemory memory;
    const auto frames = unwinder_->walk(registers_of(context), memory, *this).frames;
    return {frames.begin(), frames.end()};
  }

  static void on_trap(int /*signal*/, siginfo_t* /*info*/, void* context) {
    current->write(current->instruction_);
    ucontext_t own{};
    getcontext(&own);
    current->stacks_ = {current->walk(*static_cast<ucontext_t*>(context)), current->walk(own)};
  }

  void on_object(const elf::LoadedObject& /*object*/, uint64_t /*identity*/) override {}
  Address on_named_frame(const jitscope_named_frame& /*frame*/) override { return 0; }

  static inline EveryInstructionTest* current = nullptr;
  uint32_t* place_ = nullptr;
  uint32_t instruction_ = 0;
  std::array<std::vector<Address>, 2> stacks_;
  std::unique_ptr<Unwinder> unwinder_ = std::make_unique<Unwinder>();
};

TEST_F(EveryInstructionTest, OfAFrameWithItsRecordAtTheTopAndASignedReturnAddress) {
  const uint64_t callee = add_callee();
  const uint64_t function = code.function("", [&] {
    code.Paciasp();
    code.enter_frame();
    code.Mov(x29, sp);
    code.push_bytes(48);
    code.call_near(callee);
    code.Mov(sp, x29);
    code.leave_frame();
    code.Autiasp();
    code.Cmp(x0, 1);
    code.Ret();
  });
  expect_whole_stacks(function, function);
}

TEST_F(EveryInstructionTest, OfAFrameWithItsRecordAtTheBottom) {
  const uint64_t callee = add_callee();
  const uint64_t function = code.function("", [&] {
    code.push_bytes(1024);
    code.Stp(x29, x30, MemOperand(sp));
    code.Mov(x29, sp);
    code.call_near(callee);
    // It looks like a return address, but its call did not lead to the native caller.
    for (int offset = 16; offset < 1024; offset += 200)
      code.Stp(x30, x30, MemOperand(sp, offset % 512 / 16 * 16 + 16));
    code.Ldp(x29, x30, MemOperand(sp));
    code.give_back(1024);
  });
  expect_whole_stacks(function, function);
}

TEST_F(EveryInstructionTest, OfALeafThatLoopsBelowAnotherGeneratedFunction) {
  Label leaf;
  const uint64_t outer = code.function("", [&] {
    code.enter_frame();
    code.Mov(x29, sp);
    code.Bl(&leaf);
    code.leave_frame();
    code.Ret();
  });
  code.bind(leaf);
  const uint64_t first = code.function("", [&] {
    Label again;
    Label done;
    code.bind(again);
    code.Cbz(x0, &done);
    code.decrement_argument();
    code.B(&again);
    code.bind(done);
    code.Ret();
  });
  expect_whole_stacks(outer, first, 1);
}

TEST_F(EveryInstructionTest, OfASwitchAndATailCall) {
  const uint64_t callee = add_callee();
  const uint64_t function = code.function("", [&] {
    Label chosen;
    code.enter_frame();
    code.Mov(x29, sp);
    code.call_near(callee);
    code.Adr(x1, &chosen);
    code.Br(x1);
    code.bind(chosen);
    code.leave_frame();
    code.Mov(x2, callee);
    code.Br(x2);
  });
  expect_whole_stacks(function, function);
}

TEST_F(EveryInstructionTest, OfATracedFunction) {
  // The library has its own thunks, which our unwinder would not know.
  const EntryHook hook([](uint64_t /*function*/, uint64_t* slot) { *slot = thunk_for(*slot); });
  const uint64_t callee = add_callee();
  const uint64_t function = code.function("traced", [&] {
    code.Paciasp();
    code.enter_frame();
    code.Mov(x29, sp);
    code.call_near(callee);
    code.leave_frame();
    code.Autiasp();
    code.Ret();
  });
  expect_whole_stacks(function, function);
  release_thunks(0, UINT64_MAX);
}

TEST_F(EveryInstructionTest, OfCodeWithFrameRulesThatUsesX29AsAnyOtherRegister) {
  const uint64_t callee = add_callee();
  const uint64_t function = code.function("", [&] {
    code.Stp(x29, x30, MemOperand(sp, -64, PreIndex));
    code.Mov(x29, 7);
    code.call_near(callee);
    code.Ldp(x29, x30, MemOperand(sp, 64, PostIndex));
    code.Ret();
  });
  live_code->frame_rules.set(function, code.here() - function,
                             std::array<jitscope_frame_rule, 2>{{{}, {4, 0, 64, 64}}});
  expect_whole_stacks(function, function);
  live_code->frame_rules.clear();
}

TEST_F(HostFramesTest, NamedFramesStandForGeneratedCodeUpToEachEntry) {
  const std::array<HostStack::Frame, 2> frames = {{{slot(1), 1}, {slot(2), 2}}};
  // The first entry is below the stack, and so over. The second is this function's caller.
  const auto* record = static_cast<const uint64_t*>(__builtin_frame_address(0));
  const CallerRegisters caller = caller_of_frame(record);
  const std::array<HostStack::Entry, 2> entries = {
      {{kCode, slot(0) - 8, 0}, {caller.pc, reinterpret_cast<uint64_t>(__builtin_dwarf_cfa()), caller.fp}}};
  const std::vector<Address> found = walk(kCode, 0, {frames, entries, true});
  EXPECT_THAT(std::span(found).first(4),
              ElementsAre(1, 2, caller.pc - 1, caller_of_frame(reinterpret_cast<void*>(caller.fp)).pc - 1));
  EXPECT_THAT(walk(kCode, 0, {{}, {}, true}), ElementsAre(kCode));
}

}  // namespace
}  // namespace jitscope::capture
