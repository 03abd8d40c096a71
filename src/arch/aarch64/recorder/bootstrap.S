// The code that `record --pid` copies into a running process. The recorder never runs it, so it is data here.
// It is position-independent and writes only to the stack.
//
// A diverted thread of the program enters at the start, with:
//   sp  a signal frame that has all of its registers; for an interrupted system call, pc is that instruction
//   x0  which signal handlers would have ended its system call with EINTR: NO_HANDLER, and so on
//   x1  whether that call is restart_syscall
// The thread starts our thread, and restores itself without the recorder's help.

#include <asm/unistd.h>

#include "arch/recorder/bootstrap_layout.h"
#include "recorder/target/attach/bootstrap.inc"

#define SAVED(number) (JITSCOPE_FRAME_REGISTERS + 8 * (number))
#define SAVED_SP SAVED(31)
#define SAVED_PC SAVED(32)
#define SAVED_PSTATE SAVED(33)

.macro SYSTEM_CALL number
  mov x8, \number
  svc 0
.endm

// Sets the signal mask from [x1], and stores the old one at [x2] unless that is null.
.macro SET_MASK how
  mov x0, \how
  mov x3, 8
  SYSTEM_CALL __NR_rt_sigprocmask
.endm

.macro CALL import
  ldr x16, \import
  blr x16
.endm

// Loads each pair of the registers, from `base` on.
.macro LOAD_PAIRS base, step, first, second, rest:vararg
  ldp \first, \second, [\base], \step
  .ifnb \rest
    LOAD_PAIRS \base, \step, \rest
  .endif
.endm

  .section .rodata
  .p2align 4
  .globl jitscope_bootstrap, jitscope_bootstrap_imports, jitscope_bootstrap_end
  .hidden jitscope_bootstrap, jitscope_bootstrap_imports, jitscope_bootstrap_end

// The frame starts with the signal's information, which the kernel does not read. That is the scratch space.
jitscope_bootstrap:
  mov x19, x0
  mov x20, x1
  mov w0, DIVERTED_MASK & 0xffff
  movk w0, DIVERTED_MASK >> 16, lsl 16
  str x0, [sp]
  mov x1, sp
  add x2, sp, JITSCOPE_FRAME_MASK
  SET_MASK SIG_BLOCK
  msr fpcr, xzr  // Our thread inherits it, and the program may round differently.

  CALL errno_location
  mov x21, x0
  ldr w22, [x21]
  mov x0, sp
  mov x1, 0
  adr x2, our_thread
  mov x3, 0
  CALL pthread_create
  str w22, [x21]

  // A signal that has come meanwhile must end the system call as it would have.
  cmp x19, NO_HANDLER
  b.eq resume
  mov x0, sp
  mov x1, 8
  SYSTEM_CALL __NR_rt_sigpending
  ldr x21, [sp]
  ldr x0, [sp, JITSCOPE_FRAME_MASK]
  bic x21, x21, x0
  mov x22, 0
next_signal:
  cbz x21, resume
  add x22, x22, 1
  mov x0, x21
  lsr x21, x21, 1
  tbz x0, 0, next_signal
  mov x0, x22
  mov x1, 0
  mov x2, sp
  mov x3, 8
  SYSTEM_CALL __NR_rt_sigaction
  ldp x0, x1, [sp]
  cmp x0, 1  // SIG_DFL or SIG_IGN.
  b.ls next_signal
  cmp x19, ANY_HANDLER
  b.eq interrupted
  tst x1, SA_RESTART
  b.ne next_signal
interrupted:
  mov x0, -EINTR
  str x0, [sp, SAVED(0)]
  ldr x0, [sp, SAVED_PC]
  add x0, x0, 4
  str x0, [sp, SAVED_PC]

// A jump needs a register for its target, so only the kernel can restore them all.
resume:
  cbnz x20, resume_sleep
  SYSTEM_CALL __NR_rt_sigreturn

// But that would also make the kernel forget what is left of a sleep. This way loses x16 and x17, in which
// libc keeps nothing while it sleeps.
resume_sleep:
  add x1, sp, JITSCOPE_FRAME_MASK
  mov x2, 0
  SET_MASK SIG_SETMASK
  add x16, sp, JITSCOPE_FRAME_VECTORS
  ldp w0, w1, [x16, -8]
  msr fpsr, x0
  msr fpcr, x1
  LOAD_PAIRS x16, 32, q0, q1, q2, q3, q4, q5, q6, q7, q8, q9, q10, q11, q12, q13, q14, q15
  LOAD_PAIRS x16, 32, q16, q17, q18, q19, q20, q21, q22, q23, q24, q25, q26, q27, q28, q29, q30, q31
  ldr x0, [sp, SAVED_PSTATE]
  msr nzcv, x0
  add x16, sp, SAVED(0)
  LOAD_PAIRS x16, 16, x0, x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12, x13, x14, x15, x17, xzr
  LOAD_PAIRS x16, 16, x18, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, x30, x17
  ldr x16, [x16]
  mov sp, x17
  ret x16

