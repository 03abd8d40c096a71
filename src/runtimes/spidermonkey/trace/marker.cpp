#include "spidermonkey/trace/marker.h"

#include <js/Wrapper.h>

#include "spidermonkey/trace/zones.h"

namespace jitscope::spidermonkey {

Marker::Marker(JSContext* engine, const EngineFunctions& functions)
    : WeakMapTracer(JS_GetRuntime(engine)), pending_(engine) {
  functions.trace_all_roots(&pending_);
  for_each_zone(engine, [&](JS::Zone* zone) { trace_kept_objects(zone, &pending_); });
  js::TraceWeakMaps(this);
  if (!has_all_ephemerons_) throw std::bad_alloc();
}

void Marker::trace(JSObject* map, JS::GCCellPtr key, JS::GCCellPtr value) {
  try {
    add_ephemeron(map, key.asCell(), value);
    // A wrapper that is a key lives as long as the object in another compartment that it stands for.
    if (key.is<JSObject>() && js::IsWrapper(&key.as<JSObject>()))
      add_ephemeron(map, js::UncheckedUnwrapWithoutExpose(&key.as<JSObject>()), key);
  } catch (const std::bad_alloc&) {
    has_all_ephemerons_ = false;
  }
}

// The engine's own weak maps have no object.
void Marker::add_ephemeron(const void* map, const void* key, JS::GCCellPtr value) {
  ephemerons_.emplace(key, Ephemeron{map != nullptr ? map : key, value});
  if (map != nullptr) ephemerons_.emplace(map, Ephemeron{key, value});
}

void Marker::add(std::span<const JS::GCCellPtr> cells) {
  pending_.cells().insert(pending_.cells().end(), cells.begin(), cells.end());
}

JS::GCCellPtr Marker::next() {
  while (!pending_.cells().empty()) {
    const JS::GCCellPtr cell = pending_.cells().back();
    pending_.cells().pop_back();
    auto place = reached_.lookupForAdd(cell.asCell());
    if (place) continue;
    if (!reached_.add(place, cell.asCell())) throw std::bad_alloc();
    JS::TraceChildren(&pending_, cell);
    for (auto [entry, end] = ephemerons_.equal_range(cell.asCell()); entry != end; ++entry) {
      if (has_reached(entry->second.other)) pending_.add(entry->second.value);
    }
    return cell;
  }
  return nullptr;
}

}  // namespace jitscope::spidermonkey
