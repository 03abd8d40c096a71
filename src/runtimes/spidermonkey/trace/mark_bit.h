#pragma once

// The collector's mark bits. Between collections only the write barrier reads them: it skips a marked cell.

#include <js/HeapAPI.h>

namespace jitscope::spidermonkey {

inline const js::gc::TenuredCell* tenured(JS::GCCellPtr cell) {
  return reinterpret_cast<const js::gc::TenuredCell*>(cell.asCell());
}

inline bool is_marked(JS::GCCellPtr cell) { return js::gc::detail::TenuredCellIsMarkedBlack(tenured(cell)); }

inline void set_mark(JS::GCCellPtr cell, bool is_set) {
  js::gc::MarkBitmapWord* word = nullptr;
  uintptr_t mask = 0;
  js::gc::detail::GetCellChunkBase(tenured(cell))
      ->markBits.getMarkWordAndMask(tenured(cell), js::gc::ColorBit::BlackBit, &word, &mask);
  *word = is_set ? *word | mask : *word & ~mask;
}

}  // namespace jitscope::spidermonkey
