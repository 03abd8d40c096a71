#pragma once

// Holds one thread of another process in a ptrace stop, and lets it go on as though nothing had happened. The
// other threads keep running. If we die meanwhile, the kernel lets the thread go.

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string_view>

#include "recorder/target/attach/process_image.h"
#include "recorder/target/attach/thread_registers.h"

namespace jitscope::recorder {

// The call that a thread is blocked in, according to /proc. It has no result.
std::optional<SystemCall> blocking_call_of(pid_t tid);

// Whether a thread that is stopped under our ptrace has a pending signal that it does not block.
bool is_signal_due(pid_t tid);

class StoppedThread {
 public:
  // `libc` is the process's. Throws Error if ptrace is refused, or if the process is stopped or stuck.
  StoppedThread(pid_t tid, const ProcessImage::Object& libc);
  StoppedThread(const StoppedThread&) = delete;
  StoppedThread& operator=(const StoppedThread&) = delete;
  ~StoppedThread();

  // Null if the thread has ended, or is about to take a signal.
  const ThreadRegisters* registers() const { return registers_ && signal_ == 0 ? &*registers_ : nullptr; }

  // It also writes to read-only code. Both the address and the size are whole words.
  bool store(Address address, std::string_view bytes) const;

  // Makes the thread run the bootstrap once we let it go. One system call commits that, so no thread is ever
  // left half diverted.
  bool divert_to(Address bootstrap);

 private:
  // How long a thread has waited, and its count of waits so far.
  struct Sleep {
    Nanos length = 0;
    uint64_t count = 0;
  };

  static std::optional<Sleep> measure_sleep(pid_t tid);
  bool await_stop();
  void undo_interruption(std::optional<Sleep> sleep, const ProcessImage::Object& libc);
  void let_go();

  pid_t tid_;
  int signal_ = 0;  // That the thread was about to take.
  std::optional<ThreadRegisters> registers_;
  sigset_t own_mask_{};
};

}  // namespace jitscope::recorder
