#include "v8/trace/object_shapes.h"

#include <algorithm>
#include <cstring>

namespace jitscope::v8 {
namespace {

using runtimes::ReferenceMap;

// V8's ObjectVisitor. It notes the words that hold their targets weakly, although their tag is strong.
class WeakFields {
 public:
  virtual ~WeakFields() = default;
  virtual void visit_pointers() {}
  virtual void visit_tagged_weak_pointers() {}
  virtual void visit_instructions() {}
  virtual void visit_weak_pointers(Tagged holder, const Tagged* start, const Tagged* end) {
    for (; start < end; ++start) visit_weak_pointer(holder, start);
  }
  virtual void visit_pointer() {}
  virtual void visit_tagged_weak_pointer() {}
  virtual void visit_weak_pointer(Tagged /*holder*/, const Tagged* field) {
    // A function's code is weak only so that it can be flushed, and flushing is off.
    if (Object(*field).type() != code_type) fields.push_back(field);
  }
  virtual void visit_ephemeron(Tagged /*table*/, int index, const Tagged* key) {
    if (index == 0) first_key = key;
  }
  // The rest differ between versions, and none is of use.
  virtual void visit_10() {}
  virtual void visit_11() {}
  virtual void visit_12() {}
  virtual void visit_13() {}
  virtual void visit_14() {}
  virtual void visit_15() {}
  virtual void visit_16() {}
  virtual void visit_17() {}
  virtual void visit_18() {}
  virtual void visit_19() {}
  virtual void visit_20() {}
  virtual void visit_21() {}
  virtual void visit_22() {}

  int code_type = 0;
  std::vector<const Tagged*> fields;
  const Tagged* first_key = nullptr;
};

int type_named(const std::string& name) { return debug_constant("type_" + name).value_or(-2); }

}  // namespace

ObjectShapes::ObjectShapes(const Internals& v8, const Layout& layout, runtimes::HeapTracer& tracer,
                           Object scratch)
    : v8_(v8),
      layout_(layout),
      tracer_(tracer),
      words_(tracer.keep({.element_words = 1, .element_fields = {0}})),
      no_words_(tracer.keep({})),
      site_type_(type_named("AllocationSite__ALLOCATION_SITE_TYPE")),
      suspender_type_(type_named("WasmSuspenderObject__WASM_SUSPENDER_OBJECT_TYPE")),
      raw_types_{type_named("HeapNumber__HEAP_NUMBER_TYPE"),
                 type_named("FixedDoubleArray__FIXED_DOUBLE_ARRAY_TYPE"), layout.types.byte_array,
                 layout.types.trusted_byte_array} {
  // Newer versions have no constants for fillers, so we let V8 write a short one and a long one.
  constexpr std::array<int, 2> kSizes = {8, 40};
  const auto size = static_cast<int>(size_of(scratch));
  auto* tail = reinterpret_cast<char*>(scratch.address() + size - kSizes[1]);
  const std::string saved(tail, kSizes[1]);
  for (size_t i = 0; i < kSizes.size(); ++i) {
    v8.shrink(v8.walks.current_heap(), scratch.tagged(), size, size - kSizes[i], 1, 1);
    filler_types_[i] = Object(scratch.tagged() + size - kSizes[i]).type();
  }
  std::ranges::copy(saved, tail);
}

uint64_t ObjectShapes::size_of(Object object) const {
  const Tagged tagged = object.tagged();
  return v8_.size_of(&tagged, object.word(0));
}

ObjectShapes::Shape ObjectShapes::shape_of(Object object) const {
  constexpr int kRepresentationBits = 7;
  constexpr uint64_t kThinStringWords = 3;
  const int type = object.type();
  const uint64_t size = size_of(object);
  // A string of characters can turn into a reference to its internalized copy.
  if (type < first_non_string_)
    return (type & kRepresentationBits) == 0
               ? Shape{size, &words_, std::min(size / sizeof(Tagged), kThinStringWords)}
               : plain(size);
  if (std::ranges::find(raw_types_, type) != raw_types_.end()) return raw(size);
  if (type == layout_.types.bytecode) return {size, &words_, layout_.bytecode_start / sizeof(Tagged)};
  if (type == layout_.types.stream) return {size, &tracer_.keep({.has_outside_references = true})};

  if (type == layout_.types.function) return plain(size);  // Its bytecode is like a function's code.

  WeakFields weak;
  weak.code_type = layout_.types.code;
  const Tagged tagged = object.tagged();
  v8_.visit_object != nullptr ? v8_.visit_object(isolate_, tagged, &weak)
                              : v8_.iterate_object(&tagged, &weak);
  if (weak.fields.empty() && weak.first_key == nullptr) return plain(size);

  const auto* words = reinterpret_cast<const Tagged*>(object.address());
  const auto count =
      static_cast<uint32_t>(weak.first_key != nullptr ? weak.first_key - words : size / sizeof(Tagged));
  ReferenceMap map;
  for (uint32_t word = 0; word < count; ++word) {
    if (std::ranges::find(weak.fields, words + word) == weak.fields.end()) map.fields.push_back(word);
  }
  if (weak.first_key == nullptr) return {size, &tracer_.keep(map)};
  map = {.fields = map.fields,
         .first_element = count,
         .element_words = 2,
         .element_fields = {0, 1},
         .has_ephemerons = true};
  return {size, &tracer_.keep(map), (size / sizeof(Tagged) - count) / 2};
}

ObjectShapes::Shape ObjectShapes::shortened(const runtimes::ShadowHeap::Object& object, uint64_t size) const {
  const uint64_t words = size / sizeof(Tagged);
  ReferenceMap map = *object.references;
  std::erase_if(map.fields, [&](uint32_t word) { return word >= words; });
  return {size, &tracer_.keep(map), std::min(object.length, words)};
}

bool ObjectShapes::is_zombie(Object object) const {
  constexpr int kPretenuring = 32;
  constexpr Tagged kDecisionBits = 7 << 26;
  constexpr Tagged kZombie = 4 << 26;
  return object.type() == site_type_ && object.word(sizeof(Tagged)) == 0 &&
         (object.word(kPretenuring) & kDecisionBits) == kZombie;
}

void ObjectShapes::list_embedded(const runtimes::ShadowHeap& heap, const runtimes::ShadowHeap::Object& code,
                                 runtimes::MappedVector<uint64_t>& words) {
  for (uint64_t at = code.address; at + sizeof(Tagged) <= code.address + code.size; ++at) {
    Tagged word = 0;
    std::memcpy(&word, reinterpret_cast<const void*>(at), sizeof word);
    if (const runtimes::ObjectId id = heap.target(word);
        id != 0 && heap[id].address == Object(word).address())
      words.push_back(word);
  }
}

}  // namespace jitscope::v8
