#include "recorder/target/attach/injector.h"

#include <fmt/core.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>

#include <algorithm>
#include <map>

#include "arch/machine.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/proc_text.h"
#include "recorder/control.h"
#include "recorder/target/attach/safe_points.h"
#include "recorder/target/attach/seccomp_filter.h"
#include "recorder/target/attach/stopped_thread.h"

namespace jitscope::recorder {
namespace {

constexpr Nanos kSearchTimeout = 5 * kSecond;
// A busy thread may be outside libc only now and then, and on a loaded machine we get few looks at it.
constexpr Nanos kLongestSearch = 30 * kSecond;
constexpr Nanos kStartTimeout = 5 * kSecond;
// Until then we hope for a thread that loses nothing by a stop, and that has no signal frame at all.
constexpr Nanos kPatience = 200 * kMillisecond;

// The bootstrap names its thread after the descriptor that we are to take.
constexpr std::string_view kWaitingName = "jitscope+";

// Code ends where it ends, but its last page is mapped whole. Only objects that cannot be unloaded will do.
Address find_room(const ProcessImage& image, const std::string& code) {
  const std::vector<Mapping> mappings = mappings_of(image.pid());
  for (const ProcessImage::Object* object :
       {image.definer_of("gnu_get_libc_version"), image.definer_of("_r_debug"), image.objects().data()}) {
    if (object == nullptr) continue;
    for (const Elf64_Phdr& segment : object->segments) {
      const Address end = object->bias + segment.p_vaddr + segment.p_memsz;
      const Address room = (end + page_size() - 1) / page_size() * page_size() - code.size();
      const Mapping* mapping = mapping_at(mappings, room);
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0 || room < end || mapping == nullptr ||
          !mapping->is_private_code || object->contains(room + code.size() - 1)) {
        continue;
      }
      // A thread may still be running another release's bootstrap.
      std::string found(room + code.size() - end, '\0');
      read_memory(image.pid(), end, found.data(), found.size());
      if (found.ends_with(code) || !found.ends_with(kBootstrapMark)) return room;
    }
  }
  throw Error("its code has no room for ours; start it with `jitscope record -- COMMAND` instead");
}

std::string make_bootstrap(const ProcessImage& image, const ProcessImage::Object& libc) {
  std::vector<Address> addresses;
  for (const char* name : bootstrap_imports()) {
    const auto address = image.find(libc, name);
    if (!address) throw Error(fmt::format("its libc has no {}", name));
    addresses.push_back(*address);
  }
  return bootstrap_code(addresses);
}

// The threads that are worth a stop, best first. A busy thread is second, since it has work to do.
std::vector<pid_t> candidates_in(pid_t pid, bool is_patient) {
  constexpr size_t kEnough = 4;
  enum Rank { resumable, running, timed_epoll, starting_over };
  std::multimap<Rank, pid_t> ranked;
  const std::vector<pid_t> tids = threads_of(pid);
  // The main thread comes last, since it is the likeliest to be needed soon.
  for (auto tid = tids.rbegin(); tid != tids.rend() && ranked.count(resumable) < kEnough; ++tid) {
    const TaskStatus status(*tid);
    if (status.text("Name").starts_with("jitscope") && *tid != pid) continue;
    if (status.state() == 'R') ranked.emplace(running, *tid);
    const auto call = status.state() == 'S' ? blocking_call_of(*tid) : std::nullopt;
    const Wait wait = call ? kind_of_wait(*call) : Wait::other;
    if (wait == Wait::resumable) ranked.emplace(resumable, *tid);
    if (wait == Wait::timed_epoll && !is_patient) ranked.emplace(timed_epoll, *tid);
    if (wait == Wait::starting_over && !is_patient) ranked.emplace(starting_over, *tid);
  }
  std::vector<pid_t> best;
  for (const auto& [rank, tid] : ranked) best.push_back(tid);
  return best;
}

// Returns whether any thread has a filter. Our signal handler runs on all of them, so one thread's filters
// must speak for all.
bool has_seccomp_filter(pid_t pid) {
  std::optional<std::pair<uint64_t, uint64_t>> common;
  for (const pid_t tid : threads_of(pid)) {
    const TaskStatus status(tid);
    if (status.state() == 'X' || status.state() == 'Z') continue;
    const std::pair own(status.number("Seccomp"), status.number("Seccomp_filters"));
    if (own.first == SECCOMP_MODE_STRICT) throw Error("it runs in seccomp's strict mode");
    if (common.value_or(own) != own) throw Error("its threads have different seccomp filters");
    common = own;
  }
  return common && common->first == SECCOMP_MODE_FILTER;
}

// Returns whether the thread may call perf_event_open.
bool check_seccomp_filters(pid_t tid, bool trust_seccomp) {
  const auto filters = read_seccomp_filters(tid);
  if (!filters && trust_seccomp) return false;
  if (!filters) {
    throw Error(
        "it has a seccomp filter, which could kill it for our system calls, and only root on the host can "
        "read that. If it is a container's default filter, which kills for none, add --trust-seccomp");
  }
  if (const std::string call = forbidden_call(*filters); !call.empty())
    throw Error(fmt::format("its seccomp filter forbids {}, which jitscope's library uses", call));
  const CallOutcomes perf = outcomes_of(*filters, SYS_perf_event_open);
  return perf.may_run && !perf.may_kill;
}

// Returns whether the process may use perf events.
bool divert_a_thread(const ProcessImage& image, bool trust_seccomp) {
  const ProcessImage::Object* libc = image.definer_of("gnu_get_libc_version");
  if (libc == nullptr) throw Error("it has ended, or called exec");
  const std::string code = make_bootstrap(image, *libc);
  const Address room = find_room(image, code);
  const bool is_filtered = has_seccomp_filter(image.pid());
  SafePoints safe_points(image, room);
  const Nanos start = now();
  for (Nanos timeout = kSearchTimeout; now() - start < timeout; nap(kMillisecond / 2)) {
    const bool is_patient = now() - start < kPatience;
    if (!image.is_current()) throw Error("it has ended, or called exec");
    safe_points.refresh();
    for (const pid_t tid : candidates_in(image.pid(), is_patient)) {
      StoppedThread thread(tid, *libc);
      if (thread.registers() != nullptr && !thread.registers()->system_call()) timeout = kLongestSearch;
      if (thread.registers() == nullptr ||
          TaskStatus(tid).number("Tgid") != static_cast<uint64_t>(image.pid()) || !image.is_current() ||
          !safe_points.is_at_one(tid, *thread.registers(), is_patient)) {
        continue;
      }
      const bool may_use_perf_events = !is_filtered || check_seccomp_filters(tid, trust_seccomp);
      if (thread.store(room, code) && thread.divert_to(room)) return may_use_perf_events;
    }
  }
  throw Error(
      "none of its threads came to a safe point: each stayed inside libc, the allocator or a signal handler, "
      "or in a system call that a stop would cut short; try again");
}

std::optional<uint64_t> offered_descriptor(pid_t tid) {
  const std::string name = read_proc(tid, "comm");
  return name.starts_with(kWaitingName) ? number_after(name, kWaitingName) : std::nullopt;
}

Descriptor take_socket(const ProcessImage& image, int handle, const std::vector<pid_t>& earlier) {
  for (const Nanos start = now(); now() - start < kStartTimeout; nap(kMillisecond / 4)) {
    if (!image.is_current()) throw Error("it has ended, or called exec");
    for (const pid_t tid : threads_of(image.pid())) {
      if (std::binary_search(earlier.begin(), earlier.end(), tid)) continue;
      const auto number = offered_descriptor(tid);
      if (!number) continue;
      Descriptor socket(static_cast<int>(syscall(SYS_pidfd_getfd, handle, *number, 0)));
      if (!socket) throw Error("pidfd_getfd failed: " + errno_text());
      // The thread takes another name before it gives up the number. A socket to any other process would show
      // that process our credentials.
      const auto peer = peer_of(socket);
      if (offered_descriptor(tid) == number && peer && peer->pid == image.pid()) return socket;
    }
  }
  throw Error(
      "it did not start our thread: it may be frozen, or at its limit of threads, memory or file "
      "descriptors");
}

}  // namespace

InjectedThread inject_thread(const ProcessImage& image, int handle, bool trust_seccomp) {
  if (syscall(SYS_pidfd_getfd, handle, -1, 0) != 0 && (errno == ENOSYS || handle < 0))
    throw Error("attaching needs Linux 5.6 or later, and pidfd_getfd");
  const std::vector<pid_t> earlier = threads_of(image.pid());
  const bool may_use_perf_events = divert_a_thread(image, trust_seccomp);
  return {take_socket(image, handle, earlier), may_use_perf_events};
}

}  // namespace jitscope::recorder
