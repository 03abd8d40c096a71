#include "recorder/target/unrecorded_processes.h"

#include <elf.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "base/clock.h"
#include "base/newest_task.h"
#include "base/proc_text.h"

namespace jitscope::recorder {
namespace {

constexpr Nanos kShortestPollInterval = 3 * kMillisecond;
constexpr Nanos kNegligibleCpu = 20 * kMillisecond;
constexpr Nanos kNegligibleRest = 200 * kMillisecond;
constexpr size_t kMaxNamed = 8;

std::string path_in_proc(pid_t pid, const char* name) { return fmt::format("/proc/{}/{}", pid, name); }

// Empty for a zombie, and for a process of another user's.
std::string executable_of(pid_t pid) {
  std::error_code ignored;
  return std::filesystem::read_symlink(path_in_proc(pid, "exe"), ignored);
}

// Nothing if the id is a thread's, or is gone.
std::optional<Nanos> cpu_of(pid_t pid) {
  timespec time{};
  if (clock_gettime(cpu_clock_of_process(pid), &time) != 0) return std::nullopt;
  return time.tv_sec * kSecond + time.tv_nsec;
}

struct Status {
  std::string name;
  pid_t parent = 0;
  bool is_fork = false;  // It has not called exec.
};

Status status_of(pid_t pid) {
  constexpr unsigned kForkedWithoutExec = 0x40;  // PF_FORKNOEXEC
  const std::string text = read_file(path_in_proc(pid, "stat")).value_or("");
  const ProcStat stat(text);
  return {std::string(stat.name()), static_cast<pid_t>(stat.number(ProcStat::Field::parent).value_or(0)),
          (stat.number(ProcStat::Field::flags).value_or(0) & kForkedWithoutExec) != 0};
}

// Why the loader brings no preload into this process, or null.
const char* obstacle_in(pid_t pid) {
  const Descriptor file(open(path_in_proc(pid, "exe").c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  Elf64_Ehdr header{};
  if (!file || fstat(file.get(), &status) != 0 || (status.st_mode & (S_ISUID | S_ISGID)) != 0)
    return "it is setuid, or belongs to another user";
  if (pread(file.get(), &header, sizeof header, 0) < EI_NIDENT || header.e_ident[EI_CLASS] != ELFCLASS64)
    return "it is not a 64-bit program";
  Elf64_Phdr segment{};
  for (size_t i = 0; i < header.e_phnum && segment.p_type != PT_INTERP; ++i) {
    if (pread(file.get(), &segment, sizeof segment, header.e_phoff + i * sizeof segment) <= 0) break;
  }
  return segment.p_type != PT_INTERP ? "it is a static executable" : nullptr;
}

std::string cpu_text(Nanos cpu) {
  return cpu < kSecond ? fmt::format("{} ms", cpu / kMillisecond)
                       : fmt::format("{:.2f} s", static_cast<double>(cpu) / kSecond);
}

}  // namespace

UnrecordedProcesses::UnrecordedProcesses()
    : load_average_(open_load_average()), newest_pid_(newest_task(load_average_)) {}

UnrecordedProcesses::Program UnrecordedProcesses::describe(pid_t pid, const std::string& executable) {
  const Status status = status_of(pid);
  const std::string name = executable.empty() ? status.name : executable.substr(executable.rfind('/') + 1);
  if (const char* obstacle = obstacle_in(pid)) return {name, obstacle};
  const std::string maps = read_file(path_in_proc(pid, "maps")).value_or("");
  if (maps.find("/libjitscope.so") != std::string::npos)
    return {name,
            status.is_fork ? "it is a fork that runs no new program" : "it did not join this recording"};
  if (maps.find("musl") != std::string::npos && maps.find("/libc.so.6") == std::string::npos)
    return {name, "it is linked to musl"};
  if (maps.find("/libjitscope-preload.so") == std::string::npos) return {name, "it did not load our preload"};
  return {name, fmt::format("it is a helper; add --program {} to record it", name), true};
}

void UnrecordedProcesses::watch(pid_t command) { update(command, running_[command]); }

// Ids are given out in order, so a parent comes before its children.
void UnrecordedProcesses::find_new_processes() {
  const pid_t newest = newest_task(load_average_);
  const auto look_at = [this](pid_t first, pid_t last) {
    for (pid_t pid = first; pid <= last; ++pid) {
      if (!running_.contains(pid) && cpu_of(pid) && running_.contains(status_of(pid).parent)) running_[pid];
    }
  };
  if (newest == newest_pid_ || newest == 0) return;
  // The last one may not have been visible yet.
  pid_t first = std::exchange(newest_pid_, newest);
  if (newest < first) {
    const std::string limit = read_file("/proc/sys/kernel/pid_max").value_or("");
    constexpr long kMostAtOnce = 10'000;
    look_at(first,
            static_cast<pid_t>(std::min(std::strtol(limit.c_str(), nullptr, 10), first + kMostAtOnce)));
    first = 1;
  }
  look_at(first, newest);
}

// Returns false once the process is gone.
bool UnrecordedProcesses::update(pid_t pid, Process& process) {
  const std::optional<Nanos> cpu = cpu_of(pid);
  if (!cpu || *cpu < process.cpu) return false;
  const Nanos earlier = std::exchange(process.cpu, *cpu);
  if (process.is_recorded || earlier == *cpu) return true;
  busy_at_ = now();
  // A fork that has done little so far is probably about to call exec, and is not the program that it looks
  // like.
  if (*cpu < kNegligibleCpu && status_of(pid).is_fork) return true;
  // The loader needs a moment to map our libraries, so a young process is looked at again.
  const std::string executable = executable_of(pid);
  const bool is_due = !process.program || executable != process.executable || earlier < kNegligibleCpu;
  if (!is_due || (executable.empty() && process.program)) return true;
  Program program = describe(pid, executable);
  // It may have ended meanwhile, which would make the reason a wrong one.
  if (executable_of(pid) != executable && process.program) return true;
  process.program = std::move(program);
  process.executable = executable;
  return true;
}

void UnrecordedProcesses::poll() {
  if (now() - polled_at_ < kShortestPollInterval) return;
  polled_at_ = now();
  find_new_processes();
  for (auto entry = running_.begin(); entry != running_.end();) {
    auto& [pid, process] = *entry;
    // One that is recorded stays until note_left() has its final time.
    if (update(pid, process) || (process.is_recorded && !process.has_left)) {
      ++entry;
      continue;
    }
    if (process.program || process.is_recorded) ended_cpu_ += std::max(process.cpu, process.recorded_cpu);
    if (process.program)
      ended_[*process.program] += process.cpu - std::min(process.cpu, process.recorded_cpu);
    entry = running_.erase(entry);
  }
}

Nanos UnrecordedProcesses::interval() const {
  constexpr Nanos kShare = 8;
  return std::max((now() - busy_at_) / kShare, kShortestPollInterval + kMillisecond);
}

void UnrecordedProcesses::expect_child() { busy_at_ = now(); }

void UnrecordedProcesses::note_recorded(pid_t pid) {
  running_[pid] = {.executable = executable_of(pid), .is_recorded = true};
}

void UnrecordedProcesses::note_left(pid_t pid, Nanos recorded_cpu) {
  const auto entry = running_.find(pid);
  if (entry == running_.end() || !entry->second.is_recorded) return;
  Process& process = entry->second;
  process.has_left = true;
  process.recorded_cpu = std::max(recorded_cpu, process.cpu);
  const std::string executable = executable_of(pid);
  process.is_recorded = executable.empty() || executable == process.executable;
}

std::vector<std::string> UnrecordedProcesses::warnings(std::optional<Nanos> total_cpu) const {
  std::map<Program, Nanos> all = ended_;
  Nanos seen = ended_cpu_;
  for (const auto& [pid, process] : running_) {
    seen += std::max(process.cpu, process.recorded_cpu);
    if (process.program) all[*process.program] += process.cpu - std::min(process.cpu, process.recorded_cpu);
  }
  std::vector<std::pair<Program, Nanos>> ranked(all.begin(), all.end());
  std::sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.second > b.second; });

  const Nanos whole = std::max(total_cpu.value_or(0), seen);
  Nanos rest = whole - seen;
  std::vector<std::string> lines;
  for (const auto& [program, cpu] : ranked) {
    // The shells and small tools of a script are left out on purpose.
    if (cpu < kNegligibleCpu || (program.is_left_out && cpu < whole / 50) || lines.size() == kMaxNamed) {
      rest += cpu;
      continue;
    }
    lines.push_back(fmt::format("{} used at least {} of CPU time and is not recorded: {}", program.name,
                                cpu_text(cpu), program.reason));
  }
  // The rest also has the kernel's time for ending the recorded processes, so a small one means nothing.
  if (rest > kNegligibleRest && rest > whole / 5) {
    lines.push_back(
        fmt::format("about {} of the command's {} of CPU time went to short processes that are not recorded",
                    cpu_text(rest), cpu_text(whole)));
  }
  return lines;
}

}  // namespace jitscope::recorder
