// JVMTI says only that a pause begins and ends. Its kind and its cause come from the counters that the JVM
// keeps for jstat.

#include "jvm/events/collections.h"

#include <jitscope/jitscope.h>

#include <array>
#include <utility>

#include "common/allocations.h"
#include "jvm/engine/reader.h"
#include "jvm/objects/allocations.h"
#include "jvm/vm.h"

namespace jitscope::jvm {
namespace {

// Returns the address of a counter's value, or 0. The format is that of the files in /tmp/hsperfdata_USER.
uint64_t find_counter(std::string_view name) {
  struct Prologue {
    std::array<uint32_t, 6> other;
    uint32_t first_entry;
    uint32_t entry_count;
  };
  struct Entry {
    uint32_t size;
    uint32_t name;
    std::array<uint32_t, 2> other;
    uint32_t value;
  };
  const auto memory = vm->structs.find("PerfMemory::_prologue");
  const uint64_t start = memory ? load(*memory) : 0;
  if (start == 0) return 0;
  const auto prologue = load<Prologue>(start);
  uint64_t address = start + prologue.first_entry;
  for (uint32_t i = 0; i < prologue.entry_count && load<Entry>(address).size != 0; ++i) {
    const auto entry = load<Entry>(address);
    if (name == reinterpret_cast<const char*>(address + entry.name)) return address + entry.value;
    address += entry.size;
  }
  return 0;
}

class PauseCounter {
 public:
  PauseCounter() = default;
  explicit PauseCounter(int collector)
      : address_(find_counter("sun.gc.collector." + std::to_string(collector) + ".invocations")) {
    has_grown();
  }

  bool has_grown() {
    if (address_ == 0) return false;
    const uint64_t count = load(address_);
    return std::exchange(seen_, count) != count;
  }

 private:
  uint64_t address_ = 0;
  uint64_t seen_ = 0;
};

// Only the JVM's thread for pauses uses it, once it is set.
struct Pauses {
  PauseCounter young;
  PauseCounter full;
  PauseCounter marking;
  const char* cause = nullptr;
  const char* last_cause = nullptr;
  bool is_concurrent = false;
  bool has_remarked = false;
};

constinit Pauses pauses;
constinit Tool pause_tool;

const char* cause_of_pause() {
  if (pauses.cause == nullptr) return nullptr;
  return std::string_view(pauses.cause) != "No GC" ? pauses.cause : pauses.last_cause;
}

void JNICALL on_pause_start(jvmtiEnv* /*tool*/) { jitscope_gc_begin("pause", nullptr); }

void JNICALL on_pause_end(jvmtiEnv* /*tool*/) {
  const bool is_young = pauses.young.has_grown();
  const bool is_full = pauses.full.has_grown();
  const bool is_marking = pauses.marking.has_grown();
  Marking marking = Marking::none;
  if (pauses.is_concurrent) {
    jitscope_gc_end(cause_of_pause());
  } else if (is_marking) {
    // G1 ends a concurrent marking with two pauses.
    pauses.has_remarked = !pauses.has_remarked;
    if (pauses.has_remarked) marking = Marking::concurrent;
    jitscope_gc_end_as("marking", "concurrent cycle");
  } else {
    if (is_full) {
      marking = Marking::full;
      pauses.has_remarked = false;
    }
    jitscope_gc_end_as(is_full ? "major" : is_young ? "minor" : nullptr, cause_of_pause());
  }
  sweep_samples(marking);
}

}  // namespace

void report_collections() {
  pauses = {.young = PauseCounter(0),
            .full = PauseCounter(1),
            .marking = PauseCounter(2),
            .cause = reinterpret_cast<const char*>(find_counter("sun.gc.cause")),
            .last_cause = reinterpret_cast<const char*>(find_counter("sun.gc.lastCause")),
            .is_concurrent = vm->has_concurrent_collector()};
  if (runtimes::wanted_sampling() && (pauses.is_concurrent || pauses.cause == nullptr)) {
    jitscope_warn(
        pauses.is_concurrent
            ? "leaks cannot be found: ZGC and Shenandoah do not say when they have marked the whole heap"
            : "leaks cannot be found: with -XX:-UsePerfData the JVM does not say which collections are full");
  }
  if (!pause_tool.open({.can_generate_garbage_collection_events = 1},
                       {.GarbageCollectionStart = on_pause_start, .GarbageCollectionFinish = on_pause_end},
                       {JVMTI_EVENT_GARBAGE_COLLECTION_START, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH}))
    jitscope_warn_unrecorded("this JVM does not report its collections", JITSCOPE_UNRECORDED_COLLECTIONS);
}

void stop_collections() { pause_tool.close(); }

}  // namespace jitscope::jvm
