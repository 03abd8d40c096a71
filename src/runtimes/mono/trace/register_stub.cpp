#include "mono/trace/register_stub.h"

#include <array>
#include <cstring>

#include "mono/trace/mutator.h"

asm(R"(
  .pushsection .text
  .globl jitscope_call_with_registers
  .hidden jitscope_call_with_registers
  .type jitscope_call_with_registers, @function
jitscope_call_with_registers:
  .cfi_startproc
  .irp register, %rbp, %rbx, %r12, %r13, %r14, %r15
  push \register
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset \register, 0
  .endr
  push %rsi
  .cfi_adjust_cfa_offset 8
  lea 8(%rsp), %rdx
  call jitscope_run_at_registers
  .irp register, %edx, %esi, %r8d, %r9d, %r10d, %r11d
  xor \register, \register
  .endr
  add $56, %rsp
  .cfi_adjust_cfa_offset -56
  .irp register, %rbp, %rbx, %r12, %r13, %r14, %r15
  .cfi_restore \register
  .endr
  mov %rax, %rcx
  neg %rax
  lea (%rsp,%rax,8), %rdi
  xor %eax, %eax
  rep stosq
  ret
  .cfi_endproc
  .size jitscope_call_with_registers, . - jitscope_call_with_registers
  .popsection
)");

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
