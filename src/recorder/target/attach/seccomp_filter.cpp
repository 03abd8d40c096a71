#include "recorder/target/attach/seccomp_filter.h"

#include <linux/seccomp.h>
#include <sys/ptrace.h>

#include <cerrno>
#include <cstddef>
#include <set>

#include "recorder/target/attach/thread_registers.h"

namespace jitscope::recorder {
namespace {

using Value = std::optional<uint32_t>;  // Nothing if it depends on the call's arguments.

Value loaded_by(const sock_filter& step, uint32_t call) {
  if (BPF_MODE(step.code) == BPF_IMM) return step.k;
  if (BPF_MODE(step.code) != BPF_ABS) return std::nullopt;
  if (step.k == offsetof(seccomp_data, nr)) return call;
  return step.k == offsetof(seccomp_data, arch) ? Value(seccomp_architecture()) : std::nullopt;
}

std::optional<bool> is_taken(const sock_filter& jump, Value value) {
  if (!value || BPF_SRC(jump.code) != BPF_K) return std::nullopt;
  switch (BPF_OP(jump.code)) {
    case BPF_JEQ: return *value == jump.k;
    case BPF_JGT: return *value > jump.k;
    case BPF_JGE: return *value >= jump.k;
    default: return (*value & jump.k) != 0;
  }
}

// Runs the filter with only its accumulator, and follows both ways where that is unknown. A filter only jumps
// forward, so one pass is enough.
CallOutcomes run_filter(const SeccompFilter& filter, uint32_t call) {
  constexpr size_t kMaxValues = 16;
  CallOutcomes outcomes;
  std::vector<std::set<Value>> values(filter.size());
  const auto reach = [&](size_t at, Value value) {
    if (at < values.size()) values[at].insert(values[at].size() < kMaxValues ? value : std::nullopt);
  };
  reach(0, 0);
  for (size_t at = 0; at < filter.size(); ++at) {
    const sock_filter& step = filter[at];
    for (const Value value : values[at]) {
      if (BPF_CLASS(step.code) == BPF_RET) {
        const Value result = BPF_RVAL(step.code) == BPF_A ? value : step.k;
        const uint32_t action = result.value_or(SECCOMP_RET_KILL) & SECCOMP_RET_ACTION_FULL;
        const bool runs =
            action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG || action == SECCOMP_RET_USER_NOTIF;
        outcomes.may_run |= runs;
        outcomes.may_kill |= !runs && action != SECCOMP_RET_ERRNO && action != SECCOMP_RET_TRACE;
      } else if (step.code == (BPF_JMP | BPF_JA)) {
        reach(at + 1 + step.k, value);
      } else if (BPF_CLASS(step.code) == BPF_JMP) {
        if (is_taken(step, value) != false) reach(at + 1 + step.jt, value);
        if (is_taken(step, value) != true) reach(at + 1 + step.jf, value);
      } else if (BPF_CLASS(step.code) == BPF_LD) {
        reach(at + 1, loaded_by(step, call));
      } else if (step.code == (BPF_ALU | BPF_AND | BPF_K) && value) {
        reach(at + 1, *value & step.k);
      } else {
        const bool writes_it = BPF_CLASS(step.code) == BPF_ALU || step.code == (BPF_MISC | BPF_TXA);
        reach(at + 1, writes_it ? std::nullopt : value);
      }
    }
  }
  return outcomes;
}

}  // namespace

std::optional<std::vector<SeccompFilter>> read_seccomp_filters(pid_t tid) {
  std::vector<SeccompFilter> filters;
  for (;;) {
    SeccompFilter filter(BPF_MAXINSNS);
    const long size = ptrace(PTRACE_SECCOMP_GET_FILTER, tid, filters.size(), filter.data());
    if (size < 0) return errno == ENOENT ? std::optional(filters) : std::nullopt;
    filter.resize(size);
    filters.push_back(std::move(filter));
  }
}

CallOutcomes outcomes_of(std::span<const SeccompFilter> filters, uint32_t call) {
  CallOutcomes all{.may_run = true};
  for (const SeccompFilter& filter : filters) {
    const CallOutcomes one = run_filter(filter, call);
    all = {all.may_run && one.may_run, all.may_kill || one.may_kill};
  }
  return all;
}

std::string forbidden_call(std::span<const SeccompFilter> filters) {
  for (const UsedCall& call : calls_of_library()) {
    const CallOutcomes outcomes = outcomes_of(filters, call.number);
    if (outcomes.may_kill || (call.is_needed && !outcomes.may_run)) return call.name;
  }
  return {};
}

}  // namespace jitscope::recorder
