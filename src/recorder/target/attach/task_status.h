#pragma once

// What /proc says about a process or a thread that we want to attach to.

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"

namespace jitscope::recorder {

// The fields of /proc/PID/status. A task that is gone has none.
class TaskStatus {
 public:
  explicit TaskStatus(pid_t tid);

  explicit operator bool() const { return text_.size() > 1; }

  // "" if the field is missing.
  std::string_view text(std::string_view field) const;
  uint64_t number(std::string_view field, int base = 10) const;
  std::vector<uint64_t> numbers(std::string_view field) const;

  // The letter from proc(5), such as R, S or T. It is X for a task that is gone.
  char state() const;

  // False for a kernel thread, and for a task that is ending.
  bool has_memory() const { return !text("VmSize").empty(); }

 private:
  std::string text_;
};

// The content of /proc/PID/NAME, or "".
std::string read_proc(pid_t pid, std::string_view name);

// The entries of a folder that are numbers, in order: the processes in /proc, or the threads of one.
std::vector<pid_t> numbered_entries(const std::string& folder);
std::vector<pid_t> threads_of(pid_t pid);

std::vector<std::string> command_of(pid_t pid);

// The pid as the process itself sees it, which differs from ours if it is in a container.
pid_t own_view_of(pid_t pid);

Nanos age_of(pid_t pid);

struct Mapping {
  Address start = 0;
  Address end = 0;
  bool is_private_code = false;
  std::string path;

  bool contains(Address address) const { return address >= start && address < end; }
};

std::vector<Mapping> mappings_of(pid_t pid);
const Mapping* mapping_at(const std::vector<Mapping>& mappings, Address address);

}  // namespace jitscope::recorder
