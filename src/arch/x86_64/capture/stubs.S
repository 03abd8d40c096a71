// The machine code between generated code and us: the entry stub, the exit trampoline with its thunks, and
// the routine that saves vector registers.

#include "arch/capture/stub_layout.h"

.macro BEGIN name
  .p2align 4
  .globl \name
  .hidden \name
  .type \name, @function
\name:
  .cfi_startproc
.endm

.macro END name
  .cfi_endproc
  .size \name, . - \name
.endm

.macro ENTER_FRAME
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
.endm

.macro LEAVE_FRAME
  leave
  .cfi_def_cfa %rsp, 8
  .cfi_restore %rbp
.endm

// Moves the registers that a C function may change to or from an aligned stack. A JIT may pass arguments or
// results in any of them.
.macro SAVE_SCRATCH
  sub $80, %rsp
  and $-16, %rsp
  .set .Loffset, 0
  .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    mov %\register, .Loffset(%rsp)
    .set .Loffset, .Loffset + 8
  .endr
.endm

.macro RESTORE_SCRATCH
  .set .Loffset, 0
  .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    mov .Loffset(%rsp), %\register
    .set .Loffset, .Loffset + 8
  .endr
.endm

  .text

// On entry, 0(%rsp) is the end of the site, and 8(%rsp) is the function's own return address.
BEGIN jitscope_entry_stub_start
  .globl jitscope_entry_stub_target
  .hidden jitscope_entry_stub_target
jitscope_entry_stub_target:
  cmpq $0, jitscope_entry_handler(%rip)
  jne 3f
  ret
1:
  .cfi_remember_state
  .cfi_def_cfa %rbp, 16
  .cfi_offset %rbp, -16
  RESTORE_SCRATCH
  leave
  .cfi_restore_state
  ret
3:
  ENTER_FRAME
  SAVE_SCRATCH
  mov jitscope_entry_handler(%rip), %rax
  test %rax, %rax
  jz 1b
  mov 8(%rbp), %rdi
  sub $8, %rdi
  lea 16(%rbp), %rsi
  call *%rax
  test %rax, %rax
  jz 1b
  // The handler has diverted the return to the thunk in %rax. The processor would mispredict that return, so
  // the function is resumed by the call that precedes the thunk. Both targets wait in the red zone.
  sub $JITSCOPE_THUNK_LEAD, %rax
  mov %rax, -8(%rbp)
  RESTORE_SCRATCH
  LEAVE_FRAME
  add $16, %rsp
  .globl jitscope_entry_stub_end
  .hidden jitscope_entry_stub_end
jitscope_entry_stub_end:
  .cfi_def_cfa_offset 0
  jmp *-32(%rsp)
END jitscope_entry_stub_start

// Called by a thunk, on the stack of the function that is being returned to.
BEGIN jitscope_exit_trampoline
  ENTER_FRAME
  SAVE_SCRATCH
  mov 8(%rbp), %rdi
  and $-JITSCOPE_THUNK_SIZE, %rdi
  lea 16(%rbp), %rsi
  call jitscope_on_exit
  RESTORE_SCRATCH
  LEAVE_FRAME
  ret
END jitscope_exit_trampoline

BEGIN jitscope_keep_vectors
  ENTER_FRAME
  mov %rdi, %r11
  mov %rsi, %rdi
  mov %rdx, %rsi
  cmpl $JITSCOPE_VECTORS_ASK, jitscope_vector_mode(%rip)
  jb 1f
  ja 3f
  mov $1, %ecx
  xgetbv
  test $0x44, %al  // The upper halves of ymm0 to ymm15, and of zmm0 to zmm15.
  jnz 3f
1:
  // Plain moves are much faster than XSAVE.
  sub $256, %rsp
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps %xmm\n, 16 * \n(%rsp)
  .endr
  call *%r11
  cmpl $JITSCOPE_VECTORS_SSE, jitscope_vector_mode(%rip)
  je 2f
  vzeroupper
2:
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    movaps 16 * \n(%rsp), %xmm\n
  .endr
  jmp 4f
3:
  mov jitscope_xsave_size(%rip), %eax
  sub %rax, %rsp
  and $-64, %rsp
  xor %edx, %edx
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    mov %rdx, 512 + 8 * \n(%rsp)  // XRSTOR faults unless the header is clean.
  .endr
  mov $0x46, %eax
  xsave (%rsp)
  vzeroupper
  call *%r11
  xor %edx, %edx
  mov $0x46, %eax
  xrstor (%rsp)
4:
  LEAVE_FRAME
  ret
END jitscope_keep_vectors

// A diverted return address is one of these thunks, and each stands for one real return address. So a
// function gets home whatever has become of the shadow stack, and any unwinder can get past it.
//
// The unwind rule reads the target through the thunk's own jump:
//   thunk = (pc + 4) & -16;  return address = *(thunk + 11 + *(uint32*)(thunk + 7))
// The frame has no size, but libgcc tells frames apart by their CFA, so that is given as rsp + 1.
  .p2align 4
  .cfi_startproc simple
  .cfi_personality 0x1b, jitscope_on_unwind
  .cfi_def_cfa %rsp, 1
  // DW_CFA_val_expression rsp: lit1 minus
  .cfi_escape 0x16, 7, 2, 0x31, 0x1c
  // DW_CFA_expression rip: breg16(4) const1s(-16) and dup plus_uconst(7) deref_size(4) plus plus_uconst(11)
  .cfi_escape 0x10, 16, 13, 0x80, 4, 0x09, 0xf0, 0x1a, 0x12, 0x23, 7, 0x94, 4, 0x22, 0x23, 11
  .fill JITSCOPE_THUNK_SIZE - JITSCOPE_THUNK_LEAD, 1, 0xcc
  .globl jitscope_thunks
  .hidden jitscope_thunks
  .type jitscope_thunks, @function
jitscope_thunks:
  .set .Lindex, 0
  .rept JITSCOPE_THUNK_COUNT
    call *-16(%rsp)  // The lead.
    call jitscope_exit_trampoline
    jmp *jitscope_thunk_targets + 8 * .Lindex(%rip)
    int3
    .set .Lindex, .Lindex + 1
  .endr
END jitscope_thunks

  .section .note.GNU-stack, "", @progbits
