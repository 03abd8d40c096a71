// jitscope_call_with_registers, which mono/trace/register_stub.h describes. It calls
// jitscope_run_at_registers with the pushed registers, and zeroes as many words below its own frame as that
// returns.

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
