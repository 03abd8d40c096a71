#pragma once

// Which objects are chosen. The recording and the host's watcher each may ask for a rate, and the recording's
// wins.

#include <jitscope/jitscope.h>

#include <optional>

#include "capture/transport/protocol.h"

namespace jitscope::capture {

using Rate = std::optional<jitscope_sampling>;

// A smaller chance would not survive as a float in the file.
constexpr double kLeastProbability = 1e-30;

bool is_valid(const jitscope_sampling& sampling);
Rate current_rate();

void set_watched_rate(const Rate& rate);
jitscope_status set_recorded_rate(const Rate& rate);

// The rates of `jitscope record` and of a heap trace, which the host cannot change.
void impose_allocation_rate(const AllocationOptions& options);
void record_every_object();
void pause_allocations(bool paused);
void forget_recorded_rate();

// Whether the recording takes new objects now, and whether it ever has.
bool records_allocations();
bool records_objects();

jitscope_sampler* create_sampler();
void destroy_sampler(jitscope_sampler* sampler);
double decide(jitscope_sampler& sampler, uint64_t size);

// Around a fork.
void lock_allocation_rate();
void unlock_allocation_rate(bool is_child);

}  // namespace jitscope::capture
