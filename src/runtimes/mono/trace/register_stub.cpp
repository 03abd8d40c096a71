#include "mono/trace/register_stub.h"

#include <array>
#include <cstring>

#include "mono/trace/mutator.h"

namespace jitscope::mono {
namespace {

// The used part ends at a long run of zeros. The first words have this function's own frame.
size_t count_used_words(const uint64_t* top, size_t room) {
  constexpr size_t kRun = 128;
  constexpr size_t kGuardWords = 16384;  // Mono protects the end of each stack.
  static constexpr std::array<uint64_t, kRun> kZeros{};
  size_t count = 2 * kRun;
  while (count + kGuardWords < room && std::memcmp(top - count - kRun, kZeros.data(), sizeof kZeros) != 0)
    count += kRun;
  return count;
}

}  // namespace

// Returns how many words to clear.
extern "C" __attribute__((used)) size_t jitscope_run_at_registers(void (*body)(void*, const uint64_t*),
                                                                  void* argument, const uint64_t* registers) {
  Mutator* own = Mutator::current();
  const uint64_t* outer = own != nullptr ? own->show_only(registers) : nullptr;
  body(argument, registers);
  const uint64_t* top = registers + kReturnAddress;
  const size_t count = count_used_words(top, own != nullptr ? own->words_below(top) : 0);
  if (own != nullptr) own->show_only(outer);
  return count;
}

}  // namespace jitscope::mono
