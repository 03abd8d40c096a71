#include "capture/transport/own_scheduling.h"

#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/descriptor.h"
#include "base/proc_text.h"

namespace jitscope::capture {
namespace {

// The kernel's sched_attr, whose header conflicts with glibc's.
struct Attributes {
  uint32_t size;
  uint32_t policy;
  uint64_t flags;
  int32_t nice;
  uint32_t priority;
  uint64_t runtime;
  uint64_t deadline;
  uint64_t period;
};

}  // namespace

std::optional<uint32_t> count_seccomp_filters() {
  if (prctl(PR_GET_SECCOMP) <= 0) return 0;
  return number_after(read_file("/proc/thread-self/status").value_or(""), "\nSeccomp_filters:");
}

// The program can add a filter at any time, and never remove one.
bool OwnScheduling::is_allowed() {
  const uint32_t tried = tried_filters_;
  if (refused_at_ == tried) return false;
  if (const auto filters = count_seccomp_filters(); filters && *filters <= tried) return true;
  refused_at_ = tried;
  return false;
}

void OwnScheduling::stay_on(std::optional<unsigned> cpu) {
  if (cpu == cpu_ || !is_allowed()) return;
  if (!cpu_ && sched_getaffinity(0, sizeof first_cpus_, &first_cpus_) != 0) return;
  cpu_set_t one{};
  if (cpu) CPU_SET(*cpu, &one);
  sched_setaffinity(0, sizeof one, cpu ? &one : &first_cpus_);
  cpu_ = cpu;
}

void OwnScheduling::wake_punctually() {
  if (is_punctual_) return;
  prctl(PR_SET_TIMERSLACK, 1);
  if (!is_allowed()) return;
  is_punctual_ = true;
  // Since Linux 6.12, a thread that wakes takes the CPU from one that has a longer slice.
  constexpr uint64_t kShortestSlice = 100'000;
  Attributes attributes{};
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
      attributes.policy != SCHED_OTHER)
    return;
  attributes.runtime = kShortestSlice;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace jitscope::capture
