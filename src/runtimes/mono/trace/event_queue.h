#pragma once

// Buffers the heap tracer's events until they can be reported.

#include <jitscope/jitscope.h>

#include <cstdint>

#include "mono/trace/mapped_vector.h"

namespace jitscope::mono {

// The tracer's name for an object, which a move does not change. 0 is none.
using ObjectId = uint32_t;

// Holds the changes that are found while other threads are stopped. A stopped thread may be inside the
// library, so flush() must wait until they run again.
class EventQueue {
 public:
  void store(ObjectId object, uint64_t slot, ObjectId old_value, ObjectId new_value) {
    events_.push_back({Kind::store, object, old_value, new_value, slot});
  }
  void ephemeron(ObjectId table, uint64_t slot, ObjectId key, ObjectId value) {
    events_.push_back({Kind::ephemeron, table, key, value, slot});
  }
  void root(ObjectId old_value, ObjectId new_value) {
    events_.push_back({Kind::root, 0, old_value, new_value, 0});
  }

  void flush() {
    for (const auto& [kind, object, first, second, slot] : events_) {
      if (kind == Kind::store) {
        jitscope_trace_store(object, slot, first, second);
      } else if (kind == Kind::root) {
        jitscope_trace_root(first, second);
      } else if (first != 0 && second != 0) {
        jitscope_trace_ephemeron(object, slot, first, second);
      } else {
        jitscope_trace_weak_cleared(object, slot);
      }
    }
    events_.clear();
  }

 private:
  enum class Kind : uint8_t { store, ephemeron, root };

  struct Event {
    Kind kind;
    ObjectId object;
    ObjectId first;
    ObjectId second;
    uint64_t slot;
  };

  MappedVector<Event> events_;
};

}  // namespace jitscope::mono
