#pragma once

#include <jitscope/jitscope.h>

#include <span>

#include "base/signal_safe.h"
#include "codemap/live_map.h"

namespace jitscope::capture {

// Holds the host's unwind rules for generated code, by address. One thread at a time may change them, while
// any thread or signal handler reads them.
class FrameRules {
 public:
  // The result of find() stays valid while the Reader exists.
  class SIGNAL_SAFE Reader {
   public:
    explicit Reader(FrameRules& rules) : map_(rules.map_) {}
    const jitscope_frame_rule* find(uint64_t address) const;

   private:
    LiveMap::Reader map_;
  };

  static bool are_valid(const jitscope_frame_rule* rules, size_t count);

  // These mirror the code events. Each drops the rules of all code that it overlaps.
  void set(uint64_t start, uint64_t size, std::span<const jitscope_frame_rule> rules);
  void move(uint64_t from, uint64_t to, uint64_t size);
  void remove(uint64_t start, uint64_t size);

  // Grows whenever an earlier answer of find() may have become wrong.
  uint64_t removals() const { return removals_.load(std::memory_order_acquire); }

  void clear() {
    map_.clear();
    ++removals_;
  }
  void forget_readers() { map_.forget_readers(); }

 private:
  LiveMap map_;  // A value is an array of rules, and `kind` their number.
  std::atomic<uint64_t> removals_ = 0;
};

}  // namespace jitscope::capture
