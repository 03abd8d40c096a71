#include "dart/trace/trace_hooks.h"

#include <algorithm>
#include <array>
#include <cerrno>

#include "common/allocations.h"
#include "common/heap_trace.h"
#include "dart/allocations/allocation_hooks.h"
#include "dart/trace/callers.h"
#include "dart/trace/native_buffers.h"
#include "dart/trace/traced_group.h"

namespace jitscope::dart {
namespace {

using runtimes::Patch;

// The last makes the VM allocate the objects of a message as it does all others.
constexpr std::array kTraceFlags = {"--no-concurrent_mark", "--no-concurrent_sweep",
                                    "--no-background_compilation", "--no-enable_fast_object_copy"};

// With these, the VM has frames that we cannot read, or makes the program's objects as it does its own.
constexpr std::array<std::string_view, 4> kConflictingFlags = {"--interpreter", "--experimental_shared_data",
                                                               "--runtime_allocate_old",
                                                               "--stress_write_barrier_elimination"};

enum class Space : int { young, old, code };

struct {
  Object (*allocate)(intptr_t type, intptr_t size, Space space, bool is_compressed, uint64_t first,
                     uint64_t last);
  uint64_t (*allocate_young)(Heap*, Thread*, intptr_t size);
  void (*scavenge)(void* scavenger, Thread*, int type, int reason);
  void (*collect_old)(void* space, Thread*, bool compacts, bool finishes);
  void (*free_group)(IsolateGroup*);
} untraced;

thread_local bool is_finishing = false;

// The compiler and the class loader leave the isolate while they work.
bool is_for_program(Space space) {
  return space == Space::young && vm().current_isolate() != nullptr && !has_native_buffer() &&
         member<int32_t>(current_thread(), collector().layout->forces_growth) == 0;
}

// An Expando that grows takes each key into a local to copy its entry, even a key that is dead. The program
// cannot get such a key back, and nothing else changes meanwhile, so we do not look.
bool is_expando_growing(TracedGroup& group, intptr_t type) {
  if (type != collector().weak_property_class) return false;
  bool is_alone = false;
  group.use([&](GroupHeap& heap) { is_alone = heap.thread_count() == 1; });
  return is_alone && has_near_caller([](std::string_view name) { return name == "Expando._rehash"; });
}

// The other threads stop first, since a collection by one of them would lose the new object. The VM resumes
// them itself if it runs out of memory, and jumps out of here.
Object allocate(intptr_t type, intptr_t size, Space space, bool is_compressed, uint64_t first,
                uint64_t last) {
  // A large list has its own remembered set, which we do not read.
  constexpr intptr_t kLarge = 64 << 10;
  const bool is_plain = space == Space::code || (space == Space::old && size < kLarge);
  TracedGroup* group = is_plain ? nullptr : TracedGroup::add_current();
  if (group == nullptr) return untraced.allocate(type, size, space, is_compressed, first, last);
  if (!is_for_program(space)) {
    const Object object = untraced.allocate(type, size, Space::old, is_compressed, first, last);
    if (size >= kLarge) group->use([&](GroupHeap& heap) { heap.add_holder(object); });
    return object;
  }

  const int saved_errno = errno;  // The program may be about to read it through dart:ffi.
  const bool finds_changes =
      is_finishing || (!is_expando_growing(*group, type) && group->is_comparison_due());
  VmLocal stop;
  if (finds_changes) collector().stop_others(&stop, current_thread(), 0);
  if (is_finishing) {
    group->use([](GroupHeap& heap) {
      heap.find_changes();
      TracedGroup::end_trace(nullptr);
    });
  } else if (finds_changes && TracedGroup::is_verified()) {
    group->use([](GroupHeap& heap) { heap.look_for_missed_holders(); });
  }
  const Object object = untraced.allocate(type, size, space, is_compressed, first, last);
  jitscope_allocation allocation{.struct_size = sizeof allocation,
                                 .probability = 1,
                                 .size = static_cast<uint64_t>(size),
                                 .address = address_of(object)};
  runtimes::start_stack_above(__builtin_frame_address(0), allocation);
  group->use([&](GroupHeap& heap) { heap.born(allocation, finds_changes); });
  if (finds_changes) collector().resume_others(&stop);
  errno = saved_errno;
  return object;
}

// Generated code allocates by itself up to the thread's limit, so we leave it no room.
uint64_t allocate_young(Heap* heap, Thread* thread, intptr_t size) {
  const uint64_t& top = member<uint64_t>(thread, collector().layout->top);
  auto& limit = member<uint64_t>(thread, collector().layout->limit);
  const bool is_traced = TracedGroup::add_current() != nullptr;
  if (is_traced && limit != top) TracedGroup::end_trace("Dart has made objects without telling of them");
  limit = member<uint64_t>(thread, collector().layout->buffer_end);
  const uint64_t address = untraced.allocate_young(heap, thread, size);
  if (is_traced) limit = top;
  return address;
}

template <class Collect>
void follow_collection(bool is_full, Collect collect) {
  TracedGroup* group = TracedGroup::find(vm().current_group());
  if (group == nullptr) return collect();
  group->wait_until_unpinned();
  group->use([](GroupHeap& heap) { heap.before_collection(); });
  collect();
  group->use([&](GroupHeap& heap) { heap.after_collection(is_full); });
}

void scavenge(void* scavenger, Thread* thread, int type, int reason) {
  follow_collection(false, [&] { untraced.scavenge(scavenger, thread, type, reason); });
}

void collect_old(void* space, Thread* thread, bool compacts, bool finishes) {
  follow_collection(true, [&] { untraced.collect_old(space, thread, compacts, finishes); });
}

void free_group(IsolateGroup* group) {
  TracedGroup::remove(group);
  untraced.free_group(group);
}

void on_remembered_block(const Patch::Arguments& arguments) {
  if (TracedGroup* group = TracedGroup::find(vm().current_group()))
    group->remembered.note_block(reinterpret_cast<void*>(arguments.registers[0]));
}

void on_truncate(const Patch::Arguments& arguments) {
  const Object list = reinterpret_cast<const ObjectHandle*>(arguments.registers[0])->object;
  if (TracedGroup* group = TracedGroup::find(vm().current_group()))
    group->use([&](GroupHeap& heap) { heap.reshape(list); });
}

void on_reload(const Patch::Arguments& /*arguments*/) {
  TracedGroup::end_trace("a hot reload changes the classes of objects");
  if (TracedGroup* group = TracedGroup::find(vm().current_group())) group->use([](GroupHeap& /*heap*/) {});
}

bool patch_vm(const VmSymbols& symbols) {
  return keep_lowered_limits(symbols) && GroupRoots::prepare(symbols) && watch_native_buffers(symbols) &&
         wrap(symbols, "dart::Scavenger::Scavenge", scavenge, untraced.scavenge) &&
         wrap(symbols, "dart::PageSpace::CollectGarbageHelper", collect_old, untraced.collect_old) &&
         wrap(symbols, "dart::IsolateGroup::Shutdown", free_group, untraced.free_group) &&
         listen(symbols, "dart::StoreBuffer::PushBlock", on_remembered_block) &&
         listen(symbols, "dart::Array::Truncate", on_truncate) &&
         listen(symbols, "dart::IsolateGroupReloadContext::Reload", on_reload) &&
         listen(symbols, "dart::bin::Builtin_Process_Exit",
                [](const Patch::Arguments&) { finish_heap_trace(); }) &&
         wrap(symbols, "dart::Heap::AllocateNew", allocate_young, untraced.allocate_young) &&
         wrap(symbols, "dart::Object::Allocate", allocate, untraced.allocate);
}

std::string why_not_traced(std::string_view version, const std::vector<const char*>& flags) {
  if (vm().is_precompiled()) return "this Dart program is compiled ahead of time";
  for (std::string flag : flags) {
    std::replace(flag.begin() + std::min<size_t>(2, flag.size()), flag.end(), '-', '_');
    if (std::ranges::count(kConflictingFlags, flag.substr(0, flag.find("=true"))) != 0)
      return "Dart's heap cannot be traced with " + flag;
  }
  const VmSymbols symbols;
  const std::string refusal = find_collector(symbols, version);
  return !refusal.empty() || patch_vm(symbols) ? refusal : "Dart's allocator cannot be patched";
}

}  // namespace

bool prepare_heap_trace(std::string_view version, std::vector<const char*>& flags) {
  if (jitscope_wants_heap_trace(nullptr) != JITSCOPE_OK) return false;
  if (const std::string refusal = why_not_traced(version, flags); !refusal.empty()) {
    runtimes::refuse_heap_trace(refusal);
    return false;
  }
  flags.insert(flags.end(), kTraceFlags.begin(), kTraceFlags.end());
  return true;
}

void begin_heap_trace() {
  jitscope_trace_request request{.struct_size = sizeof request};
  if (jitscope_wants_heap_trace(&request) != JITSCOPE_OK || !runtimes::begin_heap_trace(request)) return;
  jitscope_warn(
      "for exact lifetimes, Dart's background compiler thread and its concurrent marking and sweeping were "
      "turned off. The optimising compiler stayed on, so the objects that it removes are not in the trace");
  runtimes::WriteGuard::install();
  TracedGroup::begin_trace(request);
}

// The last search for changes needs an allocation. The VM makes this string even for an isolate that is being
// killed.
void finish_heap_trace() {
  if (!TracedGroup::is_tracing()) return;
  is_finishing = true;
  vm().enter_scope();
  vm().debug_name();
  vm().exit_scope();
  is_finishing = false;
}

}  // namespace jitscope::dart
