#pragma once

// Connects the adapter to a JSContext: it enables the engine's profiler, and reports collections and
// bailouts.

#include <js/GCAPI.h>
#include <js/ProfilingStack.h>

#include <atomic>
#include <memory>

#include "spidermonkey/frames/jit_frames.h"
#include "spidermonkey/frames/label_cache.h"
#include "spidermonkey/objects/allocations.h"
#include "spidermonkey/objects/heap_snapshots.h"
#include "spidermonkey/versions.h"

namespace jitscope::spidermonkey {

// What we keep for one JSContext. A thread has at most one, and only that thread uses it.
class Context {
 public:
  struct HostCallbacks {
    JS::GCSliceCallback slice = nullptr;
    JS::GCNurseryCollectionCallback nursery = nullptr;
    EventMarker events = nullptr;
    IntervalMarker intervals = nullptr;
  };

  // What another thread may know of a context. Both may be freed at any time.
  struct Listed {
    const JSContext* engine = nullptr;
    const ProfilingStack* stack = nullptr;
  };

  // Turns on the engine's profiling, and its events. The profiler uses `stack` if one is given.
  static void adopt(JSContext* engine, ProfilingStack* stack = nullptr);
  static std::unique_ptr<Context> release(JSContext* engine);

  // The engine cannot remove an interrupt callback, so the caller of adopt() adds this one, once.
  static bool on_interrupt(JSContext* engine);

  // These are safe in a signal handler, and give null if there is none.
  static Context* current();
  static Context* of(JSContext* engine);
  static Listed of_thread(uint32_t tid);

  // Switches to the host's profiling stack or, with null, to ours. The open frames are carried over. Returns
  // the stack now in use.
  ProfilingStack* switch_stack(ProfilingStack* stack);
  const ProfilingStack& stack() const { return *stack_; }

  // Keeps the host's markers. Returns the one for events that the engine should get, which calls the host's.
  EventMarker switch_markers(EventMarker events, IntervalMarker intervals);

  // For the signal handler.
  const JitFrames& jit_frames(const JitFrames::Registers& registers);

  HostCallbacks host;
  std::unique_ptr<Allocations> allocations;  // Null unless they are recorded.
  std::unique_ptr<LabelCache> labels;        // Null unless exact lifetimes are wanted.
  std::unique_ptr<HeapSnapshots> snapshots;

 private:
  explicit Context(JSContext* engine) : engine_(engine) {}

  // The two templates have more arguments in later versions.
  static void on_nursery(JSContext* engine, JS::GCNurseryProgress progress, JS::GCReason reason,
                         auto... data);
  static void on_marker(auto... arguments);
  static void on_slice(JSContext* engine, JS::GCProgress progress, const JS::GCDescription& description);
  void begin_pause(const char* kind, JS::GCReason reason);
  void end_pause();

  JSContext* engine_;
  ProfilingStack own_stack_;
  ProfilingStack* stack_ = &own_stack_;
  JitFrames sampled_;
  // The engine refuses to walk its stack during parts of a collection, but no script runs until it is over.
  JitFrames before_pause_;
  std::atomic<int> open_pauses_ = 0;
};

}  // namespace jitscope::spidermonkey
