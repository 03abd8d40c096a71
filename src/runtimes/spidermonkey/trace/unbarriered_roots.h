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

  // Lists the roots again, and adds to `lost` all that they have dropped since the last call. It may add
  // cells that they still hold.
  void update(CellList& lost);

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
};

}  // namespace jitscope::spidermonkey
