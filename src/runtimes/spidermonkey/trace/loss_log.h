#pragma once

// Logs the cells of one context that lose a reference, by the period in which they lose it.
//
// The engine's incremental marker must learn of every reference that is removed from the heap, so the engine
// has a write barrier for that. This class turns the barrier on between collections, and takes the marker's
// place. The barrier skips a cell that is marked, and any cell in the nursery.

#include <span>

#include "spidermonkey/trace/unbarriered_roots.h"

namespace jitscope::spidermonkey {

class LossLog final : public ReadingTracer<LossLog> {
 public:
  struct Period {
    uint64_t clock;  // At its end.
    size_t first;
    size_t end;
  };

  // Patches the engine and gjs for good, and returns whether it could. `gjs` is an address in libgjs.
  static bool hook(const EngineFunctions& functions, const void* gjs);

  LossLog(JSContext* engine, const EngineFunctions& functions)
      : ReadingTracer(engine),
        engine_(engine),
        roots_(engine, functions),
        log_(engine),
        weakly_held_(engine) {}
  LossLog(const LossLog&) = delete;
  LossLog& operator=(const LossLog&) = delete;
  ~LossLog() { set_barriers(false); }

  // For every zone that exists now. The barriers must be off during a collection.
  void set_barriers(bool is_on);

  void add(JS::GCCellPtr cell) noexcept;
  template <class Cell>
  void visit(Cell* cell) noexcept {
    if constexpr (may_lead_to_objects(JS::MapTypeToTraceKind<Cell>::kind)) add(JS::GCCellPtr(cell));
  }
  void add_weakly_held(JS::GCCellPtr cell) noexcept;
  void end_period(uint64_t clock);
  void clear();

  UnbarrieredRoots& roots() { return roots_; }
  size_t size() { return log_.cells().size(); }
  std::span<const Period> periods() const { return periods_; }
  std::span<const JS::GCCellPtr> cells_of(const Period& period) {
    return std::span(log_.cells()).subspan(period.first, period.end - period.first);
  }

  // The logged cells that may have been read from a weak reference.
  std::span<const JS::GCCellPtr> weakly_held() { return weakly_held_.cells(); }

 private:
  JSContext* engine_;
  UnbarrieredRoots roots_;
  CellList log_;
  CellList weakly_held_;
  std::vector<Period> periods_;
};

}  // namespace jitscope::spidermonkey
