#include "arch/common/prologue.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <random>
#include <thread>
#include <vector>

#include "common/decoder.h"
#include "common/patch.h"

namespace jitscope::runtimes {
namespace {

TEST(Prologue, CopiesOnlyWhatZydisSaysIsMovableAndAgreesOnItsSize) {
  std::mt19937_64 random(1);
  size_t copied = 0;
  for (int round = 0; round < 200'000; ++round) {
    std::array<uint8_t, 16> code{};
    for (uint8_t& byte : code) byte = random();
    if (round % 2 == 0) code[0] = 0x48 | (code[0] & 7);
    if (round % 8 == 0) code[1] = 0x0f;
    const auto moved = move_prologue(code.data(), 1);
    const auto decoded = decode(code);
    if (!moved || !decoded) continue;
    ASSERT_EQ(moved->original_size, decoded->size);
    ASSERT_FALSE(decoded->may_branch);
    const bool is_copy = moved->code == std::string(code.begin(), code.begin() + decoded->size);
    ASSERT_EQ(is_copy, !decoded->is_relative);
    ++copied;
  }
  EXPECT_GT(copied, 10'000U);
}

// Machine code at the start of a page, and a word of data at its end.
class Function {
 public:
  static constexpr size_t kDataOffset = 4088;

  explicit Function(std::string_view code, uint64_t data = 0)
      : page_(static_cast<char*>(
            mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    code.copy(page_, code.size());
    std::memcpy(page_ + kDataOffset, &data, sizeof data);
  }
  Function(const Function&) = delete;
  Function& operator=(const Function&) = delete;
  ~Function() { munmap(page_, 4096); }

  char* start() const { return page_; }

  template <class... Words>
  uint64_t operator()(Words... words) const {
    return reinterpret_cast<uint64_t (*)(Words...)>(page_)(words...);
  }

 private:
  char* page_;
};

Patch::Arguments heard;

void remember(const Patch::Arguments& arguments) { heard = arguments; }

TEST(Prologue, AListenerSeesTheArgumentsAndTheFunctionStillGetsThem) {
  // mov rax, [rsp + 8]; lea rax, [rax + rdi]; lea rax, [rax + r9]; ret
  const Function sum("\x48\x8b\x44\x24\x08\x48\x8d\x04\x38\x4a\x8d\x04\x08\xc3");
  ASSERT_TRUE(Patch::listen(sum.start(), remember));
  EXPECT_EQ(sum(1UL, 2UL, 3UL, 4UL, 5UL, 60UL, 700UL), 761U);
  EXPECT_EQ(heard.registers, (std::array<uint64_t, 6>{1, 2, 3, 4, 5, 60}));
  EXPECT_EQ(heard.stack[0], 700U);
}

TEST(Prologue, LoadsAndAddressesThatAreRelativeStillLeadToTheSameData) {
  using namespace std::string_view_literals;
  // push r12; mov r12, [rip + data]; lea rax, [rip + data]; add rax, r12; pop r12; ret
  const Function function(
      "\x41\x54\x4c\x8b\x25\xef\x0f\0\0\x48\x8d\x05\xe8\x0f\0\0\x4c\x01\xe0\x41\x5c\xc3"sv, 42);
  const uint64_t expected = reinterpret_cast<uint64_t>(function.start()) + Function::kDataOffset + 42;
  ASSERT_EQ(function(), expected);
  ASSERT_TRUE(Patch::listen(function.start(), remember));
  EXPECT_EQ(function(), expected);
}

bool listen_while_running(const Function& function, Patch::Listener listener) {
  return Patch::while_running([&] { return Patch::listen(function.start(), listener); });
}

TEST(Prologue, BranchesMoveOnlyInARunningProcess) {
  using namespace std::string_view_literals;
  // test rdi, rdi; je +11; xor eax, eax; ret; an 8-byte nop; mov eax, 7; ret
  const Function branch("\x48\x85\xff\x74\x0b\x31\xc0\xc3\x0f\x1f\x84\0\0\0\0\0\xb8\x07\0\0\0\xc3"sv);
  ASSERT_FALSE(Patch::listen(branch.start(), remember));
  ASSERT_TRUE(listen_while_running(branch, remember));
  EXPECT_EQ(branch(0UL), 7U);
  EXPECT_EQ(branch(5UL), 0U);
  EXPECT_EQ(heard.registers[0], 5U);

  // lea rdi, [rdi + 1] twice; call +5; lea rax, [rax + 1]; ret; lea rax, [rdi + rdi]; ret
  const Function call(
      "\x48\x8d\x7f\x01\x48\x8d\x7f\x01\xe8\x05\0\0\0\x48\x8d\x40\x01\xc3\x48\x8d\x04\x3f\xc3"sv);
  ASSERT_TRUE(listen_while_running(call, remember));
  EXPECT_EQ(call(8UL), 21U);

  // sub rdi, 1; jne to the start; xor eax, eax; ret
  const Function loop("\x48\x83\xef\x01\x75\xfa\x31\xc0\xc3\x90\x90\x90"sv);
  EXPECT_FALSE(listen_while_running(loop, remember));
  EXPECT_EQ(loop(3UL), 0U);
}

TEST(Prologue, ThreadsThatRunAFunctionSurviveItsPatch) {
  static std::atomic<uint64_t> calls_heard;
  // Nearly all of its time is in the patched bytes: lea rdi, [rdi + 1] three times; mov rax, rdi; ret
  constexpr std::string_view kCode = "\x48\x8d\x7f\x01\x48\x8d\x7f\x01\x48\x8d\x7f\x01\x48\x89\xf8\xc3";
  for (int round = 0; round < 10; ++round) {
    const Function function(kCode);
    std::atomic<uint64_t> wrong = 0;
    std::atomic<int> started = 0;
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([&](const std::stop_token& stop) {
        for (++started; !stop.stop_requested();) {
          if (function(4UL) != 7) ++wrong;
        }
      });
    }
    while (started < 4) std::this_thread::yield();
    calls_heard = 0;
    ASSERT_TRUE(listen_while_running(function, [](const Patch::Arguments& /*arguments*/) { ++calls_heard; }));
    while (calls_heard == 0) std::this_thread::yield();
    threads.clear();
    EXPECT_EQ(wrong, 0U);
  }
  struct sigaction action {};
  sigaction(SIGTRAP, nullptr, &action);
  EXPECT_EQ(action.sa_handler, SIG_DFL);
}

}  // namespace
}  // namespace jitscope::runtimes
