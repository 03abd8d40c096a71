#include "capture/allocations/rate.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <vector>

#include "base/clock.h"
#include "base/immortal.h"
#include "capture/allocations/native_sampler.h"
#include "capture/allocations/split_mix.h"
#include "capture/session/active_emitter.h"

namespace jitscope::capture {
namespace {

constexpr uint64_t kObject = JITSCOPE_COUNTDOWN_OBJECT;
constexpr uint64_t kMaxBytes = kObject / 2 - 1;

// No countdown that a sampler sets itself has so many bytes.
constexpr uint64_t kReset = kMaxBytes;

// A reset is lost if it meets the sampler's own store, so it looks for a new rate this often anyway.
constexpr uint64_t kMaxObjects = 4096;

double chance_of(const jitscope_sampling& rate) {
  if (rate.mode == JITSCOPE_SAMPLE_ALL) return 1;
  return rate.mode == JITSCOPE_SAMPLE_BY_OBJECT && rate.probability >= kLeastProbability ? rate.probability
                                                                                         : 0;
}

// Both processes have no memory, so the distance to the next sample can be drawn afresh at any time.
struct Sampler : jitscope_sampler {
  uint64_t generation = 0;
  uint64_t number = 0;
  SplitMix random;
  Rate rate;
  bool ends_in_sample = false;  // By object: the countdown was not cut short.

  void arm(uint64_t objects, uint64_t bytes) {
    __atomic_store_n(&countdown, objects * kObject + bytes, __ATOMIC_RELAXED);
  }

  double by_bytes(uint64_t size, uint64_t bytes_left, bool is_fresh) {
    const auto interval = static_cast<double>(rate->interval);
    const auto draw = [&] { return static_cast<uint64_t>(-std::log1p(-random.uniform()) * interval); };
    if (is_fresh) bytes_left = draw();
    const bool is_chosen = bytes_left < size;
    arm(kMaxObjects, is_chosen ? draw() : bytes_left - size);
    return is_chosen ? -std::expm1(-static_cast<double>(size) / interval) : 0;
  }

  double by_object(bool is_due) {
    const double chance = rate ? chance_of(*rate) : 0;
    const bool is_chosen = is_due || random.uniform() < chance;
    const double skipped = chance == 1   ? 0
                           : chance == 0 ? kMaxObjects
                                         : std::log1p(-random.uniform()) / std::log1p(-chance);
    ends_in_sample = skipped < kMaxObjects;
    arm(ends_in_sample ? static_cast<uint64_t>(skipped) : kMaxObjects, kMaxBytes - 1);
    return is_chosen ? chance : 0;
  }
};

struct RateState {
  std::mutex mutex;
  Rate recorded;
  Rate watched;
  bool is_imposed = false;
  bool is_paused = false;
  std::vector<Sampler*> samplers;
  uint64_t sampler_count = 0;

  std::atomic<uint64_t> generation = 1;
  std::atomic<bool> records_allocations = false;
  std::atomic<bool> records_objects = false;

  const Rate& winner() const { return recorded ? recorded : watched; }

  void publish() {
    records_allocations = recorded && !is_paused;
    ++generation;
    // A sampler that sees the reset must see the new generation, or it would count down at the old rate.
    for (Sampler* sampler : samplers) __atomic_store_n(&sampler->countdown, kReset, __ATOMIC_RELEASE);
  }

  void forget_recording() {
    recorded.reset();
    is_imposed = false;
    is_paused = false;
    records_objects = false;
    publish();
  }

