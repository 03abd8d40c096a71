#pragma once

// The object that the runtime loads as a profiler. It implements ICorProfilerCallback11, with functions that
// do nothing until a feature sets them.

#include <string>

#include "dotnet/clr/com.h"

namespace jitscope::dotnet {

constexpr Guid kProfilerId{0x6a697473, 0x636f, 0x4065, {0x9d, 0x41, 0x7e, 0x2c, 0x58, 0xb3, 0x0f, 0xa6}};
constexpr const char* kProfilerIdText = "{6a697473-636f-4065-9d41-7e2c58b30fa6}";

enum class Callback : uint8_t {
  initialize = 3,
  module_loaded = 14,
  module_unloading = 15,
  inlining = 28,
  thread_ended = 30,
  thread_started = 31,
  stopping_threads = 42,
  resuming_threads = 45,
  threads_resumed = 46,
  object_allocated = 50,
  running_finally = 64,
  catching = 66,
  thread_renamed = 72,
  collection_started = 73,
  collection_ended = 75,
  initialize_for_attach = 80,
  event = 95,
  is_secondary = 97,
};

// Bits of the event mask. The runtime's second mask is in the upper half.
constexpr uint64_t kWatchModules = 0x4;
constexpr uint64_t kWatchCompiler = 0x20;
constexpr uint64_t kWatchExceptions = 0x40;
constexpr uint64_t kWatchAllocations = 0x100;
constexpr uint64_t kWatchThreads = 0x200;
constexpr uint64_t kWatchCalls = 0x1000;
constexpr uint64_t kWatchPauses = 0x10000;
constexpr uint64_t kAllowWatchingAllocations = 0x800000;      // Only at start-up, and for good.
constexpr uint64_t kWatchCollections = uint64_t{0x10} << 32;  // This one leaves the concurrent collector on.
constexpr uint64_t kWatchEvents = uint64_t{0x80} << 32;

void set_callback(Callback slot, void* function);

template <class... Parameters>
void set_callback(Callback slot, Result (*function)(void* self, Parameters...)) {
  set_callback(slot, reinterpret_cast<void*>(function));
}

// These change the event mask. They return false if the runtime refuses.
bool watch(uint64_t bits);
bool unwatch_all();

// The class factory, which makes the profiler.
void* profiler_factory();

// Sets `info` from the argument of an initializing callback.
bool take_info(void* unknown);

// The name by which the dynamic loader knows the agent.
std::string agent_path();

}  // namespace jitscope::dotnet
