#include "common/patch.h"

#include <thread>

#include "arch/a64.h"
#include "common/decoder.h"
#include "support/random.h"
#include "support/test_code.h"

namespace jitscope::runtimes {
namespace {

using namespace vixl::aarch64;
using testing::run;
using testing::TestCode;

TEST(A64, AgreesWithVixlOnWhereInstructionsLead) {
  testing::Random random(1);
  size_t relative = 0;
  for (int round = 0; round < 200'000; ++round) {
    const auto code = static_cast<a64::Instruction>(random.any());
    const auto* theirs = reinterpret_cast<const vixl::aarch64::Instruction*>(&code);
    const auto address = reinterpret_cast<uint64_t>(&code);
    std::optional<uint64_t> branch;
    std::optional<uint64_t> data;
    if (theirs->IsImmBranch() || theirs->IsPCRelAddressing())
      (theirs->IsImmBranch() ? branch : data) = reinterpret_cast<uint64_t>(theirs->GetImmPCOffsetTarget());
    if (theirs->IsLoadLiteral()) data = theirs->GetLiteralAddress<uint64_t>();
    if (code >> 24 == 0x55) continue;  // VIXL takes these, which are not defined, for branches.
    ASSERT_EQ(a64::branch_target(code, address), branch) << std::hex << code;
    ASSERT_EQ(a64::data_address(code, address), data) << std::hex << code;
    ASSERT_EQ(decode({reinterpret_cast<const uint8_t*>(&code), sizeof code})->is_relative, branch || data);
    relative += branch || data ? 1 : 0;
  }
  EXPECT_GT(relative, 10'000U);
}

Patch::Arguments heard;
uint64_t calls_heard = 0;

void remember(const Patch::Arguments& arguments) {
  heard = arguments;
  ++calls_heard;
  asm volatile(".irp n, 0, 7; movi v\\n\\().2d, 0; .endr; mov x8, 0" : : : "v0", "v7", "x8");
}

bool listen(uint64_t function) { return Patch::listen(reinterpret_cast<void*>(function), remember); }

using Large = std::array<uint64_t, 4>;

__attribute__((noinline)) Large gather(uint64_t first, double number, Large large, uint64_t /*x2*/,
                                       uint64_t /*x3*/, uint64_t /*x4*/, uint64_t /*x5*/, uint64_t /*x6*/,
                                       uint64_t last, uint64_t on_stack) {
  return {first, static_cast<uint64_t>(number) + large[3], last, on_stack};
}

TEST(Patch, AListenerSeesTheArgumentsAndTheFunctionStillGetsThem) {
  static Large large_heard;
  ASSERT_TRUE(Patch::listen(reinterpret_cast<void*>(gather), [](const Patch::Arguments& arguments) {
    large_heard = arguments.large_struct(1);
    remember(arguments);
  }));
  EXPECT_EQ(gather(1, 20.0, {1, 2, 3, 4}, 0, 0, 0, 0, 0, 8, 9), (Large{1, 24, 8, 9}));
  EXPECT_EQ(heard.after_result(0), 1U);
  EXPECT_EQ(heard.registers[7], 8U);
  EXPECT_EQ(heard.stack[0], 9U);
  EXPECT_EQ(large_heard, (Large{1, 2, 3, 4}));
}

TEST(Patch, EveryKindOfFirstInstructionDoesWhatItDid) {
  // Each may use a label that is followed by 16 bytes of data, and one whose code returns 77.
  using Start = void (*)(TestCode&, Label & data, Label & other);
  const std::initializer_list<Start> starts = {
      [](TestCode& a, Label& data, Label&) { a.adr(x0, &data); },
      [](TestCode& a, Label&, Label&) { a.adrp(x0, -3); },
      [](TestCode& a, Label&, Label&) { a.ldr(x0, 8); },
      [](TestCode& a, Label&, Label&) { a.ldr(w0, 8); },
      [](TestCode& a, Label&, Label&) { a.ldrsw(x0, 8); },
      [](TestCode& a, Label&, Label&) { a.prfm(PLDL1KEEP, 8); },
      [](TestCode& a, Label&, Label&) { a.ldr(s0, 8), a.Fmov(x0, d0); },
      [](TestCode& a, Label&, Label&) { a.ldr(d0, 8), a.Fmov(x0, d0); },
      [](TestCode& a, Label&, Label&) { a.ldr(q0, 8), a.Umov(x0, VRegister(0).V2D(), 1); },
      [](TestCode& a, Label&, Label& other) { a.b(&other); },
      [](TestCode& a, Label&, Label& other) { a.cbz(x0, &other); },
      [](TestCode& a, Label&, Label& other) { a.cbnz(w0, &other); },
      [](TestCode& a, Label&, Label& other) { a.tbnz(x0, 2, &other); },
      [](TestCode& a, Label&, Label& other) { a.b(&other, al); },
      [](TestCode& a, Label&, Label&) { a.Paciasp(), a.Autiasp(); },
      [](TestCode& a, Label&, Label&) { a.bti(EmitBTI_c); },
      [](TestCode& a, Label&, Label&) { a.Ret(); }};
  for (const Start& start : starts) {
    SCOPED_TRACE(&start - starts.begin());
    TestCode code;
    const uint64_t function = code.function("", [&] {
      Label data;
      Label other;
      const uint64_t first = code.here();
      start(code, data, other);
      code.Ret();
      code.skip(first + 32 - code.here());
      code.bind(data);
      code.dc64(0x11223344'f5667788);
      code.dc64(0x01020304'05060708);
      code.bind(other);
      code.set_result(77);
      code.Ret();
    });
    const std::array expected = {run(function, 0UL), run(function, 5UL)};
    ASSERT_TRUE(listen(function));
    calls_heard = 0;
    EXPECT_EQ((std::array{run(function, 0UL), run(function, 5UL)}), expected);
    EXPECT_EQ(calls_heard, 2U);
  }
}

uint64_t (*original_increment)(uint64_t);

uint64_t add_incrementer(TestCode& code) {
  return code.function("", [&] {
    code.add_to_result(1);
    code.Ret();
  });
}

TEST(Patch, WrapsAFunctionThatIsFarFromItsReplacementAndCanBeRemoved) {
  TestCode code;
  auto* function = reinterpret_cast<uint64_t (*)(uint64_t)>(add_incrementer(code));
  uint64_t (*twice)(uint64_t) = [](uint64_t value) { return 2 * original_increment(value); };
  ASSERT_TRUE(Patch::wrap(function, twice, original_increment));
  EXPECT_EQ(function(4), 10U);
  Patch patch;
  ASSERT_TRUE(patch.apply(
      function, +[](uint64_t /*value*/) { return uint64_t{0}; }));
  EXPECT_EQ(function(4), 0U);
  patch.remove();
  EXPECT_EQ(function(4), 10U);
}

TEST(Patch, ListensOnlyToTheCallsOfTheGivenCallers) {
  TestCode code;
  const uint64_t callee = add_incrementer(code);
  const uint64_t caller = code.function("", [&] {
    code.enter_frame();
    code.call_near(callee);
    code.leave_frame();
    code.jump_near(callee);
  });
  const std::array callers = {std::span(reinterpret_cast<uint8_t*>(caller), code.here() - caller)};
  const std::array callees = {std::span(reinterpret_cast<uint8_t*>(callee), 1)};
  ASSERT_TRUE(Patch::listen_to_calls(callers, callees, remember));
  calls_heard = 0;
  EXPECT_EQ(run(callee, 1UL), 2U);
  EXPECT_EQ(run(caller, 1UL), 3U);
  EXPECT_EQ(calls_heard, 2U);
}

TEST(Patch, ThreadsThatRunAFunctionSurviveItsPatch) {
  static std::atomic<bool> is_heard;
  for (int round = 0; round < 10; ++round) {
    TestCode code;
    const uint64_t function = add_incrementer(code);
    std::atomic<uint64_t> wrong = 0;
    std::atomic<size_t> started = 0;
    std::vector<std::jthread> threads(3);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&](const std::stop_token& stop) {
        for (++started; !stop.stop_requested();) wrong += run(function, 4UL) != 5 ? 1 : 0;
      });
    }
    while (started < threads.size()) std::this_thread::yield();
    is_heard = false;
    ASSERT_TRUE(Patch::while_running([&] {
      return Patch::listen(reinterpret_cast<void*>(function),
                           [](const Patch::Arguments& /*arguments*/) { is_heard = true; });
    }));
    while (!is_heard) std::this_thread::yield();
    threads.clear();
    EXPECT_EQ(wrong, 0U);
  }
}

}  // namespace
}  // namespace jitscope::runtimes
