#pragma once

// Buffers the heap tracer's events until they can be reported.

#include <jitscope/jitscope.h>

#include <cstdint>

#include "common/trace/mapped_vector.h"

namespace jitscope::runtimes {

// The tracer's name for an object, which a move does not change. 0 is none.
using ObjectId = uint32_t;

// Holds the changes that are found while other threads are stopped. A stopped thread may be inside the
// library, so flush() must wait until they run again.
class EventQueue {
 public:
  explicit EventQueue(uint32_t heap) : first_key_(uint64_t{heap} << 32) {}

  // The object's number in the trace, which all heaps of the process share.
  uint64_t key_of(ObjectId id) const { return id != 0 ? first_key_ + id : 0; }

  void store(ObjectId object, uint64_t slot, ObjectId old_value, ObjectId new_value) {
    events_.push_back({Kind::store, object, old_value, new_value, slot});
  }
  void ephemeron(ObjectId table, uint64_t slot, ObjectId key, ObjectId value) {
    events_.push_back({Kind::ephemeron, table, key, value, slot});
  }
  void root(ObjectId old_value, ObjectId new_value) {
    events_.push_back({Kind::root, 0, old_value, new_value, 0});
  }

  // `visit` gets each object that has gained a strong reference.
  template <class Visit>
  void for_each_gain(Visit visit) const {
    for (const Event& event : events_) {
      if (event.kind != Kind::ephemeron) visit(event.second);
    }
  }

  void flush() {
    for (const auto& [kind, object, first, second, slot] : events_) {
      if (kind == Kind::store) {
        jitscope_trace_store(key_of(object), slot, key_of(first), key_of(second));
      } else if (kind == Kind::root) {
        jitscope_trace_root(key_of(first), key_of(second));
      } else if (second != 0) {
        // A key that is not in the traced heap never dies.
        jitscope_trace_ephemeron(key_of(object), slot, key_of(first != 0 ? first : object), key_of(second));
      } else {
        jitscope_trace_weak_cleared(key_of(object), slot);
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

  uint64_t first_key_;
  MappedVector<Event> events_;
};

}  // namespace jitscope::runtimes
