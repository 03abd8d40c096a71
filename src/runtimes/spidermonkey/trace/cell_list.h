#pragma once

#include <js/HeapAPI.h>
#include <js/TracingAPI.h>
#include <jsapi.h>

#include <new>
#include <vector>

namespace jitscope::spidermonkey {

// A tracer that lists the targets of the strong references that the engine shows it. A cell is anything in
// the collector's heap, such as an object, a shape or a script.
class CellList final : public js::GenericTracerImpl<CellList> {
 public:
  explicit CellList(JSContext* engine)
      : GenericTracerImpl(JS_GetRuntime(engine), JS::TracerKind::Generic,
                          {JS::WeakMapTraceAction::Skip, JS::WeakEdgeTraceAction::Skip}) {}

  void add(JS::GCCellPtr cell) noexcept { add(cell, cell.kind()); }

  // Throws std::bad_alloc if a cell is missing.
  std::vector<JS::GCCellPtr>& cells() {
    if (!is_whole_) throw std::bad_alloc();
    return cells_;
  }

  template <class Cell>
  Cell* onEdge(Cell* cell) {  // NOLINT(readability-identifier-naming): the engine's name.
    add(JS::GCCellPtr(cell), JS::MapTypeToTraceKind<Cell>::kind);
    return cell;
  }

 private:
  // Strings, symbols and big integers are left out, since they lead to no object.
  void add(JS::GCCellPtr cell, JS::TraceKind kind) noexcept {
    if (kind == JS::TraceKind::String || kind == JS::TraceKind::Symbol || kind == JS::TraceKind::BigInt)
      return;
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