  void announce(Emitter& emitter) {
    if (recorded) records_objects = true;
    if (!records_objects) return;
    const jitscope_sampling rate = recorded.value_or(jitscope_sampling());
    emitter.emit_waiting(format::AllocationSampling{now(), recorded && !is_paused,
                                                    rate.mode == JITSCOPE_SAMPLE_BY_BYTES ? rate.interval : 0,
                                                    format::pack_probability(chance_of(rate))});
  }
};

constinit Immortal<RateState> rate_state;

// `change` returns false to refuse.
template <class Change>
jitscope_status change_recording(Change change) {
  const std::lock_guard lock(rate_state->mutex);
  const ActiveEmitter emitter;
  if (!emitter) return JITSCOPE_NOT_RECORDING;
  if (!change()) return JITSCOPE_BUSY;
  rate_state->announce(*emitter);
  rate_state->publish();
  return JITSCOPE_OK;
}

}  // namespace

bool is_valid(const jitscope_sampling& sampling) {
  if (sampling.mode == JITSCOPE_SAMPLE_ALL) return true;
  if (sampling.mode == JITSCOPE_SAMPLE_BY_OBJECT)
    return sampling.probability >= 0 && sampling.probability <= 1;
  return sampling.mode == JITSCOPE_SAMPLE_BY_BYTES && sampling.interval > 0 &&
         sampling.interval <= JITSCOPE_MAX_INTERVAL;
}

Rate current_rate() {
  const std::lock_guard lock(rate_state->mutex);
  return rate_state->winner();
}

void set_watched_rate(const Rate& rate) {
  const std::lock_guard lock(rate_state->mutex);
  rate_state->watched = rate;
  rate_state->publish();
}

jitscope_status set_recorded_rate(const Rate& rate) {
  return change_recording([&] {
    if (!rate_state->is_imposed) rate_state->recorded = rate;
    return !rate_state->is_imposed;
  });
}

void impose_allocation_rate(const AllocationOptions& options) {
  const jitscope_sampling rate{.struct_size = sizeof rate,
                               .mode = options.all             ? JITSCOPE_SAMPLE_ALL
                                       : options.interval != 0 ? JITSCOPE_SAMPLE_BY_BYTES
                                                               : JITSCOPE_SAMPLE_BY_OBJECT,
                               .interval = options.interval,
                               .probability = options.probability};
  if (!options.enabled || !is_valid(rate)) return;
  change_recording([&] {
    rate_state->recorded = rate;
    rate_state->is_imposed = true;
    rate_state->is_paused = options.paused;
    return true;
  });
}

void record_every_object() {
  change_recording([&] {
    rate_state->recorded = {.struct_size = sizeof(jitscope_sampling), .mode = JITSCOPE_SAMPLE_ALL};
    rate_state->is_imposed = true;
    return true;
  });
}

void pause_allocations(bool paused) {
  pause_native_sampling(paused);
  change_recording([&] { return std::exchange(rate_state->is_paused, paused) != paused; });
}

void forget_recorded_rate() {
  const std::lock_guard lock(rate_state->mutex);
  rate_state->forget_recording();
}

bool records_allocations() { return rate_state->records_allocations.load(std::memory_order_relaxed); }

bool records_objects() { return rate_state->records_objects.load(std::memory_order_relaxed); }

jitscope_sampler* create_sampler() {
  auto sampler = std::make_unique<Sampler>();
  sampler->countdown = kReset;
  const std::lock_guard lock(rate_state->mutex);
  sampler->number = ++rate_state->sampler_count;
  rate_state->samplers.push_back(sampler.get());
  return sampler.release();
}

void destroy_sampler(jitscope_sampler* sampler) {
  const std::unique_ptr<Sampler> owned(static_cast<Sampler*>(sampler));
  const std::lock_guard lock(rate_state->mutex);
  std::erase(rate_state->samplers, owned.get());
  if (rate_state->samplers.empty()) rate_state->sampler_count = 0;
}

double decide(jitscope_sampler& base, uint64_t size) {
  auto& sampler = static_cast<Sampler&>(base);
  const uint64_t left = __atomic_load_n(&sampler.countdown, __ATOMIC_ACQUIRE);
  bool is_fresh = left == kReset;
  if (sampler.generation != rate_state->generation.load(std::memory_order_relaxed)) {
    const std::lock_guard lock(rate_state->mutex);
    sampler.generation = rate_state->generation;
    sampler.rate = rate_state->winner();
    const uint64_t seed = sampler.rate && sampler.rate->seed != 0 ? sampler.rate->seed : now();
    sampler.random.state = seed * 0xd1342543de82ef95 + (sampler.number << 40);
    is_fresh = true;
  }
  if (sampler.rate && sampler.rate->mode == JITSCOPE_SAMPLE_BY_BYTES)
    return sampler.by_bytes(size, left % kObject, is_fresh);
  return sampler.by_object(!is_fresh && left < kObject && sampler.ends_in_sample);
}

void lock_allocation_rate() { rate_state->mutex.lock(); }

void unlock_allocation_rate(bool is_child) {
  if (is_child) rate_state->forget_recording();
  rate_state->mutex.unlock();
}

}  // namespace jitscope::capture
