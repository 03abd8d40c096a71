#include "recorder/target/attach/safe_points.h"

#include <sys/ptrace.h>

#include <algorithm>

#include "arch/machine.h"
#include "recorder/target/attach/stopped_thread.h"

namespace jitscope::recorder {
namespace {

// For the vector registers, pthread_create, an allocator and a signal handler on top of them.
constexpr size_t kNeededStack = 32U << 10;
constexpr size_t kSearchedStack = 256U << 10;

// malloc and the loader never wait in these calls, so a thread that was blocked in one holds no lock of
// theirs.
bool was_blocked(const ThreadRegisters& registers) {
  const auto call = registers.system_call();
  return call && kind_of_wait(*call) != Wait::other && call->result <= ThreadRegisters::if_handler_asks &&
         call->result >= ThreadRegisters::from_block;
}

}  // namespace

SafePoints::SafePoints(const ProcessImage& image, Address bootstrap)
    : pid_(image.pid()), bootstrap_(bootstrap) {
  // libc, the loader, the allocator, and the vDSO, which an allocator may call.
  for (const char* symbol : {"gnu_get_libc_version", "__tls_get_addr", "calloc", "__vdso_clock_gettime",
                             "__kernel_clock_gettime"}) {
    if (const ProcessImage::Object* object = image.definer_of(symbol)) locking_.push_back(*object);
  }
}

bool SafePoints::may_hold_lock(Address pc) const {
  return pc / page_size() == bootstrap_ / page_size() ||
         std::any_of(locking_.begin(), locking_.end(),
                     [&](const auto& object) { return object.contains(pc); });
}

bool SafePoints::is_at_one(pid_t tid, const ThreadRegisters& registers, bool is_strict) const {
  if (!was_blocked(registers) && may_hold_lock(registers.pc())) return false;

  // A signal that is due must find the system call that it interrupts.
  uint64_t blocked = 0;
  if (is_signal_due(tid) || ptrace(PTRACE_GETSIGMASK, tid, sizeof blocked, &blocked) != 0) return false;

  // The thread must be on its own stack. A coroutine's may be tiny, and the signal stack means a handler.
  // glibc puts the thread pointer at the top of each stack but the first, which grows as needed.
  const Address sp = registers.sp();
  const Mapping* stack = mapping_at(mappings_, sp);
  if (stack == nullptr) return false;
  if (stack->path == "[stack]") return !is_in_unsafe_handler(tid, sp, stack->end, blocked, is_strict);
  const Address top = registers.thread_pointer();
  return tid != pid_ && stack->contains(top) && sp < top && sp - stack->start >= kNeededStack &&
         !is_in_unsafe_handler(tid, sp, top, blocked, is_strict);
}

// A handler may have interrupted malloc. It runs with more signals blocked than its frame has saved, unless
// it asked otherwise. That tells most live frames from those that linger in a buffer.
bool SafePoints::is_in_unsafe_handler(pid_t tid, Address sp, Address top, uint64_t blocked,
                                      bool is_strict) const {
  const Address start = sp - sp % kWord;
  std::vector<uint64_t> stack(std::min(top - start, kSearchedStack) / kWord);
  stack.resize(read_memory(tid, start, stack.data(), stack.size() * kWord) / kWord);
  const std::vector<SignalFrame> frames = find_signal_frames(stack, start);
  return std::any_of(frames.begin(), frames.end(), [&](const SignalFrame& frame) {
    return may_hold_lock(frame.pc) && (is_strict || (blocked & ~frame.blocked) != 0);
  });
}

}  // namespace jitscope::recorder
