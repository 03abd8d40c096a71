#include "recorder/target/attach/confined_files.h"

#include <fmt/core.h>
#include <linux/capability.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include <thread>

#include "base/agent_folder.h"
#include "capture/transport/invitation.h"
#include "recorder/target/agents.h"
#include "recorder/target/attach/task_status.h"
#include "symbols/program_files.h"

namespace jitscope::recorder {
namespace {

// Ours, for a path that names a library which we have sent.
std::optional<std::filesystem::path> sent_library(std::string_view path) {
  if (!path.starts_with(capture::kSentLibraryPath)) return std::nullopt;
  path.remove_prefix(capture::kSentLibraryPath.size());
  for (const Agent& agent : agents()) {
    if (path == agent.file) return agent_folder() / agent.file;
  }
  return library_file();
}

}  // namespace

ConfinedFiles::ConfinedFiles(pid_t pid) {
  const std::filesystem::path folder = fmt::format("/proc/{}", pid);
  root_ = Descriptor(open((folder / "root").c_str(), O_PATH | O_CLOEXEC));
  if (!root_) throw Error("cannot open its root folder: " + errno_text());
  executable_ = Descriptor(open((folder / "exe").c_str(), O_PATH | O_CLOEXEC));
  std::error_code ignored;
  executable_path_ = std::filesystem::read_symlink(folder / "exe", ignored);
  working_folder_ = std::filesystem::read_symlink(folder / "cwd", ignored);

  const TaskStatus status(pid);
  if (!status) throw Error("it has ended");
  // The last id of each kind is the one for files.
  user_ = status.numbers("Uid").back();
  group_ = status.numbers("Gid").back();
  for (const uint64_t group : status.numbers("Groups")) groups_.push_back(group);
  // Capabilities in another user namespace give no rights in ours.
  if (std::filesystem::equivalent(folder / "ns/user", "/proc/self/ns/user", ignored))
    capabilities_ = status.number("CapEff", 16) & (1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH);
  symbols::confine_program_files(
      [this](const std::string& path, int flags) { return open_file(path, flags); });
}

ConfinedFiles::~ConfinedFiles() { symbols::confine_program_files({}); }

// The kernel keeps credentials for each thread, so a thread that ends at once can change its own for good.
Descriptor ConfinedFiles::open_file(const std::string& path, int flags) const {
  if (const auto own = sent_library(path)) return Descriptor(open(own->c_str(), O_RDONLY | O_CLOEXEC));
  const std::string absolute = path.starts_with('/') ? path : working_folder_ + '/' + path;
  Descriptor file;
  int error = 0;
  std::thread([&] {
    file = open_as_process(absolute, flags);
    error = errno;
  }).join();
  errno = error;
  return file;
}

// libc's setgroups would change all threads.
bool ConfinedFiles::take_its_credentials() const {
  const bool has_its_groups = syscall(SYS_setgroups, groups_.size(), groups_.data()) == 0;
  setfsgid(group_);
  setfsuid(user_);
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  if (syscall(SYS_capget, &header, sets.data()) != 0) return false;
  sets[0].effective = sets[0].permitted & capabilities_;
  sets[1].effective = 0;
  // An invalid id reads the current one. Only a recorder of the process's own user may keep its groups.
  return syscall(SYS_capset, &header, sets.data()) == 0 && static_cast<uid_t>(setfsuid(-1)) == user_ &&
         static_cast<gid_t>(setfsgid(-1)) == group_ && (has_its_groups || geteuid() == user_);
}

Descriptor ConfinedFiles::open_as_process(const std::string& path, int flags) const {
  if (!take_its_credentials()) {
    errno = EPERM;
    return {};
  }
  // O_PATH opens nothing yet, so no driver and no FIFO sees it.
  const open_how how{.flags = static_cast<uint64_t>(O_PATH | O_CLOEXEC | flags),
                     .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
  const Descriptor found(
      path == executable_path_ && path.ends_with(" (deleted)")
          ? fcntl(executable_.get(), F_DUPFD_CLOEXEC, 0)
          : static_cast<int>(syscall(SYS_openat2, root_.get(), path.c_str(), &how, sizeof how)));
  struct stat status {};
  struct statfs system {};
  if (!found || fstat(found.get(), &status) != 0 || fstatfs(found.get(), &system) != 0) return {};
  errno = EINVAL;
  // In /proc, "self" would be the recorder.
  if (!S_ISREG(status.st_mode) || system.f_type == PROC_SUPER_MAGIC) return {};
  const std::string link = fmt::format("/proc/thread-self/fd/{}", found.get());
  return Descriptor(open(link.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

}  // namespace jitscope::recorder
