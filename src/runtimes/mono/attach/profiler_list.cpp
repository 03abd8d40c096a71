#include "mono/attach/profiler_list.h"

#include <mono/metadata/profiler.h>

#include <atomic>
#include <utility>

#include "mono/machine_code.h"

namespace jitscope::mono {
namespace {

// The starts of _MonoProfilerDesc and MonoProfilerState.
struct Profiler {
  std::atomic<Profiler*> next;
};

struct ProfilerState {
  std::atomic<int> has_started;
  std::atomic<Profiler*> first;
};

// This function begins by testing the first field.
ProfilerState* profiler_state() {
  return static_cast<ProfilerState*>(
      first_variable_read_by(reinterpret_cast<const void*>(&mono_profiler_enable_allocations)));
}

Profiler* our_first = nullptr;
Profiler* our_last = nullptr;
bool is_linked = false;

}  // namespace

bool has_mono_started() { return profiler_state() != nullptr && profiler_state()->has_started == 1; }

void link_profilers(const std::function<void()>& create) {
  if (std::exchange(is_linked, true)) return;
  std::atomic<Profiler*>& first = profiler_state()->first;
  Profiler* others = first;
  if (our_first != nullptr) {
    our_last->next = others;
    first = our_first;
    return;
  }
  create();
  our_first = first;
  for (our_last = our_first; our_last->next != others;) our_last = our_last->next;
}

// If the program has made a profiler since, it would have the list's side effect anyway.
void unlink_profilers() {
  Profiler* expected = our_first;
  if (is_linked && profiler_state()->first.compare_exchange_strong(expected, our_last->next))
    is_linked = false;
}

}  // namespace jitscope::mono
