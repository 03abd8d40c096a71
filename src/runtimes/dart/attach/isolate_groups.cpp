#include "dart/attach/isolate_groups.h"

#include <algorithm>
#include <array>
#include <vector>

#include "common/guard.h"
#include "dart/engine/current_thread.h"
#include "dart/engine/function_reader.h"
#include "dart/engine/machine_code.h"
#include "dart/engine/objects.h"

namespace jitscope::dart {
namespace {

constexpr uint32_t kNullClass = 171;
constexpr int kThreadZone = 0x18;
constexpr int kCodeState = 0xa7;  // From a tagged pointer.

// A std::function of the VM's C++ library.
struct GroupCallback {
  const std::function<void(IsolateGroup*)>* visit;
  const void* more_storage;
  void (*invoke)(const GroupCallback*, IsolateGroup*);
  const void* policy;
};

// One of the VM's scopes, whose size we do not know. Its destructor is its first virtual function.
class VmScope {
 public:
  template <class... Arguments>
  explicit VmScope(void (*construct)(VmScope*, Arguments...), Arguments... arguments) {
    construct(this, arguments...);
  }
  VmScope(const VmScope&) = delete;
  VmScope& operator=(const VmScope&) = delete;
  ~VmScope() { value_at<void (*)(VmScope*)>(storage_[0])(this); }

 private:
  alignas(16) std::array<uint64_t, 1024> storage_{};
};

// The virtual functions of dart::ObjectVisitor, in its order. The VM does not destroy it.
class CodeFinder {
 public:
  CodeFinder() = default;
  CodeFinder(const CodeFinder&) = delete;
  CodeFinder& operator=(const CodeFinder&) = delete;

  virtual ~CodeFinder() = default;
  virtual void visit(uint64_t object) {
    if (class_of(object) == object_layout().code_class &&
        class_of(value_at<uint64_t>(object + object_layout().code_instructions)) != kNullClass)
      runtimes::guard([&] { found.push_back(object); });
  }

  std::vector<uint64_t> found;
};

struct GroupFunctions {
  void (*for_each)(const GroupCallback*);
  bool (*is_system)(const IsolateGroup*);
  void (*enter)(IsolateGroup*, int kind, bool bypasses_safepoints);
  void (*leave)(bool bypasses_safepoints);
  void (*make_zone)(VmScope*, Thread*);
  void (*stop_heap)(VmScope*, Thread*, bool is_writable);
  void (*visit_old_objects)(VmScope*, CodeFinder*);
  void (*visit_vm_objects)(VmScope*, CodeFinder*);
  const void* (*make_handle)(void* zone, uint64_t object, intptr_t class_id);
};

GroupFunctions groups;

}  // namespace

bool find_isolate_groups(const VmSymbols& symbols) {
  const auto find = [&](auto& function, std::string_view name) {
    return dart::bind(function, symbols.only(name).data());
  };
  const VmSymbols::Code for_each = symbols.only("dart::IsolateGroup::ForEach");
  const auto makes_code_handle = [](VmSymbols::Code code) {
    return has_operand(code, object_layout().code_class);
  };
  return find_current_thread(symbols) && calls_through_field(for_each, offsetof(GroupCallback, invoke)) &&
         has_operand(symbols.only("dart::Code::set_is_optimized"), kCodeState) &&
         has_operand(symbols.only("dart::Object::HandleImpl"), kNullClass) &&
         std::ranges::any_of(symbols.find("dart::Code::Handle"), makes_code_handle) &&
         find(groups.for_each, "dart::IsolateGroup::ForEach") &&
         find(groups.is_system, "dart::IsolateGroup::IsSystemIsolateGroup") &&
         find(groups.enter, "dart::Thread::EnterIsolateGroupAsHelper") &&
         find(groups.leave, "dart::Thread::ExitIsolateGroupAsHelper") &&
         find(groups.make_zone, "dart::StackZone::StackZone") &&
         find(groups.stop_heap, "dart::HeapIterationScope::HeapIterationScope") &&
         find(groups.visit_old_objects, "dart::HeapIterationScope::IterateOldObjects") &&
         find(groups.visit_vm_objects, "dart::HeapIterationScope::IterateVMIsolateObjects") &&
         find(groups.make_handle, "dart::Object::HandleImpl");
}

void for_each_group(const std::function<void(IsolateGroup*)>& visit) {
  const GroupCallback callback{.visit = &visit, .invoke = [](const GroupCallback* self, IsolateGroup* group) {
                                 if (!groups.is_system(group))
                                   runtimes::guard([&] { (*self->visit)(group); });
                               }};
  groups.for_each(&callback);
}

void notify_of_existing_code(IsolateGroup* group) {
  groups.enter(group, 0, false);
  Thread* thread = current_thread();
  {
    const VmScope zone(groups.make_zone, thread);
    VmScope stopped(groups.stop_heap, thread, false);
    CodeFinder finder;
    groups.visit_vm_objects(&stopped, &finder);
    groups.visit_old_objects(&stopped, &finder);
    void* handles = member<void*>(thread, kThreadZone);
    for (const uint64_t code : finder.found)
      notify_observers(groups.make_handle(handles, code, object_layout().code_class),
                       (value_at<uint32_t>(code + kCodeState) & 1) != 0);
  }
  groups.leave(false);
}

}  // namespace jitscope::dart
