// The code that `record --pid` copies into a running process. The recorder never runs it, so it is data here.
// It is position-independent and writes only to the stack.
//
// A diverted thread of the program enters at the start, with these words at its stack pointer:
//   0(%rsp)  which signal handlers would have ended its system call with EINTR: NO_HANDLER, and so on
//   8(%rsp)  where to go on; for an interrupted system call, its instruction
// The red zone is above them. The thread starts our thread, and restores itself without the recorder's help.

#include <asm/unistd.h>

#include "recorder/target/attach/bootstrap.inc"

// x87, SSE, AVX, AVX-512 and APX. libc changes no other state.
#define VECTOR_STATE 0x800e7
#define VECTOR_SIZE 2816
#define XSAVE_HEADER 512

// Offsets from %rbp in the diverted thread.
#define SAVED_RAX 104
#define HANDLERS 120
#define RESUME 128

.macro SYSTEM_CALL number
  mov $\number, %eax
  syscall
.endm

// Sets the signal mask from (%rsi), and stores the old one at (%rdx) unless that is null.
.macro SET_MASK how
  mov $\how, %edi
  mov $8, %r10d
  SYSTEM_CALL __NR_rt_sigprocmask
.endm

  .section .rodata
  .p2align 4
  .globl jitscope_bootstrap, jitscope_bootstrap_imports, jitscope_bootstrap_end
  .hidden jitscope_bootstrap, jitscope_bootstrap_imports, jitscope_bootstrap_end

jitscope_bootstrap:
  pushfq
  .irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbx, r12, r13, r14, rbp
  push %\name
  .endr
  mov %rsp, %rbp
  sub $VECTOR_SIZE + 64, %rsp
  and $-64, %rsp
  lea VECTOR_SIZE(%rsp), %rbx  // The old signal mask, and 56 bytes of scratch space.
  mov $DIVERTED_MASK, %eax
  mov %rax, 8(%rbx)
  lea 8(%rbx), %rsi
  mov %rbx, %rdx
  SET_MASK SIG_BLOCK

  cld
  lea XSAVE_HEADER(%rsp), %rdi
  mov $64, %ecx
  xor %eax, %eax
  rep stosb
  mov $VECTOR_STATE, %eax
  xor %edx, %edx
  xsave64 (%rsp)
  fninit  // Our thread inherits these, and the program may trap on floating-point exceptions.
  movl $0x1f80, 8(%rbx)
  ldmxcsr 8(%rbx)

  call *errno_location(%rip)
  mov %rax, %r12
  mov (%rax), %r13d
  lea 8(%rbx), %rdi
  xor %esi, %esi
  lea our_thread(%rip), %rdx
  xor %ecx, %ecx
  call *pthread_create(%rip)
  mov %r13d, (%r12)

  mov $VECTOR_STATE, %eax
  xor %edx, %edx
  xrstor64 (%rsp)

  // A signal that has come meanwhile must end the system call as it would have.
  cmpl $NO_HANDLER, HANDLERS(%rbp)
  je resume
  lea 8(%rbx), %rdi
  mov $8, %esi
  SYSTEM_CALL __NR_rt_sigpending
  mov (%rbx), %r14
  not %r14
  and 8(%rbx), %r14
next_signal:
  bsf %r14, %rdi
  jz resume
  btr %rdi, %r14
  inc %edi
  xor %esi, %esi
  lea 8(%rbx), %rdx
  mov $8, %r10d
  SYSTEM_CALL __NR_rt_sigaction
  cmpq $1, 8(%rbx)  // SIG_DFL or SIG_IGN.
  jbe next_signal
  cmpl $ANY_HANDLER, HANDLERS(%rbp)
  je interrupted
  testl $SA_RESTART, 16(%rbx)
  jnz next_signal
interrupted:
  movq $-EINTR, SAVED_RAX(%rbp)
  addq $2, RESUME(%rbp)

resume:
  mov %rbx, %rsi
  xor %edx, %edx
  SET_MASK SIG_SETMASK
  mov %rbp, %rsp
  .irp name, rbp, r14, r13, r12, rbx, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
  pop %\name
  .endr
  popfq
  lea 8(%rsp), %rsp
  ret $128

