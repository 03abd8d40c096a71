#pragma once

// The internal functions and interfaces of V8 that the heap tracer uses. The virtual functions are in V8's
// order, which is the same in every version that has a Layout.

#include "v8/engine/heap_walk.h"

namespace jitscope::v8 {

// HeapObjectAllocationTracker. While a heap has one, generated code asks the runtime for all its memory.
class AllocationTracker {
 public:
  virtual void on_allocation(uint64_t address, int size) = 0;
  virtual void on_move(uint64_t from, uint64_t to, int size) = 0;
  virtual void on_resize(uint64_t address, int size) = 0;
  virtual ~AllocationTracker() = default;
};

// Gets the places of roots.
class RootVisitor {
 public:
  virtual ~RootVisitor() = default;
  virtual void visit(int kind, const char* description, const Tagged* start, const Tagged* end) = 0;
  virtual void visit_one(int kind, const char* description, const Tagged* root) {
    visit(kind, description, root, root + 1);
  }
  virtual void visit_string_table() {}
  // The code that a frame runs. Its Code leads to the instructions.
  virtual void visit_running_code(const Tagged* /*code*/) {}
  virtual void synchronize() {}
  virtual int collector() const { return kMarkCompactor; }

 private:
  static constexpr int kMarkCompactor = 1;
};

// The bits of V8's enum SkipRoot.
struct SkippedRoots {
  int global_handles;  // With the traced ones.
  int stack;           // With the conservative scan.
  int local_handles;
  int weak;
};

struct Internals {
  // Null if this build lacks any of them.
  static const Internals* find();

  HeapWalks walks;
  SkippedRoots skip{};
  void (*add_tracker)(void* heap, AllocationTracker*) = nullptr;
  void (*remove_tracker)(void* heap, AllocationTracker*) = nullptr;
  void* collect = nullptr;  // The part of a collection between its callbacks.
  void* select_coverage = nullptr;
  void (*shrink)(void* heap, Tagged object, int old_size, int new_size, int keeps_slots,
                 int keeps_size) = nullptr;

  int (*size_of)(const Tagged* object, Tagged map) = nullptr;
  void (*visit_object)(Isolate*, Tagged object, void* visitor) = nullptr;  // Since Node 24.
  void (*iterate_object)(const Tagged* object, void* visitor) = nullptr;   // Before.

  void (*visit_roots)(void* heap, RootVisitor*, int skipped, int mode) = nullptr;
  void (*next_frame)(void* iterator) = nullptr;

  // The parts of visit_roots. Each takes the object of V8's that has those roots.
  using Visit = void (*)(void* owner, RootVisitor*);
  Visit visit_stack = nullptr;
  Visit visit_local_handles = nullptr;
  Visit visit_strong_handles = nullptr;
  Visit visit_all_handles = nullptr;
  Visit visit_traced_handles = nullptr;
  Visit visit_builtins = nullptr;
  Visit visit_startup_cache = nullptr;
  Visit visit_shared_cache = nullptr;
};

}  // namespace jitscope::v8
