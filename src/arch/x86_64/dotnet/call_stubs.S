/* Compiled code expects its hooks to keep the registers that hold arguments and results. */

.intel_syntax noprefix
.text

.macro STUB name, handler, value, vectors, registers:vararg
  .globl \name
  .hidden \name
  .type \name, @function
  .p2align 4
\name:
  .cfi_startproc
  push rbp
  .cfi_def_cfa_offset 16
  .cfi_offset rbp, -16
  mov rbp, rsp
  .cfi_def_cfa_register rbp
  sub rsp, 208
  and rsp, -16
  .macro COPY_ALL is_saving
    .set place, 0
    .irp vector, 0, 1, 2, 3, 4, 5, 6, 7
      .if \vector < \vectors
        COPY \is_saving, movaps, xmm\vector, 16
      .endif
    .endr
    .irp register, \registers
      COPY \is_saving, mov, \register, 8
    .endr
  .endm
  COPY_ALL 1
  mov rdi, \value
  mov rsi, r15 /* At an entry, the caller's stack pointer. */
  call \handler
  COPY_ALL 0
  .purgem COPY_ALL
  leave
  .cfi_def_cfa rsp, 8
  .cfi_restore rbp
  ret
  .cfi_endproc
  .size \name, . - \name
.endm

.macro COPY is_saving, instruction, register, bytes
  .if \is_saving
    \instruction [rsp + place], \register
  .else
    \instruction \register, [rsp + place]
  .endif
  .set place, place + \bytes
.endm

STUB jitscope_dotnet_enter_stub, jitscope_dotnet_on_enter, r14, 8, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11
STUB jitscope_dotnet_leave_stub, jitscope_dotnet_on_leave, rdi, 2, rax, rdx

.section .note.GNU-stack, "", @progbits
