#pragma once

#include "common/trace/heap_tracer.h"
#include "v8/trace/internals.h"

namespace jitscope::v8 {

// Tells which words of V8's objects may be strong references. A word shows by its tag whether it is one, so
// that is every word but raw data and the few weak fields that V8's visitor points out.
class ObjectShapes {
 public:
  struct Shape {
    uint64_t size = 0;
    const runtimes::ReferenceMap* references = nullptr;
    uint64_t length = 0;
  };

  static constexpr runtimes::PointerTag kStrong{.mask = 3, .bits = 1};

  // `scratch` is a young object of the caller's, whose last five words are overwritten for a moment.
  ObjectShapes(const Internals& v8, const Layout& layout, runtimes::HeapTracer& tracer, Object scratch);

  uint64_t size_of(Object object) const;
  Shape shape_of(Object object) const;

  // Each word may be a reference. It suits most objects.
  Shape plain(uint64_t size) const { return {size, &words_, size / sizeof(Tagged)}; }
  Shape raw(uint64_t size) const { return {size, &no_words_}; }

  // For an object that V8 is cutting short, and that cannot be read meanwhile.
  Shape shortened(const runtimes::ShadowHeap::Object& object, uint64_t size) const;

  // Whether it only marks memory that is free.
  bool is_filler(Object object) const {
    return object.type() == filler_types_[0] || object.type() == filler_types_[1];
  }

  // Whether it is a dead allocation site, which V8 empties and keeps until its next full collection.
  bool is_zombie(Object object) const;

  // Whether it stands for a stack that WebAssembly code can switch to.
  bool is_suspender(Object object) const { return object.type() == suspender_type_; }

  // For an object with outside references: machine code, which has them at any offset.
  static void list_embedded(const runtimes::ShadowHeap& heap, const runtimes::ShadowHeap::Object& code,
                            runtimes::MappedVector<uint64_t>& words);

 private:
  const Internals& v8_;
  const Layout& layout_;
  runtimes::HeapTracer& tracer_;
  Isolate* isolate_ = engine().current_isolate();
  const runtimes::ReferenceMap& words_;
  const runtimes::ReferenceMap& no_words_;
  int first_non_string_ = debug_constant("FirstNonstringType").value_or(0);
  int site_type_;
  int suspender_type_;
  std::array<int, 4> raw_types_;
  std::array<int, 2> filler_types_{};
};

}  // namespace jitscope::v8
