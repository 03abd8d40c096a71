#include "dart/trace/shapes.h"

#include <algorithm>

namespace jitscope::dart {

using runtimes::ReferenceMap;

Shape Shapes::of(Object object) {
  const auto* start = reinterpret_cast<const Object*>(address_of(object));
  runs_.clear();
  SlotVisitor visitor(group_, [&](std::span<const Object> slots) {
    const uint64_t first = slots.data() - start;
    if (runs_.empty() || runs_.back().first + runs_.back().count != first) runs_.push_back({first, 0});
    runs_.back().count += slots.size();
  });
  const uint64_t size = collector().visit_object(address_of(object), &visitor);
  const uint32_t type = class_of(object);

  // It holds a copy of a frame, whose references depend on where that frame is suspended.
  if (type == collector().suspend_state_class)
    return {size, &tracer_.keep({.has_outside_references = true, .is_variable = true}), 0};
  if (type == collector().weak_property_class) {
    const uint32_t key = collector().weak_key / 8;
    const ReferenceMap entry{.first_element = key,
                             .element_words = 2,
                             .element_fields = {0, collector().weak_value / 8 - key},
                             .has_ephemerons = true};
    return {size, &tracer_.keep(entry), 1};
  }
  if (runs_.size() > 1 || is_weak_class(type)) return {size, &tracer_.keep(strong_fields(type)), 0};
  // The one slot of a long string or typed list is its length.
  if (runs_.empty() || (runs_[0].count == 1 && size > page_size())) return {size, &tracer_.keep({}), 0};
  return {size, &elements_from(runs_[0].first), runs_[0].count};
}

const ReferenceMap& Shapes::elements_from(uint64_t first) {
  if (first >= by_first_element_.size()) by_first_element_.resize(first + 1);
  const ReferenceMap*& map = by_first_element_[first];
  if (map == nullptr)
    map = &tracer_.keep(
        {.first_element = static_cast<uint32_t>(first), .element_words = 1, .element_fields = {0}});
  return *map;
}

ReferenceMap Shapes::strong_fields(uint32_t type) const {
  const Collector& vm = collector();
  ReferenceMap map;
  for (const auto [first, count] : runs_) {
    for (uint64_t word = first; word < first + count; ++word) {
      const bool is_weak =
          (type == vm.weak_reference_class && 8 * word == vm.weak_target) ||
          (type == vm.finalizer_entry_class && std::ranges::count(vm.weak_in_finalizer_entry, 8 * word) != 0);
      if (!is_weak) map.fields.push_back(word);
    }
  }
  return map;
}

bool is_weak_class(uint32_t type) {
  const Collector& vm = collector();
  return type == vm.weak_property_class || type == vm.weak_reference_class ||
         type == vm.finalizer_entry_class;
}

void list_slots(IsolateGroup* group, Object object, runtimes::MappedVector<uint64_t>& words) {
  SlotVisitor visitor(
      group, [&](std::span<const Object> slots) { words.insert(words.end(), slots.begin(), slots.end()); });
  collector().visit_object(address_of(object), &visitor);
}

}  // namespace jitscope::dart
