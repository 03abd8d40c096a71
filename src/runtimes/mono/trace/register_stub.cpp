#include "mono/trace/register_stub.h"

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
  mov %rdi, %rax
  mov %rsi, %rdi
  lea 8(%rsp), %rsi
  call *%rax
  lea 56(%rsp), %rdi
  call jitscope_count_used_words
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

// The used part ends at a long run of zeros. The first words have this function's own frame.
extern "C" __attribute__((used)) size_t jitscope_count_used_words(const uint64_t* top) {
  constexpr size_t kRun = 128;
  constexpr size_t kGuardWords = 16384;  // Mono protects the end of each stack.
  const auto* own = jitscope::mono::Mutator::current();
  const size_t room = own != nullptr ? own->words_below(top) : 0;
  size_t count = 2 * kRun;
  for (; count + kGuardWords < room; count += kRun) {
    uint64_t bits = 0;
    for (const uint64_t word : std::span(top - count - kRun, kRun)) bits |= word;
    if (bits == 0) break;
  }
  return count;
}
