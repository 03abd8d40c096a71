#include "v8/engine/engine_setup.h"

#include <atomic>
#include <mutex>

#include "common/allocations.h"
#include "v8/code/maglev_positions.h"
#include "v8/engine/engine.h"
#include "v8/engine/quiet_flags.h"
#include "v8/trace/heap_trace.h"

namespace jitscope::v8 {
namespace {

std::atomic<bool> is_prepared = false;
std::atomic<bool> is_paused = false;

bool has_maglev() { return engine().major >= 13; }
bool has_maglev_table() { return engine().major >= 14; }

// Maglev gives the whole body of a loop that it has peeled the position of the loop's end.
Flag loop_peeling() { return {"maglev-loop-peeling"}; }

std::vector<Flag> flags_against_allocation_samples(bool has_maglev_positions) {
  // Optimised code would take the memory for several objects at once, and the first would get all their
  // samples.
  std::vector<Flag> flags = {{"turbo-allocation-folding"}, {"enable-allocation-folding"}};
  if (has_maglev()) flags.insert(flags.end(), {loop_peeling(), {"maglev-allocation-folding", true}});
  // Without positions, the objects of an inlined function would go to its caller.
  if (has_maglev() && !has_maglev_positions) flags.push_back({"maglev-inlining"});
  // The contents of an ArrayBuffer would be freed some time after the collection that found it dead.
  flags.push_back({"concurrent-array-buffer-sweeping"});
  return flags;
}

void prepare() {
  is_prepared = true;
  const bool has_maglev_positions = has_maglev_table() || listen_to_maglev();
  if (const std::vector<Flag> flags = prepare_heap_trace(); !flags.empty()) {
    keep_flags_off(turn_off_quietly(flags));
  } else if (runtimes::wanted_sampling() && engine().has_sampler) {
    turn_off_quietly(flags_against_allocation_samples(has_maglev_positions));
  } else if (has_maglev() && can_turn_off_quietly()) {
    turn_off_quietly({loop_peeling()});
  }
}

const std::vector<FlagValue>& paused_flags() {
  static const auto& flags =
      *new std::vector(turn_off_quietly(flags_against_allocation_samples(has_maglev_table())));
  return flags;
}

}  // namespace

void prepare_engine() {
  static std::once_flag once;
  std::call_once(once, prepare);
}

void pause_folding() {
  for (const FlagValue& flag : paused_flags()) *flag.byte = 0;
  is_paused = true;
}

void resume_folding() {
  if (!is_paused) return;
  for (const FlagValue& flag : paused_flags()) *flag.byte = flag.original;
  is_paused = false;
}

bool is_folding_paused() { return is_paused; }

void warn_of_unprepared_maglev() {
  if (is_prepared) return;
  if (!has_maglev_table()) {
    jitscope_warn(
        is_paused
            ? "after an attach to this Node, Maglev code has only approximate lines"
            : "after an attach to this Node, Maglev code has only approximate lines and inlined functions");
  } else if (!is_paused) {
    jitscope_warn("after an attach to this Node, some loops in Maglev code count as their last line");
  }
}

}  // namespace jitscope::v8
