#pragma once

// Describes objects to jitscope. heap.cpp reports the changes of references.

#include <jitscope/jitscope.hpp>

#include "compiler.h"

namespace tiny {

class HeapProfiler {
 public:
  HeapProfiler();

  bool is_tracing() const { return is_tracing_; }

  // Whether a full mark should follow the last birth.
  bool wants_mark() const;

  // Returns the id to keep in the object, which is 0 unless it was sampled.
  uint64_t born(uint64_t object, uint64_t size, bool is_weak, const Stack& stack);

  static void held(const std::vector<uint64_t>& objects);
  static void moved(uint64_t from, uint64_t to, uint64_t id);
  static void freed(uint64_t object, uint64_t id);

  class Snapshot : jitscope::Scope {
   public:
    explicit Snapshot(uint64_t root);
    ~Snapshot();

    void add(uint64_t object, uint64_t size, bool is_weak, const std::vector<uint64_t>& fields);

   private:
    jitscope_snapshot* snapshot_ = nullptr;
  };

 private:
  jitscope::Sampler sampler_;
  jitscope_trace_request request_ = jitscope::make<jitscope_trace_request>();
  bool is_tracing_;
  uint64_t births_ = 0;
};

}  // namespace tiny
