#pragma once

// The private parts of the VM's collector that the heap tracer calls. Most offsets come from the functions
// through which the VM's own compiler asks for them.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "dart/allocations/heap_layout.h"
#include "dart/engine/current_thread.h"
#include "dart/engine/objects.h"
#include "dart/engine/vm.h"
#include "dart/engine/vm_symbols.h"

namespace jitscope::dart {

struct Heap;
struct WeakTable;

// The VM's ObjectPointerVisitor: its fields, and its virtual functions in their order.
class PointerVisitor {
 public:
  explicit PointerVisitor(IsolateGroup* group);
  virtual ~PointerVisitor() = default;

  virtual void visit_view(Object /*view*/, const Object* first, const Object* last) {
    visit_range(first, last);
  }
  virtual void visit_range(const Object* first, const Object* last);
  virtual bool visits_weak_handles() { return false; }
  virtual bool finds_statics_through_fields() { return false; }
  virtual bool visits_service_ids() { return true; }
  virtual bool visits_suspended_frame(Object /*state*/) { return true; }

 protected:
  // The slots may be a copy that ends with the call. If it runs out of memory, the trace ends.
  virtual void visit(std::span<const Object> slots) = 0;

  std::string_view kind_of_root() const { return kind_of_root_; }

 private:
  [[maybe_unused]] IsolateGroup* group_ = nullptr;
  const char* kind_of_root_ = nullptr;
  [[maybe_unused]] void* class_table_ = nullptr;
};

template <class Visit>
class SlotVisitor final : public PointerVisitor {
 public:
  SlotVisitor(IsolateGroup* group, Visit visit) : PointerVisitor(group), visit_(visit) {}

 private:
  void visit(std::span<const Object> slots) override { visit_(slots); }

  Visit visit_;
};

// The VM's ObjectVisitor.
class ObjectVisitor {
 public:
  virtual ~ObjectVisitor() = default;
  virtual void visit(Object object) = 0;
};

// The start of the VM's StackFrame.
struct StackFrame {
  struct Methods {
    std::array<void*, 2> destructors;
    void (*visit_slots)(StackFrame*, PointerVisitor*);
  };

  Object code() const { return fp[-1]; }

  const Methods* methods;
  const Object* fp;
  const Object* sp;  // Null in a frame that leaves Dart code.
};

// Room for one of the VM's objects that live on the stack.
using VmLocal = std::array<uint64_t, 32>;

struct Collector {
  std::optional<HeapLayout> layout;
  // Of a Thread.
  uint32_t exit_frame, barrier_mask, remembered_block, shared_statics;
  // Of a block of the remembered set.
  uint32_t block_size, block_objects;
  uint32_t classes;  // Of an IsolateGroup.

  uint32_t weak_property_class, weak_reference_class, finalizer_entry_class, suspend_state_class;
  // From the start of an object of those classes.
  uint32_t weak_key, weak_value, weak_target;
  std::array<uint32_t, 3> weak_in_finalizer_entry;

  void (*make_visitor)(VmLocal*, IsolateGroup*);
  uint64_t (*visit_object)(uint64_t address, PointerVisitor*);  // Returns its size.
  void (*visit_roots)(IsolateGroup*, PointerVisitor*, int skips_checks);
  void (*visit_remembered)(void* set, PointerVisitor*);
  void (*visit_heap)(Heap*, ObjectVisitor*);
  void (*make_frame_iterator)(VmLocal*, int skips_checks, Thread*, int allows_other_thread);
  StackFrame* (*next_frame)(VmLocal*);
  const char* (*class_name)(const ObjectHandle* type);

  Heap* (*heap_of)(Thread*);
  void (*set_weak_entry)(Heap*, Object key, int table, uint64_t value);
  // These two go through a table in the same order. The second changes the order afterwards.
  void (*list_values)(WeakTable*, void (*)(void* context, uint64_t value), void* context);
  void (*visit_keys)(WeakTable*, PointerVisitor*);

  void (*stop_others)(VmLocal*, Thread*, int level);
  void (*resume_others)(VmLocal*);
  void (*enter_safepoint)(Thread*);
  void (*exit_safepoint)(Thread*);
};

// Call it before any of the VM's functions is patched. Returns why this build cannot be traced, or "".
std::string find_collector(const VmSymbols& symbols, std::string_view version);

const Collector& collector();

}  // namespace jitscope::dart
