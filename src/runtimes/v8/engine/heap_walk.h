#pragma once

// Lists the objects of the current isolate's heap, with V8's own iterator.

#include <array>

#include "v8/engine/heap.h"
#include "v8/engine/symbol_search.h"

namespace jitscope::v8 {

// Room for one of V8's iterators, whose size we do not know.
using Storage = std::array<uint64_t, 64>;

struct HeapWalks {
  // The functions are set once `search` has finished.
  bool find(SymbolSearch& search);

  // V8's internal Heap.
  void* current_heap() const { return reinterpret_cast<char*>(engine().current_isolate()) + heap_offset; }

  int32_t heap_offset = 0;  // In the isolate.
  void (*start)(Storage*, void* heap, int filter) = nullptr;
  Tagged (*next)(Storage*) = nullptr;
  void (*end)(Storage*) = nullptr;
};

// While it exists, V8's other threads stand still and no dead object is half swept.
class HeapWalk {
 public:
  explicit HeapWalk(const HeapWalks& v8) : v8_(v8) { v8.start(&iterator_, v8.current_heap(), 0); }
  HeapWalk(const HeapWalk&) = delete;
  HeapWalk& operator=(const HeapWalk&) = delete;
  ~HeapWalk() { v8_.end(&iterator_); }

  // Empty after the last. It passes over free memory and over V8's read-only objects.
  Object next() { return Object(v8_.next(&iterator_)); }

 private:
  const HeapWalks& v8_;
  Storage iterator_{};
};

}  // namespace jitscope::v8
