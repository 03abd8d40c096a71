#include <sys/mman.h>

#include <thread>

#include "support/test_code.h"

namespace jitscope::testing {
namespace {

using EntryHookTest = ApiTest;

std::atomic<uint64_t> hook_calls;
std::atomic<uint64_t> last_function;

void count(uint64_t function, uint64_t* /*slot*/) {
  ++hook_calls;
  last_function = function;
}

uint64_t add_increment(TestCode& code) {
  return code.function("increment", [&] {
    code.take_argument_as_result();
    code.add_to_result(1);
    code.give_back();
  });
}

TEST_F(EntryHookTest, KeepsAllRegistersAndAlignsTheStackForAHookThatChangesThem) {
  static uint64_t stack_bits = 0;
  TestCode code;
  const uint64_t hook = code.function("", [&] {
    code.note_stack_alignment(&stack_bits);
    code.change_registers();
    code.give_back();
  });
  const EntryHook scope(reinterpret_cast<jitscope_entry_hook>(hook));
  expect_registers_kept();
  EXPECT_EQ(stack_bits, 16U);
}

TEST_F(EntryHookTest, MayDivertTheExit) {
  static uint64_t real_return = 0;
  static uint64_t detour = 0;
  TestCode code;
  detour = code.function("", [&] {
    code.add_to_result(100);
    code.jump_through(&real_return);
  });
  const uint64_t function = add_increment(code);
  const EntryHook scope(
      [](uint64_t /*function*/, uint64_t* slot) { real_return = std::exchange(*slot, detour); });
  EXPECT_EQ(run(function, 1L), 102U);
}

TEST_F(EntryHookTest, IsOneAtATimeAndNullClearsIt) {
  TestCode code;
  const uint64_t function = add_increment(code);
  hook_calls = 0;
  EXPECT_EQ(jitscope_set_entry_hook(count), JITSCOPE_OK);
  EXPECT_EQ(jitscope_set_entry_hook([](uint64_t /*function*/, uint64_t* /*slot*/) {}), JITSCOPE_BUSY);
  run(function, 1L);
  EXPECT_EQ(jitscope_set_entry_hook(nullptr), JITSCOPE_OK);
  EXPECT_EQ(run(function, 1L), 2U);
  EXPECT_EQ(hook_calls, 1U);
  EXPECT_EQ(last_function, function);

  start({.flags = JITSCOPE_NO_SAMPLES | JITSCOPE_CALLS});
  EXPECT_EQ(jitscope_set_entry_hook(count), JITSCOPE_BUSY);
  EXPECT_EQ(jitscope_set_entry_hook(nullptr), JITSCOPE_BUSY);
  stop();
  EXPECT_EQ(jitscope_set_entry_hook(count), JITSCOPE_OK);
  start({.flags = JITSCOPE_NO_SAMPLES | JITSCOPE_CALLS});
  EXPECT_THAT(stop().warnings, ::testing::ElementsAre(::testing::HasSubstr("an entry hook of its own")));
}

TEST_F(EntryHookTest, IsReachedFromCodeThatWasCopiedFarAway) {
  TestCode code;
  const uint64_t original = add_increment(code);
  const size_t size = code.here() - original;
  auto* far =
      static_cast<char*>(mmap(reinterpret_cast<void*>(1 << 30), size, PROT_READ | PROT_WRITE | PROT_EXEC,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_NE(far, MAP_FAILED);
  const auto copy = reinterpret_cast<uint64_t>(far);
  ASSERT_GT(jitscope_entry_stub() - copy, uint64_t{1} << 32);
  std::memcpy(far, reinterpret_cast<const void*>(original), size);
  __builtin___clear_cache(far, far + size);

  const EntryHook scope(count);
  EXPECT_EQ(run(copy, 1L), 2U);
  EXPECT_EQ(last_function, copy);
  munmap(far, size);
}

TEST_F(EntryHookTest, HasSitesThatSwitchWhileThreadsRunThem) {
  TestCode code;
  const uint64_t function = add_increment(code);
  auto* site = reinterpret_cast<char*>(function);
  EXPECT_EQ(jitscope_set_entry_site(nullptr, 1), JITSCOPE_INVALID_ARGUMENT);
  EXPECT_EQ(jitscope_set_entry_site(site + 4, 1), JITSCOPE_INVALID_ARGUMENT);

  const EntryHook scope(count);
  hook_calls = 0;
  std::atomic<uint64_t> calls = 0;
  std::atomic<uint64_t> wrong = 0;
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&](const std::stop_token& token) {
      for (uint64_t i = 0; !token.stop_requested(); ++i, ++calls) wrong += run(function, i) != i + 1 ? 1 : 0;
    });
  }
  for (int i = 0; i < 100'000 || hook_calls < 1000 || calls < hook_calls + 1000; ++i)
    jitscope_set_entry_site(site, i % 2);
  threads.clear();
  EXPECT_EQ(wrong, 0U);

  for (const int on : {0, 1}) {
    hook_calls = 0;
    ASSERT_EQ(jitscope_set_entry_site(site, on), JITSCOPE_OK);
    run(function, 1L);
    EXPECT_EQ(hook_calls, on);
  }
}

}  // namespace
}  // namespace jitscope::testing
