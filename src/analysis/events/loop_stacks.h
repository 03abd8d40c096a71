#pragma once

// Finds where each stack of a Node thread is in the event loop, by the names of libuv's and Node's functions.

#include "analysis/model/profile.h"

namespace jitscope::analysis {

class LoopStacks {
 public:
  // From the outermost frame inwards, a stack only moves down this list.
  enum class Place : uint8_t {
    before_loop,
    in_loop,   // In libuv, between two callbacks. A thread that waits here is idle.
    callback,  // In Node's native code.
    dispatch,  // In Node's JavaScript, such as the code that runs the timers that are due.
    program,   // In the program's callback, or running the ticks and promise jobs that follow it.
    script,    // In JavaScript that the loop did not call.
    unknown,   // The stack has no root.
  };

  static constexpr FunctionId kNone = UINT32_MAX;

  struct Stack {
    Place place = Place::before_loop;
    bool runs_jobs = false;
    FunctionId callback = kNone;       // Node's outermost native function.
    FunctionId blocking_call = kNone;  // The outermost, such as readFileSync.
    // A hash of the tiers of Node's frames above the program's. A caller keeps its tier while it waits for a
    // call, so two stacks that differ here are of different turns.
    uint32_t dispatch_tiers = 0;
    StackId path = kEmptyStack;     // In paths(); empty outside a callback.
    StackId program = kEmptyStack;  // The part of the stack that ends in the program's innermost function.
    StackId script = kEmptyStack;   // Likewise for any JavaScript.
  };

  explicit LoopStacks(const Profile& profile);

  const Stack& operator[](StackId id) const { return stacks_[id]; }

  // Stacks of functions that start where a turn enters the program. Samples of one turn therefore share a
  // root, and a sample between two turns has another.
  const StackTable& paths() const { return paths_; }

 private:
  std::vector<Stack> stacks_;
  StackTable paths_;
};

// For a thread of Node. The agent names those that run JavaScript.
bool runs_script(const Thread& thread);

// JavaScript that is not Node's own.
bool is_program_function(const Function& function);

}  // namespace jitscope::analysis
