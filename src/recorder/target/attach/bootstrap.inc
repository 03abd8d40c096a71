// What the bootstrap.S of every architecture shares.

#define NO_HANDLER 0
#define ANY_HANDLER 1
#define HANDLER_WITHOUT_RESTART 2

// A handler that ran inside pthread_create could jump out of it, so the signals below 33 are blocked. Faults
// are the exception, and SIGXCPU and SIGPWR. Collectors stop threads with those two and with real-time
// signals, and would wait for us while we wait for a lock of malloc that a stopped thread holds.
#define DIVERTED_MASK 0x9f7ffb27

// glibc needs signal 33 in every thread to change the user.
#define OUR_THREADS_MASK 0xfffffffeffffffff

#define SIG_BLOCK 0
#define SIG_SETMASK 2
#define SA_RESTART 0x10000000
#define EINTR 4
#define PR_SET_NAME 15
#define RTLD_NOW 2
#define RTLD_NOLOAD 4
#define SEQPACKET_CLOEXEC 0x80005
#define MSG_NOSIGNAL 0x4000
#define MSG_CLOEXEC_DONTWAIT 0x40000040
#define WAIT_MS 3000
#define TEXT_SIZE 512

// The end of the bootstrap: its texts, and the addresses that the recorder fills in.
.macro BOOTSTRAP_DATA
waiting_name:
  .asciz "jitscope+%d"
library_name:
  .asciz "libjitscope.so.1"
library_path:
  .asciz "/proc/self/task/%d/fd/%d"
entry_name:
  .asciz "jitscope_serve_attach"
loader_error:
  .asciz "it cannot load our library: %.400s"

  .p2align 3
jitscope_bootstrap_imports:
  .irp name, errno_location, pthread_create, pthread_self, pthread_detach, snprintf, dlopen, dlsym, dlerror
\name:
  .quad 0
  .endr
  .ascii "jitscope"
jitscope_bootstrap_end:
.endm
