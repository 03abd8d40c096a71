#pragma once

// Finds which words of an object are references, by letting the VM visit it as its collector would.

#include <vector>

#include "common/trace/heap_tracer.h"
#include "dart/trace/collector.h"

namespace jitscope::dart {

struct Shape {
  uint64_t size;
  const runtimes::ReferenceMap* references;
  uint64_t length;
};

class Shapes {
 public:
  Shapes(IsolateGroup* group, runtimes::HeapTracer& tracer) : group_(group), tracer_(tracer) {}

  // The object must be initialised.
  Shape of(Object object);

 private:
  struct Run {
    uint64_t first;
    uint64_t count;
  };

  const runtimes::ReferenceMap& elements_from(uint64_t first);
  runtimes::ReferenceMap strong_fields(uint32_t type) const;

  IsolateGroup* group_;
  runtimes::HeapTracer& tracer_;
  std::vector<Run> runs_;
  std::vector<const runtimes::ReferenceMap*> by_first_element_;
};

// Whether the objects of this class refer to others without keeping them alive.
bool is_weak_class(uint32_t type);

// Appends the word in each slot of the object, weak or strong.
void list_slots(IsolateGroup* group, Object object, runtimes::MappedVector<uint64_t>& words);

}  // namespace jitscope::dart
