#include "interop/input/importers.h"

#include <fmt/core.h>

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

StackId push_frame(Profile& profile, StackId caller, const Function& function, uint32_t line, bool inlined) {
  return profile.stacks.push(caller, profile.add_frame({function, {function.file, line}, "", inlined}));
}

void add_allocated(Profile& profile, const Sample& bytes, uint64_t objects, std::string_view type) {
  if (profile.heaps.empty()) {
    profile.heaps.emplace_back();
    profile.allocation_periods.push_back({.to = profile.duration});
  }
  profile.allocations.push_back(
      {.size = bytes.weight,
       .objects = objects,
       .stack = bytes.stack,
       .thread = bytes.thread,
       .type = profile.types.intern({valid_utf8(type.empty() ? "(unknown)" : type)}),
       .is_followed = false});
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

void refuse_unknown(const std::string& name, std::string_view cause) {
  throw Error(
      fmt::format("{} is not a jitscope recording, nor a .cpuprofile, .heapprofile, pprof, collapsed stacks, "
                  "perf map or jitdump: {}",
                  name, cause));
}

}  // namespace jitscope::interop
