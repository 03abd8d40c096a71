#include "interop/input/importers.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/model/measures.h"
#include "analysis/model/text.h"
#include "base/error.h"

namespace jitscope::interop {

using namespace analysis;

Profile start_import(const Import& import, std::string_view format) {
  Profile profile;
  profile.imported_from = format;
  profile.has_times = false;
  profile.file.ended = true;
  profile.session.command = {import.name};
  profile.texts.intern("");
  profile.processes.push_back({.identity = {.runtime = std::string(format), .command = {import.name}},
                               .end = format::ProcessEnd{.ending = format::Ending::exited}});
  profile.threads.push_back({0, 0, "main"});
  return profile;
}

size_t choose_index(const Import& import, std::span<const std::string> names, size_t usual) {
  return import.options.sample_index.empty() ? usual : choose_measure(names, import.options.sample_index);
}

void mention_other_measures(const Import& import, Profile& profile, std::span<const std::string> names) {
  std::vector<std::string> others(names.begin(), names.end());
  std::erase(others, profile.measure.name);
  if (others.empty() || !import.options.sample_index.empty()) return;
  profile.add_warning(fmt::format("{}: this shows {}; for {}, use --sample-index", import.name,
                                  profile.measure.name, fmt::join(others, " or ")));
}

ThreadId ImportedThreads::of(uint32_t pid, uint32_t tid, std::string_view name,
                             std::string_view process_name) {
  const auto [thread, is_new] = threads_.try_emplace({pid, tid, std::string(name)}, threads_.size());
  if (!is_new) return thread->second;
  const auto [process, is_new_process] = processes_.try_emplace(pid, processes_.size());
  if (is_new_process) {
    profile_.processes.resize(processes_.size(), unnamed_);
    format::Process& identity = profile_.processes.back().identity;
    identity.pid = pid;
    if (!process_name.empty()) identity.command = {valid_utf8(process_name)};
  }
  profile_.threads.resize(threads_.size());
  profile_.threads.back() = {process->second, tid, valid_utf8(name)};
  return thread->second;
}

Function unknown_in(const std::string& binary) {
  const std::string place = binary.empty() ? "" : " in " + binary.substr(binary.rfind('/') + 1);
  return {fmt::format("[unknown{}]", place), binary};
}

StackId push_frame(Profile& profile, StackId caller, const Function& function, uint32_t line, bool inlined) {
  return profile.stacks.push(caller, profile.add_frame({function, {function.file, line}, "", inlined}));
}

void add_allocated(Profile& profile, const Sample& bytes, uint64_t objects, std::string_view type) {
  if (profile.heaps.empty()) {
    profile.heaps.emplace_back();
    profile.allocation_periods.push_back({.to = profile.duration});
  }
  profile.allocations.push_back(
      {.time = bytes.time,
       .size = bytes.weight,
       .objects = objects,
       .stack = bytes.stack,
       .thread = bytes.thread,
       .type = profile.types.intern({valid_utf8(type.empty() ? "(unknown)" : type)}),
       .is_followed = false});
}

void set_amounts(const Import& import, Profile& profile, std::span<const double> amounts) {
  Measure& measure = profile.measure;
  if (std::ranges::any_of(amounts, [](double amount) { return amount < 0; })) refuse_negative(import);
  if (measure.unit == Measure::kCount) {
    if (std::ranges::any_of(amounts, [](double amount) { return amount != std::floor(amount); }))
      measure.scale = Measure::kFractionScale;
    measure.quantum = static_cast<double>(measure.scale);
  }
  Rounder round;
  for (size_t i = 0; i < amounts.size(); ++i)
    profile.samples[i].weight = round(amounts[i] * static_cast<double>(measure.scale));
  std::erase_if(profile.samples, [](const Sample& sample) { return sample.weight == 0; });
}

void sort_by_time(std::span<Sample> samples) {
  if (!std::ranges::is_sorted(samples, {}, &Sample::time))
    std::ranges::stable_sort(samples, {}, &Sample::time);
}

void note_cut(const Import& import, Profile& profile, std::string_view cause) {
  profile.file.ended = false;
  profile.add_warning(fmt::format("{} may have been cut: {}", import.name, cause));
}

void finish_import(const Import& import, const Profile& profile) {
  uint64_t total = 0;
  for (const Sample& sample : profile.samples) {
    if (__builtin_add_overflow(total, sample.weight, &total) || total > INT64_MAX)
      throw Error(import.name + ": its values add up to more than 2^63");
  }
  // Some outputs spell out each stack, and so grow with the square of the depth.
  constexpr uint32_t kMaxDepth = 100'000;
  std::vector<uint32_t> depths(profile.stacks.size());
  for (StackId id = 1; id < depths.size(); ++id) {
    depths[id] = depths[profile.stacks[id].parent] + 1;
    if (depths[id] > kMaxDepth)
      throw Error(
          fmt::format("{} has a stack of more than {} frames, which is the limit", import.name, kMaxDepth));
  }
}

void refuse_negative(const Import& import) {
  throw Error(import.name +
              " has negative values, as a difference has; give the two profiles to `jitscope diff`");
}

void refuse_unknown(const std::string& name, std::string_view cause) {
  throw Error(fmt::format(
      "{} is not a jitscope recording, nor a .cpuprofile, .heapprofile, Chrome trace, speedscope or "
      "Firefox profile, pprof, `perf script` text, collapsed stacks, perf map or jitdump: {}",
      name, cause));
}

}  // namespace jitscope::interop
