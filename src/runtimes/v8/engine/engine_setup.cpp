#include "v8/engine/engine_setup.h"

#include <mutex>

#include "common/allocations.h"
#include "v8/code/maglev_positions.h"
#include "v8/engine/engine.h"
#include "v8/engine/quiet_flags.h"

namespace jitscope::v8 {
namespace {

void prepare() {
  const bool has_maglev = engine().major >= 13;
  const bool has_maglev_positions = engine().major >= 14 || listen_to_maglev();
  const bool samples_allocations = runtimes::wanted_sampling() && engine().has_sampler;
  std::vector<Flag> flags;
  // Maglev gives the whole body of a loop that it has peeled the position of the loop's end.
  if (has_maglev && (samples_allocations || can_turn_off_quietly())) flags.push_back({"maglev-loop-peeling"});
  if (samples_allocations) {
    // Optimised code would take the memory for several objects at once, and the first would get all their
    // samples.
    flags.insert(flags.end(), {{"turbo-allocation-folding"}, {"enable-allocation-folding"}});
    if (has_maglev) flags.push_back({"maglev-allocation-folding", true});
    // Without positions, the objects of an inlined function would go to its caller.
    if (has_maglev && !has_maglev_positions) flags.push_back({"maglev-inlining"});
    // The contents of an ArrayBuffer would be freed some time after the collection that found it dead.
    flags.push_back({"concurrent-array-buffer-sweeping"});
  }
  if (!flags.empty()) turn_off_quietly(flags);
}

}  // namespace

void prepare_engine() {
  static std::once_flag once;
  std::call_once(once, prepare);
}

}  // namespace jitscope::v8
