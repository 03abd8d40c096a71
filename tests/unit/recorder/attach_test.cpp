#include <gmock/gmock.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <random>

#include "recorder/target/attach/obstacles.h"
#include "recorder/target/attach/seccomp_filter.h"

namespace jitscope::recorder {
namespace {

using testing::HasSubstr;

TEST(PtraceRefusal, NamesTheRuleThatApplies) {
  const auto text = [](bool is_same_user, bool is_dumpable, bool has_capability, uint64_t scope) {
    return explain_refusal({is_same_user, is_dumpable, has_capability, scope});
  };
  EXPECT_THAT(text(true, true, false, 1), HasSubstr("`sudo sysctl kernel.yama.ptrace_scope=0`"));
  EXPECT_THAT(text(true, true, false, 2), HasSubstr("ptrace_scope is 2"));
  EXPECT_THAT(text(true, true, true, 3), HasSubstr("until the next boot"));
  EXPECT_THAT(text(false, false, false, 1), HasSubstr("another user"));
  EXPECT_THAT(text(true, false, false, 1), HasSubstr("not dumpable"));
  EXPECT_THAT(text(false, false, true, 1), HasSubstr("security policy"));
  EXPECT_THAT(text(true, true, false, 0), HasSubstr("security policy"));
}

constexpr sock_filter kLoadNumber = BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr));
constexpr sock_filter kLoadArgument = BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args));
constexpr sock_filter kAllow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
constexpr sock_filter kRefuse = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM);
constexpr sock_filter kKill = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);

SeccompFilter for_one_call(uint32_t call, sock_filter action) {
  return {kLoadNumber, BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1), action, kAllow};
}

TEST(SeccompFilter, ACallThatMayFailMustStillNotKill) {
  using Filters = std::vector<SeccompFilter>;
  EXPECT_EQ(forbidden_call(Filters{for_one_call(SYS_clone3, kRefuse)}), "");
  EXPECT_EQ(forbidden_call(Filters{{kAllow}, for_one_call(SYS_clone3, kKill)}), "clone3");
  EXPECT_EQ(forbidden_call(Filters{for_one_call(SYS_memfd_create, kRefuse), {kAllow}}), "memfd_create");
  EXPECT_EQ(forbidden_call(Filters{for_one_call(SYS_perf_event_open, kKill)}), "");
}

enum class Fate { ran, refused, killed };

// What the kernel does with getppid under the filter. The child reports through its exit status.
Fate fate_under(SeccompFilter filter, uint32_t argument) {
  filter.insert(filter.begin(),
                {kLoadNumber, BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1), kAllow});
  const pid_t child = fork();
  if (child == 0) {
    const sock_fprog program{static_cast<uint16_t>(filter.size()), filter.data()};
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) _exit(2);
    syscall(SYS_exit_group, syscall(SYS_getppid, argument) < 0 ? 1 : 0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_NE(status, 2 << 8);
  return WIFSIGNALED(status) ? Fate::killed : status == 0 ? Fate::ran : Fate::refused;
}

TEST(SeccompFilter, OutcomesCoverWhatTheKernelDoes) {
  std::minstd_rand random(7);
  for (int round = 0; round < 150; ++round) {
    const bool reads_argument = round % 2 == 0;
    SeccompFilter filter = {kLoadNumber};
    constexpr size_t kSteps = 8;
    for (size_t left = kSteps; left > 0; --left) {
      const auto jump = [&](uint16_t test) -> sock_filter {
        return {static_cast<uint16_t>(BPF_JMP | test), static_cast<uint8_t>(random() % (left + 2)),
                static_cast<uint8_t>(random() % 2), static_cast<uint32_t>(SYS_getppid - 1 + random() % 3)};
      };
      const std::array<sock_filter, 6> steps = {
          jump(BPF_JEQ),
          jump(BPF_JGT),
          jump(BPF_JGE),
          jump(BPF_JSET),
          BPF_STMT(BPF_ALU | BPF_AND | BPF_K, static_cast<uint32_t>(random())),
          reads_argument ? kLoadArgument : kLoadNumber};
      filter.push_back(steps[random() % steps.size()]);
    }
    filter.insert(filter.end(), {kAllow, kKill, kRefuse});
    const CallOutcomes outcomes = outcomes_of({&filter, 1}, SYS_getppid);
    const Fate fate = fate_under(filter, SYS_getppid - 1 + random() % 3);
    if (fate == Fate::ran || !reads_argument) {
      EXPECT_EQ(outcomes.may_run, fate == Fate::ran) << round;
    }
    if (fate == Fate::killed || !reads_argument) {
      EXPECT_EQ(outcomes.may_kill, fate == Fate::killed) << round;
    }
  }
}

}  // namespace
}  // namespace jitscope::recorder
