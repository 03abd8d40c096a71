#pragma once

// Counts calls under --counts-only without a call of the library, which would cost more than the counting.

#include <cstdint>

namespace jitscope::runtimes {

// From jitscope_call_counters. Generated code may read it.
struct CallCounters {
  uint64_t* by_id;
  uint32_t size;  // 0 until the thread's first call, and when it ends.
  bool has_asked;
};

__attribute__((tls_model("initial-exec"))) inline constinit thread_local CallCounters own_call_counters{};

// Call it before the engine starts. The library takes a thread's counters back when the thread ends, and they
// must be forgotten before the engine's own destructors can run the program's code.
void prepare_call_counters();

// For an id past the thread's counters.
void count_call_slowly(uint32_t id);

inline void count_call(uint32_t id) {
  if (id >= own_call_counters.size) [[unlikely]]
    return count_call_slowly(id);
  ++own_call_counters.by_id[id];
}

}  // namespace jitscope::runtimes
