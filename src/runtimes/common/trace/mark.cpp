#include "common/trace/mark.h"

#include <utility>

namespace jitscope::runtimes {

MappedVector<uint8_t> find_unreachable(const ShadowHeap& heap, TracedEngine& engine) {
  MappedVector<uint8_t> is_missed(heap.id_limit(), 1);
  is_missed[0] = 0;
  MappedVector<ObjectId> tables;
  MappedVector<uint64_t> words;
  engine.list_roots(words);
  while (!words.empty()) {
    while (!words.empty()) {
      const ObjectId id = heap.target(words.back());
      words.pop_back();
      if (std::exchange(is_missed[id], 0) == 0) continue;
      const ShadowHeap::Object& object = heap[id];
      const ReferenceMap& map = *object.references;
      map.for_each(map.has_ephemerons ? 0 : object.length,
                   [&](uint64_t word) { words.push_back(object.words()[word]); });
      if (map.has_ephemerons) tables.push_back(id);
      if (map.has_outside_references) engine.list_outside_references(object, words);
    }
    for (const ObjectId id : tables) {
      const ReferenceMap& map = *heap[id].references;
      for (uint64_t index = 0; index < heap[id].length; ++index) {
        const uint64_t* entry = heap[id].words() + map.element_at(index);
        const uint64_t value = entry[map.element_fields[1]];
        if (is_missed[heap.target(value)] != 0 && is_missed[heap.target(entry[map.element_fields[0]])] == 0)
          words.push_back(value);
      }
    }
  }
  return is_missed;
}

}  // namespace jitscope::runtimes
