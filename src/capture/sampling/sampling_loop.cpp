#include "capture/sampling/sampling_loop.h"

#include <new>

namespace jitscope::capture {

void run_sampling_loop(SamplingController& controller, Emitter& emitter) {
  try {
    const std::optional<StartSampling> order = controller.await_order();
    if (!order) return;
    SamplingSession session(*order, emitter);
    while (emitter.is_open() && session.tick() && controller.wait(session)) emitter.repair();
  } catch (const std::bad_alloc&) {
    emitter.warn("sampling stopped: out of memory");
  }
}

}  // namespace jitscope::capture
