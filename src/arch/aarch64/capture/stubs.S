// The machine code between generated code and us: the entry stub, the exit trampoline with its thunks, and
// the routine that saves vector registers.
//
// They leave only through `ret`. Unlike `br`, it may lead to any instruction of code that is built with
// branch target identification.

#include "arch/capture/stub_layout.h"

.macro LABEL name
  .globl \name
  .hidden \name
\name:
.endm

.macro BEGIN name
  .p2align 4
  .type \name, %function
  LABEL \name
  .cfi_startproc
.endm

.macro END name
  .cfi_endproc
  .size \name, . - \name
.endm

// The frame record is at the bottom of a frame of `size` bytes. `above` is what lies above the frame.
.macro ENTER_FRAME size, above=0
  sub sp, sp, \size
  .cfi_adjust_cfa_offset \size
  stp x29, x30, [sp]
  .cfi_offset x29, -(\size + \above)
  .cfi_offset x30, 8 - (\size + \above)
  mov x29, sp
.endm

.macro LEAVE_FRAME size
  ldp x29, x30, [sp]
  .cfi_restore x29
  .cfi_restore x30
  add sp, sp, \size
  .cfi_adjust_cfa_offset -\size
.endm

// Applies `ldp` or `stp` to each pair of the registers, from just above the frame record on.
.macro MOVE_PAIRS operation, step, offset, first, second, rest:vararg
  \operation \first, \second, [sp, \offset]
  .ifnb \rest
    MOVE_PAIRS \operation, \step, (\offset + \step), \rest
  .endif
.endm

// The registers that a C function may change. A JIT may pass arguments or results in any of them.
#define SCRATCH_FRAME 176
.macro MOVE_SCRATCH operation
  MOVE_PAIRS \operation, 16, 16, x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15, \
    x16, x17, x18, xzr
.endm

#define VECTOR_FRAME 528
.macro MOVE_VECTORS operation
  MOVE_PAIRS \operation, 32, 16, q0, q1, q2, q3, q4, q5, q6, q7, q8, q9, q10, q11, q12, q13, q14, q15
  MOVE_PAIRS \operation, 32, 272, q16, q17, q18, q19, q20, q21, q22, q23, q24, q25, q26, q27, q28, q29, q30, q31
.endm

  .text

// On entry, x30 is the end of the site, and x17 is the function's own return address. The stub keeps that in a
// slot just below the function's stack pointer, where x86 has it. While it is not there, the unwind rule skips
// the function.
BEGIN jitscope_entry_stub_target
  .cfi_register x30, x17
  stp xzr, x17, [sp, -16]!
  LABEL jitscope_entry_stub_start
  .cfi_def_cfa_offset 16
  .cfi_restore x30
  adrp x16, jitscope_entry_handler
  add x16, x16, :lo12:jitscope_entry_handler
  ldar x16, [x16]
  cbz x16, 1f
  ENTER_FRAME SCRATCH_FRAME, 16
  MOVE_SCRATCH stp
  sub x0, x30, JITSCOPE_SITE_SIZE
  add x1, sp, SCRATCH_FRAME + 8
  blr x16
  MOVE_SCRATCH ldp
  LEAVE_FRAME SCRATCH_FRAME
1:
  mov x16, x30
  ldr x30, [sp, 8]
  LABEL jitscope_entry_stub_end
  // The tracer searches the function's frame for the thunk, to tell whether a longjmp has left the function.
  str xzr, [sp, 8]
  add sp, sp, 16
  .cfi_def_cfa_offset 0
  ret x16
END jitscope_entry_stub_target

// Called by a thunk, on the stack of the function that is being returned to. It returns to that function.
BEGIN jitscope_exit_trampoline
  ENTER_FRAME SCRATCH_FRAME
  MOVE_SCRATCH stp
  sub x0, x30, 4
  add x1, sp, SCRATCH_FRAME
  bl jitscope_on_exit
  ldr x0, [sp, 8]
  ldr w1, [x0]
  ldr x0, [x0, x1]
  str x0, [sp, 8]
  MOVE_SCRATCH ldp
  LEAVE_FRAME SCRATCH_FRAME
  ret
END jitscope_exit_trampoline

// A C function keeps only the lower halves of v8 to v15, so all 32 are saved.
BEGIN jitscope_keep_vectors
  ENTER_FRAME VECTOR_FRAME
  MOVE_VECTORS stp
  mov x16, x0
  mov x0, x1
  mov x1, x2
  blr x16
  MOVE_VECTORS ldp
  LEAVE_FRAME VECTOR_FRAME
  ret
END jitscope_keep_vectors

// A diverted return address is one of these thunks, and each stands for one real return address. So a
// function gets home whatever has become of the shadow stack, and any unwinder can get past it.
//
// A thunk is a call, and then the distance from there to its target. The unwind rule reads that too:
//   distance = (x30 & mask & -8) + 4;  return address = *(distance + *(uint32*)distance)
// x30 may still have the signature that the function gave it. That starts where the kernel's addresses end, at
// bit 39, 42, 47 or 48. Stacks lie in the upper half of those, so the mask goes as far as the stack's address.
// It has all 48 bits for a stack in a low heap, and for a thunk in an executable at 0xaaaa00000000 or above,
// since a thread's stack is below that under `ulimit -s unlimited`.
// The frame has no size, but libgcc tells frames apart by their CFA, so that is given as sp + 1.
  .p2align 3
  .cfi_startproc simple
  .cfi_personality 0x1b, jitscope_on_unwind
  .cfi_def_cfa sp, 1
  // DW_CFA_val_expression sp: lit1 minus
  .cfi_escape 0x16, 31, 2, 0x31, 0x1c
  // DW_CFA_expression x30, of 61 bytes. It starts with the CFA.
  .cfi_escape 0x10, 30, 61
  .cfi_escape 0x12, 0x08, 38, 0x25, 0x30, 0x29                  // dup const1u(38) shr lit0 eq
  .cfi_escape 0x8e, 0, 0x08, 40, 0x25, 0x08, 0xaa, 0x29, 0x21   // breg30(0) const1u(40) shr const1u(0xaa) eq or
  .cfi_escape 0x08, 47, 0x24, 0x21                              // const1u(47) shl or
  .irp bits, 1, 2, 4, 8, 16, 32
    .cfi_escape 0x12, 0x08, \bits, 0x25, 0x21                   // dup const1u(bits) shr or
  .endr
  .cfi_escape 0x8e, 0, 0x1a, 0x09, 0xf8, 0x1a                   // breg30(0) and const1s(-8) and
  .cfi_escape 0x23, 4, 0x12, 0x94, 4, 0x22                      // plus_uconst(4) dup deref_size(4) plus
  .fill JITSCOPE_THUNK_SIZE, 1, 0  // An unwinder looks up the byte before a return address.
  .type jitscope_thunks, %function
  LABEL jitscope_thunks
  .set .Lindex, 0
  .rept JITSCOPE_THUNK_COUNT
    bl jitscope_exit_trampoline
    .word jitscope_thunk_targets + 8 * .Lindex - .
    .set .Lindex, .Lindex + 1
  .endr
END jitscope_thunks

  .section .note.GNU-stack, "", %progbits
