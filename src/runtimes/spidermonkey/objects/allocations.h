#pragma once

// Samples the objects of one context, in one of two ways.
//
// A metadata builder of our own is cheap and sees the object itself, so it gives constructors and deaths. But
// a realm has one builder, and a Debugger that finds another there throws. The engine's own recorder shares
// its builder with Debuggers, and serves --alloc-probability and any program that may need the builder.

#include <js/AllocationRecording.h>

#include <jitscope/jitscope.hpp>
#include <memory>

#include "spidermonkey/objects/followed_objects.h"
#include "spidermonkey/trace/heap_tracer.h"

namespace jitscope::spidermonkey {

class Allocations {
 public:
  // Null unless allocations are wanted. The context must not be current yet.
  static std::unique_ptr<Allocations> start(JSContext* engine);

  void add_realm(JS::HandleObject global);
  void add_existing_realms();

  // Switches to the engine's recorder once this global's Debugger starts to track allocations.
  void add_debugger(JS::HandleObject global);

  // Keeps the host's own JS::EnableRecordingAllocations for later, and passes it our samples meanwhile.
  // Returns false if the call should reach the engine.
  bool set_hosts_recorder(JS::RecordAllocationsCallback callback, double probability);

  void stop_soon_if_ended();

  // Call it only between two steps of a script.
  void stop();

  // These are for major collections.
  void before_collection();
  void after_collection();

  // The program has ended, and the host is about to drop what it held.
  void end_trace() { tracer_.reset(); }

  FollowedObjects& followed() { return followed_; }

 private:
  enum class Hook { builder, recorder, none };
  class Builder;

  Allocations(JSContext* engine, double probability)
      : engine_(engine), probability_(probability), followed_(engine) {}

  static void on_recorded(JS::RecordAllocationInfo&& info);
  static bool on_track(JSContext* engine, unsigned count, JS::Value* values);
  void add(JS::HandleObject object, double probability);
  void start_trace();
  void use_recorder();
  void share_with(const char* other);

  JSContext* engine_;
  Hook hook_ = Hook::builder;
  double probability_;  // For the engine's recorder.
  bool is_calling_engine_ = false;
  Sampler sampler_;
  FollowedObjects followed_;
  bool has_realm_ = false;
  std::unique_ptr<HeapTracer> tracer_;  // Null unless exact lifetimes are recorded.
  JS::RecordAllocationsCallback hosts_callback_ = nullptr;
  double hosts_probability_ = 0;
};

}  // namespace jitscope::spidermonkey
