#pragma once

// Samples allocations, and follows the chosen objects with weak handles.

#include "dotnet/clr/event_pipe.h"

namespace jitscope::dotnet {

// Returns the keywords of the events that it needs.
uint64_t sample_allocations(bool is_starting);
void stop_allocations();

void on_allocation_event(Event event);

// What a collection has looked at. The nursery is generation 0.
struct Collected {
  bool young;
  bool survivors;
  bool is_full;
};

void sweep_samples(Collected collected);

}  // namespace jitscope::dotnet
