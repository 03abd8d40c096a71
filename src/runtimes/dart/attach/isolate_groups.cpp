#include "dart/attach/isolate_groups.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "common/guard.h"
#include "dart/engine/function_reader.h"
#include "dart/engine/machine_code.h"

namespace jitscope::dart {
namespace {

struct VmThread;

constexpr uint32_t kCodeClass = 18;
constexpr uint32_t kNullClass = 171;
constexpr int kThreadZone = 0x18;
// From a tagged pointer.
constexpr int kCodeInstructions = 0x2f;
constexpr int kCodeState = 0xa7;

template <class Value>
Value value_at(uint64_t address) {
  Value value{};
  std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof(Value));
  return value;
}

uint32_t class_at(uint64_t object) { return value_at<uint32_t>(object - 1) >> 12; }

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
    if (class_at(object) == kCodeClass &&
        class_at(value_at<uint64_t>(object + kCodeInstructions)) != kNullClass)
      runtimes::guard([&] { found.push_back(object); });
  }

  std::vector<uint64_t> found;
};

struct GroupFunctions {
  void (*for_each)(const GroupCallback*);
  bool (*is_system)(const IsolateGroup*);
  void (*enter)(IsolateGroup*, int kind, bool bypasses_safepoints);
  void (*leave)(bool bypasses_safepoints);
  void (*make_zone)(VmScope*, VmThread*);
  void (*stop_heap)(VmScope*, VmThread*, bool is_writable);
  void (*visit_old_objects)(VmScope*, CodeFinder*);
  void (*visit_vm_objects)(VmScope*, CodeFinder*);
  const void* (*make_handle)(void* zone, uint64_t object, intptr_t class_id);
  int32_t thread_offset;
};

GroupFunctions groups;

// The file lists a constructor twice.
const uint8_t* start_of(const VmSymbols& symbols, std::string_view name) {
  const std::vector<VmSymbols::Code> found = symbols.find(name);
  const auto is_first = [&](VmSymbols::Code code) { return code.data() == found[0].data(); };
  return !found.empty() && std::ranges::all_of(found, is_first) ? found[0].data() : nullptr;
}

}  // namespace

bool find_isolate_groups(const VmSymbols& symbols) {
  const auto find = [&](auto& function, std::string_view name) {
    return dart::bind(function, start_of(symbols, name));
  };
  const VmSymbols::Code for_each = symbols.only("dart::IsolateGroup::ForEach");
  groups.thread_offset = first_thread_variable_read_by(for_each);
  const auto makes_code_handle = [](VmSymbols::Code code) { return has_operand(code, kCodeClass); };
  return groups.thread_offset != 0 && calls_through_field(for_each, offsetof(GroupCallback, invoke)) &&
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
  auto* thread =
      value_at<VmThread*>(reinterpret_cast<uint64_t>(__builtin_thread_pointer()) + groups.thread_offset);
  {
    const VmScope zone(groups.make_zone, thread);
    VmScope stopped(groups.stop_heap, thread, false);
    CodeFinder finder;
    groups.visit_vm_objects(&stopped, &finder);
    groups.visit_old_objects(&stopped, &finder);
    void* handles = value_at<void*>(reinterpret_cast<uint64_t>(thread) + kThreadZone);
    for (const uint64_t code : finder.found)
      notify_observers(groups.make_handle(handles, code, kCodeClass),
                       (value_at<uint32_t>(code + kCodeState) & 1) != 0);
  }
  groups.leave(false);
}

}  // namespace jitscope::dart
