#include "analysis/objects/native_blocks.h"

#include <algorithm>

namespace jitscope::analysis {
namespace {

template <class Item>
std::vector<Item> take_native(std::vector<Item>& items) {
  std::vector<Item> taken;
  const auto is_native = [](const Item& item) { return item.is_native; };
  std::copy_if(items.begin(), items.end(), std::back_inserter(taken), is_native);
  std::erase_if(items, is_native);
  return taken;
}

// Dart makes a closure for each foreign function, in the file that looks it up.
bool is_in_standard_library(const Function& function) {
  const std::string& file = function.file;
  return file.starts_with("node:") || file.starts_with("dart:") || file.starts_with("org-dartlang-sdk:") ||
         file.starts_with("resource:///org/gnome/gjs/") ||
         (file.ends_with(".dll") && file.find("/lib/mono/") != std::string::npos) ||
         function.name.find("#ffiClosure") != std::string::npos;
}

}  // namespace

SetAside set_native_aside(Profile& profile) {
  return {take_native(profile.allocations), take_native(profile.carried),
          take_native(profile.allocation_periods)};
}

void exchange(Profile& profile, SetAside& other) {
  profile.allocations.swap(other.allocations);
  profile.carried.swap(other.carried);
  profile.allocation_periods.swap(other.periods);
}

bool shows_native(const Profile& profile) {
  return !profile.allocation_periods.empty() && profile.allocation_periods.front().is_native;
}

bool has_native_blocks(const Profile& profile) {
  return std::any_of(profile.processes.begin(), profile.processes.end(),
                     [](const Process& process) { return process.samples_malloc; });
}

StackId owner_of_block(const Profile& profile, StackId stack) {
  StackId in_library = kEmptyStack;
  for (StackId at = stack; at != kEmptyStack; at = profile.stacks[at].parent) {
    const FrameId frame = profile.stacks[at].frame;
    if (!profile.is_managed(frame)) continue;
    if (!is_in_standard_library(profile.function_of(frame))) return at;
    if (in_library == kEmptyStack) in_library = at;
  }
  return in_library != kEmptyStack ? in_library : stack;
}

}  // namespace jitscope::analysis
