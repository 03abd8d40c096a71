#pragma once

// Sessions of EventPipe whose events go to the profiler at once, on the thread that raises them.

#include <functional>

#include "cil/byte_reader.h"
#include "dotnet/clr/com.h"

namespace jitscope::dotnet {

// The runtime's events that we read. Later versions of an event only add fields at its end.
enum class EventId : uint32_t {
  roots = 16,
  ephemerons = 17,
  objects = 18,
  static_roots = 38,
  method_loaded = 143,
  method_unloaded = 144,
  method_listed = 144,  // In a rundown, which has numbers of its own.
  precompiled_method_found = 159,
  allocation_sampled = 303,
};

// Keywords, each of which turns on a group of events.
constexpr uint64_t kJitEvents = 0x10;
constexpr uint64_t kHeapWalkEvents = 0x100000;
constexpr uint64_t kCollectNow = 0x800000;
constexpr uint64_t kPrecompiledEvents = 0x2000000000;
constexpr uint64_t kAllocationEvents = 0x80000000000;

struct Event {
  EventId id;
  cil::ByteReader fields;
  const void* frame;  // The frame address of the callback.

  // These read a null-terminated string.
  std::string text();
  void skip_text();
};

// Returns 0 on failure.
uint64_t start_session(uint64_t keywords);

// Starting a session makes the runtime know the thread, and such a thread may not call most of `info` outside
// a callback. So this runs `work` on a new thread, and waits for it.
void on_new_thread(std::function<void()> work);

}  // namespace jitscope::dotnet
