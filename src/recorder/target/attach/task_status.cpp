#include "recorder/target/attach/task_status.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <sstream>

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/proc_text.h"

namespace jitscope::recorder {

// The kernel escapes a line break in the task's name, so no field can be forged.
TaskStatus::TaskStatus(pid_t tid) : text_('\n' + read_proc(tid, "status")) {}

std::string_view TaskStatus::text(std::string_view field) const {
  const std::string label = fmt::format("\n{}:\t", field);
  const size_t at = text_.find(label);
  if (at == std::string::npos) return {};
  const std::string_view rest = std::string_view(text_).substr(at + label.size());
  return rest.substr(0, rest.find('\n'));
}

uint64_t TaskStatus::number(std::string_view field, int base) const {
  return number_after(text(field), {}, base).value_or(0);
}

std::vector<uint64_t> TaskStatus::numbers(std::string_view field) const {
  std::istringstream words{std::string(text(field))};
  return {std::istream_iterator<uint64_t>(words), {}};
}

char TaskStatus::state() const { return text("State").empty() ? 'X' : text("State")[0]; }

std::string read_proc(pid_t pid, std::string_view name) {
  return read_file(fmt::format("/proc/{}/{}", pid, name)).value_or("");
}

std::vector<pid_t> numbered_entries(const std::string& folder) {
  std::vector<pid_t> numbers;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (const auto number = number_after(entry->path().filename().native()))
      numbers.push_back(static_cast<pid_t>(*number));
  }
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

std::vector<pid_t> threads_of(pid_t pid) { return numbered_entries(fmt::format("/proc/{}/task", pid)); }

std::vector<std::string> command_of(pid_t pid) {
  std::istringstream text(read_proc(pid, "cmdline"));
  std::vector<std::string> words;
  for (std::string word; std::getline(text, word, '\0');) words.push_back(word);
  while (!words.empty() && words.back().empty()) words.pop_back();  // Left by setting the title.
  return words;
}

pid_t own_view_of(pid_t pid) {
  const std::vector<uint64_t> views = TaskStatus(pid).numbers("NSpid");
  return views.empty() ? pid : static_cast<pid_t>(views.back());
}

Nanos age_of(pid_t pid) {
  const std::string stat = read_proc(pid, "stat");
  const auto ticks = ProcStat(stat).number(ProcStat::Field::start_time);
  return ticks ? now(CLOCK_BOOTTIME) - *ticks * (kSecond / sysconf(_SC_CLK_TCK)) : 0;
}

std::vector<Mapping> mappings_of(pid_t pid) {
  std::istringstream lines(read_proc(pid, "maps"));
  std::vector<Mapping> mappings;
  Mapping next;
  std::string rights;
  std::string unused;
  for (char dash = 0;
       lines >> std::hex >> next.start >> dash >> next.end >> rights >> unused >> unused >> unused &&
       std::getline(lines, next.path);) {
    next.path.erase(0, next.path.find_first_not_of(' '));
    next.is_private_code = rights.ends_with("xp");
    mappings.push_back(next);
  }
  return mappings;
}

const Mapping* mapping_at(const std::vector<Mapping>& mappings, Address address) {
  const auto found = std::partition_point(mappings.begin(), mappings.end(),
                                          [&](const Mapping& mapping) { return mapping.end <= address; });
  return found != mappings.end() && found->contains(address) ? &*found : nullptr;
}

}  // namespace jitscope::recorder
