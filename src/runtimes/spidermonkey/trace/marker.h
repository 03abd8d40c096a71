#pragma once

#include <jsfriendapi.h>
#include <mozilla/HashTable.h>

#include <span>
#include <unordered_map>

#include "spidermonkey/trace/cell_list.h"
#include "spidermonkey/trace/engine_functions.h"

namespace jitscope::spidermonkey {

// Finds the cells that others lead to, and each cell only once. It changes nothing in the heap. Nothing may
// run a script or collect while it exists. Its functions may throw std::bad_alloc.
class Marker final : js::WeakMapTracer {
 public:
  // It starts with the context's roots.
  Marker(JSContext* engine, const EngineFunctions& functions);

  void add(std::span<const JS::GCCellPtr> cells);

  // Null once all that the cells so far lead to has been returned.
  JS::GCCellPtr next();

  bool has_reached(const void* cell) const { return reached_.has(cell); }
  size_t count() const { return reached_.count(); }

 private:
  // An entry of a weak map. It is listed under both its map and its key.
  struct Ephemeron {
    const void* other;
    JS::GCCellPtr value;
  };

  void trace(JSObject* map, JS::GCCellPtr key, JS::GCCellPtr value) override;
  void add_ephemeron(const void* map, const void* key, JS::GCCellPtr value);

  CellList pending_;
  mozilla::HashSet<const void*> reached_;
  std::unordered_multimap<const void*, Ephemeron> ephemerons_;
  bool has_all_ephemerons_ = true;
};

}  // namespace jitscope::spidermonkey
