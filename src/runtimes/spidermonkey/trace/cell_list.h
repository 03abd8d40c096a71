#pragma once

#include <js/HeapAPI.h>
#include <js/TracingAPI.h>

#include <new>
#include <vector>

#include "spidermonkey/versions.h"

namespace jitscope::spidermonkey {

// A cell is anything in the collector's heap, such as an object, a shape or a script.
constexpr bool may_lead_to_objects(JS::TraceKind kind) {
  return kind != JS::TraceKind::String && kind != JS::TraceKind::Symbol && kind != JS::TraceKind::BigInt &&
         !is_buffer(kind);
}

// A tracer that lists the targets of the strong references that the engine shows it, if they may lead to
// objects.
class CellList final : public ReadingTracer<CellList> {
 public:
  explicit CellList(JSContext* engine) : ReadingTracer(engine) {}

  void add(JS::GCCellPtr cell) noexcept {
    if (may_lead_to_objects(cell.kind())) append(cell);
  }

  template <class Cell>
  void visit(Cell* cell) noexcept {
    if constexpr (may_lead_to_objects(JS::MapTypeToTraceKind<Cell>::kind)) append(JS::GCCellPtr(cell));
  }

  // Throws std::bad_alloc if a cell is missing.
  std::vector<JS::GCCellPtr>& cells() {
    if (!is_whole_) throw std::bad_alloc();
    return cells_;
  }

 private:
  void append(JS::GCCellPtr cell) noexcept {
    try {
      cells_.push_back(cell);
    } catch (const std::bad_alloc&) {
      is_whole_ = false;  // No exception may pass through the engine.
    }
  }

  std::vector<JS::GCCellPtr> cells_;
  bool is_whole_ = true;
};

}  // namespace jitscope::spidermonkey
