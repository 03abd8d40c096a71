#pragma once

// The allocation sampling rate, and the samplers that apply it. The recording and the host's watcher can each
// ask for a rate. If both do, the recording's rate applies.

#include <jitscope/jitscope.h>

#include <optional>

#include "capture/transport/protocol.h"

namespace jitscope::capture {

using Rate = std::optional<jitscope_sampling>;

// The file stores a probability as a float, which cannot hold much smaller values.
constexpr double kLeastProbability = 1e-30;

bool is_valid(const jitscope_sampling& sampling);
Rate current_rate();

void set_watched_rate(const Rate& rate);
jitscope_status set_recorded_rate(const Rate& rate);

// These set the rates for `jitscope record` and for a heap trace. The host cannot override them.
void impose_allocation_rate(const AllocationOptions& options);
void record_every_object();
void pause_allocations(bool paused);
void forget_recorded_rate();

// The first says whether the recording takes new objects now. The second says whether it has ever taken any.
bool records_allocations();
bool records_objects();

jitscope_sampler* create_sampler();
void destroy_sampler(jitscope_sampler* sampler);
double decide(jitscope_sampler& sampler, uint64_t size);

// Call these before and after a fork.
void lock_allocation_rate();
void unlock_allocation_rate(bool is_child);

}  // namespace jitscope::capture
