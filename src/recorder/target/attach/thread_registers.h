#pragma once

// What the injector needs to know about the architecture: registers, system calls, signal frames, and the
// machine code of the bootstrap. Most of the implementation is in src/arch/.

#include <sys/types.h>

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "arch/recorder/thread_state.h"
#include "base/units.h"

namespace jitscope::recorder {

struct SystemCall {
  int64_t number = 0;
  std::array<uint64_t, 6> arguments{};
  int64_t result = 0;
};

// What a ptrace stop does to a thread that waits in a system call.
enum class Wait {
  other,        // We do not stop such a thread: the call may end early, or be made with a lock of libc held.
  resumable,    // It can go on with what is left of its timeout.
  timed_epoll,  // The same, if we work out what is left.
  starting_over,  // It can be made again, but a timeout that it may have starts again too.
};

Wait kind_of_wait(const SystemCall& call);

struct UsedCall {
  const char* name;
  uint32_t number;
  bool is_needed;  // Otherwise it may fail, but must not kill.
};

// The system calls of the bootstrap, the library and the agents, with those that libc makes for them.
std::span<const UsedCall> calls_of_library();
uint32_t seccomp_architecture();

// The functions of the process's libc that the bootstrap calls, and its code with their addresses in it.
std::span<const char* const> bootstrap_imports();
std::string bootstrap_code(std::span<const Address> imports);

// Throws Error if the bootstrap needs instructions that this processor lacks.
void check_processor();

// Which signal handlers would have ended the diverted thread's system call with EINTR. The bootstrap gets
// this.
enum InterruptedBy : uint64_t { no_handler, any_handler, handler_without_restart };

// The last bytes of every release's bootstrap.
constexpr std::string_view kBootstrapMark = "jitscope";

// What a signal handler has interrupted.
struct SignalFrame {
  Address pc = 0;
  uint64_t blocked = 0;
};

// Finds what looks like the kernel's frames in a copy of the stack from `start` up. Some may be left over.
std::vector<SignalFrame> find_signal_frames(std::span<const uint64_t> stack, Address start);

// The registers of a thread that is stopped under our ptrace.
class ThreadRegisters {
 public:
  // The kernel's results for a call that a stop or a signal has interrupted. They never reach the program.
  enum Restart : int64_t { if_handler_asks = -512, always = -513, unless_handled = -514, from_block = -516 };

  // `earlier` is the call that the thread was in just before the stop. Returns nothing for a thread in a
  // state that the bootstrap cannot restore.
  static std::optional<ThreadRegisters> read(pid_t tid, const std::optional<SystemCall>& earlier);
  bool write(pid_t tid) const;

  Address pc() const;
  Address sp() const;
  Address thread_pointer() const;

  // Nothing unless the thread is on its way out of a system call.
  std::optional<SystemCall> system_call() const;
  void set_system_call(const SystemCall& call);

  // Points the registers at the bootstrap, which resumes the thread when it is done. Returns the words that
  // must be stored at the new sp(), which is below the red zone.
  std::vector<uint64_t> divert_to(Address bootstrap);

 private:
  ThreadState values_{};
};

}  // namespace jitscope::recorder
