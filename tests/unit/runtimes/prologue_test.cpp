#include "arch/common/prologue.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <array>
#include <cstring>
#include <random>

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

}  // namespace
}  // namespace jitscope::runtimes