// Makes a socket pair, and shows one end's number in the thread's name for the recorder to take. Then it
// loads the library that arrives on the other end, and hands that end over. If the recorder has died, the
// thread gives up after WAIT_MS and leaves nothing behind.
//
// The frame has the message header, the small variables and a text. w19 is our end, and x20 the library.
#define IOVEC 56
#define CONTROL 72
#define RECEIVED 88
#define ENDS 96
#define WATCH 104
#define TIMEOUT 112
#define TEXT 128
#define FRAME (TEXT + TEXT_SIZE)
our_thread:
  hint 34  // bti c
  stp x29, x30, [sp, -32]!
  mov x29, sp
  stp x19, x20, [sp, 16]
  sub sp, sp, FRAME
  mov x0, OUR_THREADS_MASK
  str x0, [sp]
  mov x1, sp
  mov x2, 0
  SET_MASK SIG_SETMASK
  CALL pthread_self
  CALL pthread_detach
  .irp offset, 0, 16, 32, 48, 64, 80
    stp xzr, xzr, [sp, \offset]
  .endr

  mov x0, 1
  mov w1, SEQPACKET_CLOEXEC & 0xffff
  movk w1, SEQPACKET_CLOEXEC >> 16, lsl 16
  mov x2, 0
  add x3, sp, ENDS
  SYSTEM_CALL __NR_socketpair
  cbnz x0, done
  ldp w19, w3, [sp, ENDS]
  adr x2, waiting_name
  bl format
  bl name_thread
  mov x0, 1  // POLLIN.
  stp w19, w0, [sp, WATCH]
  mov x0, WAIT_MS / 1000
  stp x0, xzr, [sp, TIMEOUT]
  add x0, sp, WATCH
  mov x1, 1
  add x2, sp, TIMEOUT
  mov x3, 0
  SYSTEM_CALL __NR_ppoll
  strb wzr, [sp, TEXT + 8]
  bl name_thread
  ldr w0, [sp, ENDS + 4]
  SYSTEM_CALL __NR_close

  add x0, sp, IOVEC
  mov x1, 1
  stp x0, x1, [sp, 16]
  add x0, sp, TEXT
  stp x0, x1, [sp, IOVEC]
  add x0, sp, CONTROL
  mov x1, 20  // Room for one descriptor.
  stp x0, x1, [sp, 32]
  mov w0, -1
  str w0, [sp, RECEIVED]
  mov w0, w19
  mov x1, sp
  mov w2, MSG_CLOEXEC_DONTWAIT & 0xffff
  movk w2, MSG_CLOEXEC_DONTWAIT >> 16, lsl 16
  SYSTEM_CALL __NR_recvmsg
  ldr w0, [sp, RECEIVED]
  tbnz w0, 31, hang_up

  adr x0, library_name  // An earlier attach may have loaded it.
  mov x1, RTLD_NOW | RTLD_NOLOAD
  CALL dlopen
  cbnz x0, loaded
  SYSTEM_CALL __NR_gettid
  mov w3, w0
  ldr w4, [sp, RECEIVED]
  adr x2, library_path
  bl format
  add x0, sp, TEXT
  mov x1, RTLD_NOW
  CALL dlopen
loaded:
  mov x20, x0
  ldr w0, [sp, RECEIVED]
  SYSTEM_CALL __NR_close
  cbz x20, failed
  mov x0, x20
  adr x1, entry_name
  CALL dlsym
  cbz x0, failed
  mov x16, x0
  mov w0, w19
  blr x16
  b done

failed:
  CALL dlerror
  mov x3, x0
  adr x2, loader_error
  bl format
  mov w2, w0
  mov w0, w19
  add x1, sp, TEXT
  mov x3, MSG_NOSIGNAL
  mov x4, 0
  SYSTEM_CALL __NR_sendto
hang_up:
  mov w0, w19
  SYSTEM_CALL __NR_close
done:
  mov sp, x29
  ldp x19, x20, [sp, 16]
  ldp x29, x30, [sp], 32
  ret

// Prints by the format in x2 into the caller's text.
format:
  add x0, sp, TEXT
  mov x1, TEXT_SIZE
  ldr x16, snprintf
  br x16

// Gives the thread the caller's text as its name.
name_thread:
  mov x0, PR_SET_NAME
  add x1, sp, TEXT
  SYSTEM_CALL __NR_prctl
  ret

  BOOTSTRAP_DATA

  .section .note.GNU-stack, "", %progbits
