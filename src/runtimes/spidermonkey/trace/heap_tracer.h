#pragma once

// Writes the heap trace of one context, for exact lifetimes.
//
// The engine's barrier tells which cell has lost a reference, but not which cell had it. So the tracer cannot
// report stores, and finds the deaths itself, by the Merlin algorithm: an unreachable object was last
// reachable in the latest period in which it, or a cell that leads to it, lost a reference. Births wait until
// the deaths between them are known. In the trace, each object then has one root from its birth to its death.

#include <jitscope/jitscope.h>
#include <js/GCAPI.h>
#include <mozilla/HashTable.h>

#include <memory>

#include "spidermonkey/trace/loss_log.h"

namespace jitscope::spidermonkey {

class HeapTracer {
 public:
  // Null unless a trace is wanted, and possible. Call it before the context's first script.
  static std::unique_ptr<HeapTracer> start(JSContext* engine);

  HeapTracer(const HeapTracer&) = delete;
  HeapTracer& operator=(const HeapTracer&) = delete;
  ~HeapTracer();  // Ends the trace.

  void add_realm();
  void born(JSObject* object, uint64_t size, uint64_t id);
  void before_collection();
  void after_collection();

 private:
  // Turns off what would hide births or lost references, for as long as it exists.
  class Settings {
   public:
    explicit Settings(JSContext* engine);
    Settings(const Settings&) = delete;
    Settings& operator=(const Settings&) = delete;
    ~Settings();

   private:
    JSContext* engine_;
    JS::AutoDisableGenerationalGC no_nursery_;
    uint32_t was_incremental_;
    uint32_t had_ion_ = 0;
  };

  // An object's name in the trace is its ordinal.
  struct Object {
    uint64_t ordinal;
    bool has_root;
  };

  struct Birth {
    uint64_t size;
    uint64_t id;
    std::vector<uint64_t> marked;  // For verification.
  };

  struct Death {
    uint64_t ordinal;
    uint64_t clock;
  };

  HeapTracer(JSContext* engine, const EngineFunctions& functions, const jitscope_trace_request& request);

  template <class Step>
  void run(Step step);

  static void on_sweep(JSTracer* tracer, void* self);
  Object* find(JS::GCCellPtr cell);
  void mark(std::vector<uint64_t>& marked);
  void settle();
  void report(std::vector<Death>& deaths);
  void resume();
  void stop();

  JSContext* engine_;
  EngineFunctions functions_;
  jitscope_trace_request request_;
  Settings settings_;
  LossLog losses_;
  mozilla::HashMap<JSObject*, Object> objects_;  // Those that the collector has not freed.
  std::vector<Birth> births_;                    // Those that are not reported yet.
  std::vector<Object> freed_;
  uint64_t clock_ = 0;
  uint64_t next_mark_ = 0;
  size_t longest_log_ = 0;
  bool is_running_ = true;
};

}  // namespace jitscope::spidermonkey
