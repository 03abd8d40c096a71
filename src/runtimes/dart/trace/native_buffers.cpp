#include "dart/trace/native_buffers.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "common/imports.h"
#include "dart/trace/callers.h"
#include "dart/trace/traced_group.h"

namespace jitscope::dart {
namespace {

using runtimes::page_start;
using runtimes::Patch;

struct {
  Handle (*acquire)(Handle list, int* type, void** data, intptr_t* length);
  Handle (*release)(Handle list);
  void* (*resolve)(const void* asset, const void* symbol, uint64_t argument_count, char** error);
} unwatched;

struct Acquired {
  TracedGroup* group;
  uint32_t count = 0;
  std::vector<uint64_t> pages;
  bool is_parked = false;
};
thread_local Acquired* acquired = nullptr;

// The pages between these hold nothing else, so they are never protected.
std::array<uint64_t, 2> outer_pages(const runtimes::ShadowHeap& heap, uint64_t address) {
  const runtimes::ShadowHeap::Object& object = heap[heap.owner(address)];
  if (object.address == 0) return {page_start(address), page_start(address) + page_size()};
  return {page_start(address), page_start(object.address + object.size - 1)};
}

// ---- Buffers of the VM's API, as in dart:io ----

Handle acquire(Handle list, int* type, void** data, intptr_t* length) {
  TracedGroup* group = TracedGroup::find(vm().current_group());
  if (group == nullptr || data == nullptr) return unwatched.acquire(list, type, data, length);
  void* const unset = &group;
  void* start = unset;
  Handle result = unwatched.acquire(list, type, &start, length);
  if (start == unset) return result;
  *data = start;
  group->use([&](GroupHeap& heap) {
    if (acquired == nullptr) acquired = new Acquired{group};
    for (const uint64_t page : outer_pages(heap.shadow(), reinterpret_cast<uint64_t>(start)))
      heap.shadow().expose(acquired->pages.emplace_back(page));
  });
  if (acquired != nullptr) ++acquired->count;
  return result;
}

Handle release(Handle list) {
  if (acquired == nullptr) return unwatched.release(list);
  TracedGroup& group = *acquired->group;
  if (std::exchange(acquired->is_parked, false)) {
    group.unpin();
    collector().exit_safepoint(current_thread());
  }
  if (--acquired->count == 0) {
    group.use([](GroupHeap& heap) {
      for (const uint64_t page : acquired->pages) heap.shadow().unexpose(page);
    });
    delete std::exchange(acquired, nullptr);
  }
  return unwatched.release(list);
}

// A thread with a buffer comes to no safepoint. If it then blocks, it delays only the next collection, but it
// would delay every allocation of a traced group. So it enters a safepoint, and collections wait for its pin.
template <auto call, class... Arguments>
ssize_t call_parked(Arguments... arguments) {
  if (acquired != nullptr && acquired->count == 1 && !std::exchange(acquired->is_parked, true)) {
    acquired->group->pin();
    collector().enter_safepoint(current_thread());
  }
  return call(arguments...);
}

// ---- `.address` in a leaf call of dart:ffi ----

// The call comes to no safepoint, so nothing protects the pages again before it returns.
void on_leaf_call(const Patch::Arguments& arguments) {
  constexpr size_t kStackWords = 32;
  const int saved_errno = errno;
  if (TracedGroup* group = TracedGroup::find(vm().current_group())) {
    group->use([&](GroupHeap& heap) {
      const auto open = [&](uint64_t word) {
        for (const uint64_t page : outer_pages(heap.shadow(), word)) heap.shadow().guard().open(page);
      };
      std::ranges::for_each(arguments.registers, open);
      std::for_each_n(arguments.stack.data(), kStackWords, open);
    });
  }
  errno = saved_errno;
}

// For such a call, the front end makes a copy of the @Native function. The name of the copy ends in # and a
// letter for each argument.
bool takes_addresses(std::string_view name) {
  const size_t mark = name.find_last_not_of("PTCE");
  return mark != name.npos && name[mark] == '#' && mark + 1 < name.size();
}

void* resolve(const void* asset, const void* symbol, uint64_t argument_count, char** error) {
  void* function = unwatched.resolve(asset, symbol, argument_count, error);
  TracedGroup* group = TracedGroup::find(vm().current_group());
  if (function == nullptr || group == nullptr || !has_near_caller(takes_addresses)) return function;
  group->use([&](GroupHeap& /*heap*/) {
    void* stub = Patch::listening_stub(function, on_leaf_call);
    if (stub == nullptr) throw std::bad_alloc();
    function = stub;
  });
  return function;
}

}  // namespace

bool watch_native_buffers(const VmSymbols& symbols) {
  const auto* binary = reinterpret_cast<const void*>(vm().initialize);
  runtimes::replace_import(binary, "read", call_parked<read, int, void*, size_t>);
  runtimes::replace_import(binary, "write", call_parked<write, int, const void*, size_t>);
  return wrap(symbols, "Dart_TypedDataAcquireData", acquire, unwatched.acquire) &&
         wrap(symbols, "Dart_TypedDataReleaseData", release, unwatched.release) &&
         wrap(symbols, "dart::FfiResolveInternal", resolve, unwatched.resolve);
}

bool has_native_buffer() { return acquired != nullptr; }

}  // namespace jitscope::dart
