#pragma once

// The contents of ArrayBuffers, and so of Buffers and typed arrays, lie outside V8's heap, where its sampler
// does not look. This samples them where they are allocated, and follows them until they are freed.

#include <jitscope/jitscope.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "common/survivor_tracker.h"

namespace jitscope::v8 {

// For the current isolate, on its thread.
class BufferSampler {
 public:
  // Only the first call patches V8. Returns whether that worked.
  static bool patch_engine();

  // Samples memory that the embedder has allocated and is about to give to an ArrayBuffer. It may replace the
  // function that frees the memory, and that function's last argument.
  using Deleter = void (*)(void* data, size_t size, void* context);
  static void adopt(void* data, size_t size, Deleter& deleter, void*& context);

  // Without the number of the isolate's heap, contents get no lifetimes.
  explicit BufferSampler(std::optional<uint32_t> heap);
  BufferSampler(const BufferSampler&) = delete;
  BufferSampler& operator=(const BufferSampler&) = delete;
  ~BufferSampler();

  // Call before the collection is reported.
  void after_collection(bool is_full);

  // Takes no more samples, and reports `outcome` for those that are alive.
  void stop(runtimes::Outcome outcome);

  // Stops, and gives the isolate's allocator its own methods back.
  void detach();

  // The chance that contents of this size had, or 0 if they are not chosen.
  double choose(size_t size) { return jitscope_sample(chooser_.get(), size); }

  // Returns the sample's id, or 0. The stack starts above `frame`.
  uint64_t report(const void* data, size_t size, double probability, const void* frame);

  // Call these two with the lock of the table of samples held, since any thread may free contents.
  void follow(const void* data, uint64_t id);
  void report_death(const void* data);

 private:
  struct Contents {
    uint64_t key;  // Their address.
    bool has_survived = false;
  };

  std::optional<uint32_t> heap_;
  std::unique_ptr<jitscope_sampler, void (*)(jitscope_sampler*)> chooser_{jitscope_sampler_create(),
                                                                          jitscope_sampler_destroy};
  runtimes::SurvivorTracker<Contents> survivors_;
};

}  // namespace jitscope::v8