// Makes a socket pair, and shows one end's number in the thread's name for the recorder to take. Then it
// loads the library that arrives on the other end, and hands that end over. If the recorder has died, the
// thread gives up after WAIT_MS and leaves nothing behind.
//
// %rbx is the message header and the small variables, %ebp our end, %r12 the library, and (%rsp) a text.
#define IOVEC 56
#define CONTROL 72
#define RECEIVED 88
#define ENDS 96
#define WATCH 104
#define FRAME (TEXT_SIZE + 112)
our_thread:
  push %rbx
  push %rbp
  push %r12
  sub $FRAME, %rsp
  lea TEXT_SIZE(%rsp), %rbx
  movabs $OUR_THREADS_MASK, %rax
  mov %rax, (%rsp)
  mov %rsp, %rsi
  xor %edx, %edx
  SET_MASK SIG_SETMASK
  call *pthread_self(%rip)
  mov %rax, %rdi
  call *pthread_detach(%rip)
  mov %rbx, %rdi
  mov $FRAME - TEXT_SIZE, %ecx
  xor %eax, %eax
  rep stosb

  mov $1, %edi
  mov $SEQPACKET_CLOEXEC, %esi
  xor %edx, %edx
  lea ENDS(%rbx), %r10
  SYSTEM_CALL __NR_socketpair
  test %eax, %eax
  jnz done
  mov ENDS(%rbx), %ebp
  lea waiting_name(%rip), %rdx
  mov ENDS + 4(%rbx), %ecx
  call format
  mov $PR_SET_NAME, %edi
  mov %rsp, %rsi
  SYSTEM_CALL __NR_prctl
  mov %ebp, WATCH(%rbx)
  incl WATCH + 4(%rbx)  // POLLIN.
  lea WATCH(%rbx), %rdi
  mov $1, %esi
  mov $WAIT_MS, %edx
  SYSTEM_CALL __NR_poll
  movb $0, 8(%rsp)
  mov $PR_SET_NAME, %edi
  mov %rsp, %rsi
  SYSTEM_CALL __NR_prctl
  mov ENDS + 4(%rbx), %edi
  SYSTEM_CALL __NR_close

  lea IOVEC(%rbx), %rax
  mov %rax, 16(%rbx)
  incl 24(%rbx)
  mov %rsp, (%rax)
  incl 8(%rax)
  lea CONTROL(%rbx), %rax
  mov %rax, 32(%rbx)
  movl $20, 40(%rbx)  // Room for one descriptor.
  decl RECEIVED(%rbx)
  mov %ebp, %edi
  mov %rbx, %rsi
  mov $MSG_CLOEXEC_DONTWAIT, %edx
  SYSTEM_CALL __NR_recvmsg
  cmpl $0, RECEIVED(%rbx)
  jl hang_up

  lea library_name(%rip), %rdi  // An earlier attach may have loaded it.
  mov $RTLD_NOW | RTLD_NOLOAD, %esi
  call *dlopen(%rip)
  test %rax, %rax
  jnz loaded
  SYSTEM_CALL __NR_gettid
  mov %eax, %ecx
  mov RECEIVED(%rbx), %r8d
  lea library_path(%rip), %rdx
  call format
  mov %rsp, %rdi
  mov $RTLD_NOW, %esi
  call *dlopen(%rip)
loaded:
  mov %rax, %r12
  mov RECEIVED(%rbx), %edi
  SYSTEM_CALL __NR_close
  test %r12, %r12
  jz failed
  mov %r12, %rdi
  lea entry_name(%rip), %rsi
  call *dlsym(%rip)
  test %rax, %rax
  jz failed
  mov %ebp, %edi
  call *%rax
  jmp done

failed:
  call *dlerror(%rip)
  mov %rax, %rcx
  lea loader_error(%rip), %rdx
  call format
  mov %eax, %edx
  mov %ebp, %edi
  mov %rsp, %rsi
  mov $MSG_NOSIGNAL, %r10d
  xor %r8d, %r8d
  SYSTEM_CALL __NR_sendto
hang_up:
  mov %ebp, %edi
  SYSTEM_CALL __NR_close
done:
  add $FRAME, %rsp
  pop %r12
  pop %rbp
  pop %rbx
  ret

// Prints by the format in %rdx into the caller's text.
format:
  lea 8(%rsp), %rdi
  mov $TEXT_SIZE, %esi
  xor %eax, %eax
  jmp *snprintf(%rip)

  BOOTSTRAP_DATA

  .section .note.GNU-stack, "", @progbits
