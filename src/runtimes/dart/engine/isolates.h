#pragma once

// Tracks which isolate each thread is running. Isolates move between the threads of a pool, so a thread's
// name does not identify one. Instead each stack gets an outermost frame that names its isolate, or its part
// of the SDK.

#include "dart/engine/vm.h"

namespace jitscope::dart {

// The isolate that turns the program's source into kernel code.
constexpr const char* kSdkCompilerName = "[Dart SDK compiler]";
constexpr const char* kSdkServiceName = "[Dart VM service]";

// Wraps the embedder's callbacks, and sets the stack hook.
void follow_isolates(IsolateCallbacks& callbacks);

// The name of the part of the SDK that the calling thread works for, or null. Safe in a signal handler.
const char* sdk_part_of_thread();

// Whether the main isolate has ended.
bool is_shutting_down();

// A thread leaves its isolate for much of a collection that it has started. Call this at both ends of one.
void hold_isolate(bool is_held);

}  // namespace jitscope::dart
