// jitscope_probe_stack, which mono/stack_overflow.h describes. Its first instruction is the only read.

// It reads ahead by half the size of Mono's guard, so that it cannot step over the guard.
asm(R"(
  .pushsection .text
  .globl jitscope_probe_stack, jitscope_probe_stack_end
  .hidden jitscope_probe_stack, jitscope_probe_stack_end
  .type jitscope_probe_stack, @function
jitscope_probe_stack:
  .cfi_startproc
  cmpb $0, -16384(%rsp)
jitscope_probe_stack_end:
  ret
  .cfi_endproc
  .size jitscope_probe_stack, . - jitscope_probe_stack
  .popsection
)");
