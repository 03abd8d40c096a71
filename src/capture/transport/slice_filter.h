#pragma once

#include <unordered_map>
#include <vector>

#include "format/call_records.h"

namespace jitscope::capture {

// Removes short calls from a timeline. It holds back each call's start until the call is known to be long
// enough. Not thread-safe.
class SliceFilter {
 public:
  // As format::CallEvent.
  struct Event {
    uint32_t tid;
    Nanos time;
    uint32_t depth;
    uint32_t function;
  };

  template <class Keep>
  void add(const Event& event, Nanos min_duration, Keep keep) {
    if (min_duration == 0) return keep(event);
    Thread& thread = threads_[event.tid];
    for (; !thread.open.empty() && thread.open.back().depth >= event.depth; thread.open.pop_back()) {
      if (thread.open.back().time + min_duration <= event.time) thread.release(thread.open.size(), keep);
      if (thread.released < thread.open.size()) continue;
      keep(Event{event.tid, event.time, thread.open.back().depth, format::kNoFunction});
      --thread.released;
    }
    if (event.function != format::kNoFunction) thread.open.push_back(event);
  }

  // Keeps the open calls that started by `time`.
  template <class Keep>
  void release_until(Nanos time, Keep keep) {
    for (auto& [tid, thread] : threads_) {
      while (thread.released < thread.open.size() && thread.open[thread.released].time <= time)
        thread.release(thread.released + 1, keep);
    }
  }

  void forget_idle_threads() {
    std::erase_if(threads_, [](const auto& entry) { return entry.second.open.empty(); });
  }

 private:
  struct Thread {
    std::vector<Event> open;
    size_t released = 0;

    template <class Keep>
    void release(size_t count, Keep keep) {
      while (released < count) keep(open[released++]);
    }
  };

  std::unordered_map<uint32_t, Thread> threads_;
};

}  // namespace jitscope::capture
