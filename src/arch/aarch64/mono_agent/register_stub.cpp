// jitscope_call_with_registers, which mono/trace/register_stub.h describes. It calls
// jitscope_run_at_registers with the saved registers, and zeroes as many words below its caller's frame as
// that returns. The count is even, and not 0.

asm(R"(
  .pushsection .text
  .balign 4
  .globl jitscope_call_with_registers
  .hidden jitscope_call_with_registers
  .type jitscope_call_with_registers, %function
jitscope_call_with_registers:
  .cfi_startproc
  stp x19, x20, [sp, #-96]!
  .cfi_adjust_cfa_offset 96
  stp x21, x22, [sp, #16]
  stp x23, x24, [sp, #32]
  stp x25, x26, [sp, #48]
  stp x27, x28, [sp, #64]
  stp x29, x30, [sp, #80]
  .cfi_rel_offset x29, 80
  .cfi_rel_offset x30, 88
  mov x2, sp
  bl jitscope_run_at_registers
  ldr x30, [sp, #88]
  .cfi_restore x29
  .cfi_restore x30
  add sp, sp, #96
  .cfi_adjust_cfa_offset -96
  mov x1, sp
1:
  stp xzr, xzr, [x1, #-16]!
  subs x0, x0, #2
  b.hi 1b
  .irp number, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17
  mov x\number, #0
  .endr
  ret
  .cfi_endproc
  .size jitscope_call_with_registers, . - jitscope_call_with_registers
  .popsection
)");
