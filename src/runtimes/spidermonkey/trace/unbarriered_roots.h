#pragma once

#include <vector>

#include "spidermonkey/trace/cell_list.h"
#include "spidermonkey/trace/engine_functions.h"

namespace jitscope::spidermonkey {

// The roots that change without a write barrier: frames, JS::Rooted and JS::PersistentRooted. They are
// precise, because they are listed as the collector lists them.
class UnbarrieredRoots {
 public:
  UnbarrieredRoots(JSContext* engine, const EngineFunctions& functions)
      : engine_(engine), functions_(functions), found_(engine) {}

  // Lists the roots again, and adds to `lost` all that they have dropped since the last call. It uses
  // the mark bits, which must be clear.
  void update(CellList& lost);

  // Call it after a collection, which may have moved or freed what the roots held.
  void restart();

  // A native function such as JSON.parse may root all that it has made so far. An update at each of its
  // allocations would take quadratic time, so this allows a number of them to be skipped while it runs.
  bool may_skip_update();

 private:
  void trace_rooted();
  void compare(std::vector<JS::GCCellPtr>& before, CellList& lost);

  JSContext* engine_;
  EngineFunctions functions_;
  CellList found_;
  std::vector<JS::GCCellPtr> interpreted_;
  std::vector<JS::GCCellPtr> generated_;
  std::vector<JS::GCCellPtr> rooted_;
  std::vector<JS::GCCellPtr> persistent_;
  size_t skips_left_ = 0;
};

}  // namespace jitscope::spidermonkey
