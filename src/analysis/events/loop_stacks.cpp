#include "analysis/events/loop_stacks.h"

namespace jitscope::analysis {
namespace {

using Place = LoopStacks::Place;

struct LoopRole {
  Place place = Place::before_loop;  // That a frame of the function moves a stack in the loop to.
  bool is_loop = false;
  bool runs_jobs = false;
  bool blocks = false;
};

LoopRole loop_role_of(const Function& function) {
  const std::string& name = function.name;
  if (is_program_function(function)) return {Place::program};
  if (name.starts_with("node::InternalCallbackScope::Close") || name == "RunMicrotasks" ||
      name == "runNextTicks" || name == "processTicksAndRejections")
    return {.place = Place::program, .runs_jobs = true};
  if (function.kind == FunctionKind::managed)
    return {.place = Place::dispatch,
            .blocks = name.ends_with("Sync") && function.file.find("node:internal/modules/") != 0};
  return {.place = name.starts_with("node::") ? Place::callback : Place::before_loop,
          .is_loop = name == "uv_run",
          .blocks = name.ends_with("AtomicsWait")};
}

}  // namespace

bool is_program_function(const Function& function) {
  // A regular expression has no file, and belongs to its caller.
  return function.kind == FunctionKind::managed && !function.file.empty() &&
         !function.file.starts_with("node:");
}

bool runs_script(const Thread& thread) { return thread.name == "main" || thread.name.starts_with("worker"); }

LoopStacks::LoopStacks(const Profile& profile) : stacks_(profile.stacks.size()) {
  std::vector<std::optional<LoopRole>> roles(profile.functions.size());
  Interner<std::pair<FunctionId, FunctionId>> roots;
  for (StackId id = 1; id < stacks_.size(); ++id) {
    const auto [parent, frame] = profile.stacks[id];
    const FunctionId function = profile.frames[frame].function;
    Stack& stack = stacks_[id] = stacks_[parent];
    if (parent == kEmptyStack && profile.functions[function].name.starts_with('['))
      stack.place = Place::unknown;
    if (stack.place > Place::program) continue;
    std::optional<LoopRole>& role = roles[function];
    if (!role) role = loop_role_of(profile.functions[function]);
    if (stack.place == Place::before_loop) {
      if (role->is_loop) stack.place = Place::in_loop;
      if (profile.is_managed(frame)) stack.place = Place::script;
      continue;
    }

    if (role->blocks && stack.blocking_call == kNone) stack.blocking_call = function;
    if (profile.is_managed(frame)) stack.script = id;
    if (role->place == Place::program && !role->runs_jobs) {
      stack.program = id;
      stack.blocking_call = kNone;  // What it calls back is the program's own time.
    }
    if (role->place == Place::dispatch && stack.place < Place::program)
      stack.dispatch_tiers = stack.dispatch_tiers * 31 + profile.frames[frame].tier;
    if (role->place > stack.place) {
      if (role->place == Place::callback) stack.callback = function;
      stack.place = role->place;
      stack.runs_jobs = role->runs_jobs;
      stack.path = paths_.push(kEmptyStack, roots.intern({stack.callback, function}));
    } else if (stack.path != kEmptyStack) {
      stack.path = paths_.push(stack.path, function);
    }
  }
}

}  // namespace jitscope::analysis
