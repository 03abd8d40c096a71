#include "dart/allocations/allocation_hooks.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <random>

#include "common/patch.h"
#include "dart/allocations/heap_layout.h"
#include "dart/engine/isolates.h"
#include "dart/engine/objects.h"

namespace jitscope::dart {
namespace {

using runtimes::Patch;

struct Thread;
struct WeakTable;
struct Scavenger {
  Heap* heap;
};

struct Unhooked {
  void (*new_buffer)(Scavenger*, Thread*, uint64_t size, bool may_stop);
  uint64_t (*allocate_old)(Heap*, Thread*, uint64_t size, bool is_code);
  void (*list_values)(WeakTable*, void (*)(void* context, uint64_t value), void* context);
};

std::optional<HeapLayout> heap_layout;
Unhooked unhooked;
std::atomic<double> mean_distance = 0;  // 0 while nothing is chosen.
thread_local Choice latest_choice;

// How many bytes go by before the next sampled one. The process has no memory, so it can be drawn at any
// time.
uint64_t draw_distance() {
  constexpr uint64_t kNever = uint64_t{1} << 46;
  // The loader has room for only a few bytes of our thread-local data.
  using Random = std::linear_congruential_engine<uint64_t, 6364136223846793005, 1442695040888963407, 0>;
  thread_local Random random(std::chrono::steady_clock::now().time_since_epoch().count());
  const double mean = mean_distance;
  if (mean == 0 || sdk_part_of_thread() != nullptr) return kNever;
  return static_cast<uint64_t>(std::exponential_distribution<double>(1 / mean)(random));
}

void choose(Thread* thread, uint64_t size, Choice where) {
  member<uint64_t>(thread, heap_layout->chosen_size) = size;
  latest_choice = where;
}

// The VM calls this when `size` bytes do not fit below the limit, and takes them if they do afterwards. A
// caller that may not stop is copying a message, and would not pass the object to the callback.
void new_buffer(Scavenger* scavenger, Thread* thread, uint64_t size, bool may_stop) {
  const uint64_t& top = member<uint64_t>(thread, heap_layout->top);
  const uint64_t& end = member<uint64_t>(thread, heap_layout->buffer_end);
  auto& limit = member<uint64_t>(thread, heap_layout->limit);
  // No byte below the limit is sampled. The one at the limit is, unless that is the end.
  const bool is_chosen = limit < end || draw_distance() < size - std::min(size, end - top);
  limit = end;
  if (end - top < size) unhooked.new_buffer(scavenger, thread, size, may_stop);
  if (end - top < size) return;  // The VM collects, and comes again.
  limit = std::min(end, top + size + draw_distance());
  if (is_chosen && may_stop) choose(thread, size, {scavenger->heap, true});
}

uint64_t allocate_old(Heap* heap, Thread* thread, uint64_t size, bool is_code) {
  const uint64_t address = unhooked.allocate_old(heap, thread, size, is_code);
  if (address != 0 && draw_distance() < size) choose(thread, size, {heap, false});
  return address;
}

void do_nothing() {}

}  // namespace

bool keep_lowered_limits(const VmSymbols& symbols) {
  const auto remove = [&](const char* name) {
    void (*function)() = nullptr;
    return bind(function, symbols.only(name).data()) && Patch().apply(function, do_nothing);
  };
  return remove("dart::HeapProfileSampler::Initialize") && remove("dart::HeapProfileSampler::ResetState");
}

std::string hook_allocations(const VmSymbols& symbols, uint64_t interval) {
  heap_layout = find_heap_layout(symbols);
  Unhooked targets{};
  const auto find = [&](auto& function, const char* name) {
    return bind(function, symbols.only(name).data());
  };
  if (!heap_layout || !find(targets.new_buffer, "dart::Scavenger::TryAllocateNewTLAB") ||
      !find(targets.allocate_old, "dart::Heap::AllocateOld") ||
      !find(unhooked.list_values, "dart::WeakTable::ReportSurvivingAllocations")) {
    return symbols.failure();
  }
  if (!keep_lowered_limits(symbols) || !Patch::wrap(targets.new_buffer, new_buffer, unhooked.new_buffer) ||
      !Patch::wrap(targets.allocate_old, allocate_old, unhooked.allocate_old)) {
    return "Dart's allocator cannot be patched";
  }
  mean_distance = static_cast<double>(interval);
  return {};
}

void stop_choosing() { mean_distance = 0; }

Choice last_choice() { return latest_choice; }

std::vector<uint64_t> young_samples(Heap* heap) {
  std::vector<uint64_t> values;
  const uint64_t table =
      member<uint64_t>(heap, heap_layout->young_tables + heap_layout->samples_table * sizeof(void*));
  unhooked.list_values(
      reinterpret_cast<WeakTable*>(table),
      [](void* list, uint64_t value) { static_cast<std::vector<uint64_t>*>(list)->push_back(value); },
      &values);
  return values;
}

}  // namespace jitscope::dart
