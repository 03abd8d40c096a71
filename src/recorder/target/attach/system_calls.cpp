// What the injector knows about each system call.

#include <linux/futex.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "recorder/target/attach/thread_registers.h"

namespace jitscope::recorder {
namespace {

// clang-format off
#define NEEDED(name) UsedCall{#name, SYS_##name, true}
#define TRIED(name) UsedCall{#name, SYS_##name, false}
constexpr std::array kUsedCalls = {
    NEEDED(clone), TRIED(clone3), TRIED(rseq), TRIED(set_robust_list), NEEDED(exit), NEEDED(futex),
    TRIED(sched_yield), TRIED(sched_getaffinity), NEEDED(prctl), NEEDED(getpid), TRIED(getppid), NEEDED(gettid),
    NEEDED(mmap), NEEDED(mprotect), NEEDED(munmap), TRIED(mremap), TRIED(madvise), TRIED(brk), TRIED(mincore),
    TRIED(msync), TRIED(process_vm_readv), NEEDED(memfd_create), NEEDED(ftruncate),
    NEEDED(rt_sigaction), NEEDED(rt_sigprocmask), NEEDED(rt_sigpending), NEEDED(rt_sigreturn),
    NEEDED(restart_syscall), TRIED(sigaltstack), TRIED(tgkill),
    NEEDED(socketpair), NEEDED(sendmsg), NEEDED(sendto), NEEDED(recvmsg),
    NEEDED(openat), NEEDED(read), NEEDED(pread64), TRIED(write), TRIED(lseek), NEEDED(close), TRIED(close_range),
    NEEDED(fcntl), TRIED(ioctl), TRIED(fstat), NEEDED(newfstatat), NEEDED(getdents64),
    TRIED(getcwd),
    NEEDED(timer_create), NEEDED(timer_settime), NEEDED(timer_delete), NEEDED(clock_gettime),
    NEEDED(clock_getres), NEEDED(clock_nanosleep), TRIED(getrusage), TRIED(prlimit64), TRIED(uname),
    TRIED(getrandom), TRIED(sysinfo), TRIED(membarrier), NEEDED(pipe2), TRIED(get_robust_list),
#ifdef SYS_poll  // Newer architectures have only the more general calls.
    NEEDED(poll), NEEDED(readlink), TRIED(access),
#else
    NEEDED(ppoll), NEEDED(readlinkat), TRIED(faccessat),
#endif
};
#undef NEEDED
#undef TRIED
// clang-format on

}  // namespace

std::span<const UsedCall> calls_of_library() { return kUsedCalls; }

Wait kind_of_wait(const SystemCall& call) {
  const auto& arguments = call.arguments;
  const auto unless = [](bool is_timed) { return is_timed ? Wait::starting_over : Wait::resumable; };
  switch (call.number) {
    // Condition variables, semaphores and joins use this operation. Mutexes and malloc's locks do not.
    case SYS_futex:
      return (arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET ? Wait::resumable : Wait::other;
#ifdef SYS_poll
    case SYS_poll:
    case SYS_select:
    case SYS_pause:
#endif
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_rt_sigsuspend:
    case SYS_wait4:
    case SYS_waitid:
    case SYS_flock:
    case SYS_msgrcv:
    case SYS_semop:
    case SYS_mq_timedreceive:
    case SYS_restart_syscall: return Wait::resumable;
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait: return static_cast<int32_t>(arguments[3]) < 0 ? Wait::resumable : Wait::timed_epoll;
    case SYS_epoll_pwait2:
    case SYS_semtimedop: return unless(arguments[3] != 0);
    case SYS_rt_sigtimedwait: return unless(arguments[2] != 0);
    // A socket may have SO_RCVTIMEO.
    case SYS_read:
    case SYS_readv:
    case SYS_accept:
    case SYS_accept4: return Wait::starting_over;
    case SYS_recvfrom: return (arguments[3] & MSG_WAITALL) == 0 ? Wait::starting_over : Wait::other;
    case SYS_recvmsg: return (arguments[2] & MSG_WAITALL) == 0 ? Wait::starting_over : Wait::other;
    default: return Wait::other;
  }
}

}  // namespace jitscope::recorder
