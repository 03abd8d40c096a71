#pragma once

#include <jitscope/jitscope.h>

#include <memory>
#include <optional>
#include <vector>

#include "capture/sampling/stack_recorder.h"

namespace jitscope::capture {

// Walks the stack of an allocation and sends its record, with only the frames that differ from the previous
// one. Threads borrow writers from a pool, so memory grows with the number that record at once. A writer does
// not allocate after it is created.
class StackWriter {
 public:
  struct Release {
    void operator()(StackWriter* writer) const;
  };
  using Held = std::unique_ptr<StackWriter, Release>;

  // Borrows a writer for the calling thread. Returns null if all are in use, or there is no memory.
  static Held acquire();

  // The result is valid until the next walk. Returns nothing if the ring had no room for the binaries or
  // labels that the stack refers to.
  std::optional<Unwinder::Stack> walk(const jitscope_allocation& allocation, Emitter* emitter);

  bool emit(const jitscope_allocation& allocation, uint64_t id, const Unwinder::Stack& stack,
            Emitter& emitter);

 private:
  explicit StackWriter(uint32_t number) : number_(number) { sent_.reserve(kMaxFrames); }

  // Returns null if there is no memory.
  static StackWriter* create(uint32_t number);

  uint32_t number_;
  Nanos time_ = 0;  // Of the last walk.
  StackRecorder recorder_;
  StepCache steps_;
  std::array<uint64_t, 3> epoch_{};  // What the steps hold for.
  // The last stack that was sent to the drain, outermost first. It never outgrows its first capacity.
  std::vector<Address> sent_;
  uint64_t emitter_serial_ = 0;
};

}  // namespace jitscope::capture
