#include "recorder/target/attach/obstacles.h"

#include <fmt/core.h>
#include <linux/capability.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/descriptor.h"
#include "base/proc_text.h"
#include "injection/preload_link.h"
#include "recorder/target/attach/task_status.h"

namespace jitscope::recorder {
namespace {

// The oldest that has _dl_find_object, which the unwinder uses.
constexpr const char* kNeededGlibc = "GLIBC_2.35";
constexpr const char* kLaunchInstead = "; start it with `jitscope record -- COMMAND` instead";

bool is_32_bit(pid_t pid) {
  const Descriptor executable(open(fmt::format("/proc/{}/exe", pid).c_str(), O_RDONLY | O_CLOEXEC));
  char size_class = 0;
  return pread(executable.get(), &size_class, 1, EI_CLASS) == 1 && size_class == ELFCLASS32;
}

bool has_musl(pid_t pid) {
  const std::vector<Mapping> mappings = mappings_of(pid);
  return std::any_of(mappings.begin(), mappings.end(), [](const Mapping& mapping) {
    return mapping.is_private_code && mapping.path.find("musl") != std::string::npos;
  });
}

}  // namespace

std::string explain_refusal(const PtraceFacts& facts) {
  constexpr const char* kAsRoot = "run jitscope with sudo, or in a container give it CAP_SYS_PTRACE";
  if (facts.yama_scope >= 3) {
    return std::string("ptrace is switched off until the next boot (kernel.yama.ptrace_scope is 3)") +
           kLaunchInstead;
  }
  if (facts.has_capability || (facts.is_same_user && facts.is_dumpable && facts.yama_scope == 0)) {
    return "ptrace was refused by a security policy (SELinux, AppArmor or seccomp), or the process has "
           "privileges that we lack; run jitscope as root on the host";
  }
  if (!facts.is_same_user) return fmt::format("it belongs to another user or group; {}", kAsRoot);
  if (!facts.is_dumpable) {
    return fmt::format("it is not dumpable, as after a change of user or PR_SET_DUMPABLE; {}", kAsRoot);
  }
  return fmt::format(
      "Yama forbids ptrace (kernel.yama.ptrace_scope is {}); run jitscope with sudo, or allow ptrace for all "
      "users until the next boot with `sudo sysctl kernel.yama.ptrace_scope=0`",
      facts.yama_scope);
}

std::string explain_refusal(pid_t pid) {
  const TaskStatus status(pid);
  const auto are_all = [&](std::string_view field, uint64_t id) {
    const std::vector<uint64_t> ids = status.numbers(field);
    return std::all_of(ids.begin(), ids.end(), [&](uint64_t other) { return other == id; });
  };
  // The kernel gives the files of a process that is not dumpable to root.
  struct stat memory {};
  stat(fmt::format("/proc/{}/mem", pid).c_str(), &memory);
  return explain_refusal(
      {.is_same_user = are_all("Uid", geteuid()) && are_all("Gid", getegid()),
       .is_dumpable = memory.st_uid == geteuid(),
       .has_capability = (TaskStatus(getpid()).number("CapEff", 16) >> CAP_SYS_PTRACE & 1) != 0,
       .yama_scope = number_after(read_file("/proc/sys/kernel/yama/ptrace_scope").value_or("")).value_or(0)});
}

Obstacle obstacle_in_state(pid_t pid) {
  const TaskStatus status(pid);
  if (!status) return {"there is no such process"};
  if (const uint64_t process = status.number("Tgid"); process != static_cast<uint64_t>(pid))
    return {fmt::format("that is a thread; its process is {}", process)};
  if (pid == getpid()) return {"that is jitscope itself"};
  if (status.state() == 'Z') return {"it has ended, or its main thread has"};
  if (!status.has_memory()) return {"it is a kernel thread, or is ending"};
  if (const uint64_t tracer = status.number("TracerPid"))
    return {fmt::format("process {} is tracing it; detach that debugger first", tracer)};
  if (status.state() == 'T') return {fmt::format("it is stopped; continue it with `kill -CONT {}`", pid)};
  // Reading memory takes the same right as ptrace, and the kernel checks that before the address.
  if (char byte = 0; read_memory(pid, 0, &byte, 1) == 0 && errno != EFAULT)
    return {explain_refusal(pid), true};
  if (read_proc(pid, "auxv").empty())
    return {"we may not read its files in /proc; run jitscope as its user, or as root with CAP_DAC_OVERRIDE",
            true};
  if (status.text("x86_Thread_features").find("shstk") != std::string_view::npos)
    return {std::string("it runs with a shadow stack") + kLaunchInstead};
  if (read_proc(pid, "timens_offsets") != read_proc(getpid(), "timens_offsets"))
    return {fmt::format("its clocks differ from ours; run jitscope under `nsenter --time --target {}`", pid)};
  return {};
}

Obstacle obstacle_in_image(const ProcessImage& image) {
  if (is_32_bit(image.pid())) return {"it is a 32-bit program, and jitscope's library is 64-bit"};
  const bool has_glibc = image.definer_of("gnu_get_libc_version") != nullptr;
  if (!has_glibc && has_musl(image.pid()))
    return {"it is linked to musl, and jitscope's library needs glibc"};
  if (image.is_loading()) return {"its dynamic loader is at work; try again"};
  if (!has_glibc) return {"it is a static executable, which cannot load jitscope's library"};
  // glibc has a symbol for each of its versions that added a function.
  if (image.definer_of(kNeededGlibc) == nullptr)
    return {fmt::format("its glibc is too old: jitscope needs {}", kNeededGlibc)};
  if (image.definer_of("__tsan_init") != nullptr)
    return {std::string("it is built with ThreadSanitizer") + kLaunchInstead};
  if (image.definer_of(JITSCOPE_PRELOAD_LINK) != nullptr)
    return {"`jitscope record` started it; use `jitscope start`, `stop` and `snapshot` while that runs"};
  return {};
}

}  // namespace jitscope::recorder
