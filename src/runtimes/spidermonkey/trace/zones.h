#pragma once

// The engine's zones, each of which is a part of the heap. JS::Zone is in no header, but libmozjs exports its
// functions.

#include <js/RealmIterators.h>
#include <jsfriendapi.h>

namespace jitscope::spidermonkey {

JS_PUBLIC_API void set_zone_barrier(JS::Zone* zone,
                                    bool is_on) __asm__("_ZN2JS4Zone26setNeedsIncrementalBarrierEb");

// The targets of WeakRefs, which the engine keeps until the host says that a job has ended.
JS_PUBLIC_API void trace_kept_objects(JS::Zone* zone,
                                      JSTracer* tracer) __asm__("_ZN2JS4Zone16traceKeptObjectsEP8JSTracer");

// It visits a zone once for each of its realms, and so not the zone that has only shared strings.
template <class Visit>
void for_each_zone(JSContext* engine, Visit visit) {
  JS::IterateRealms(
      engine, &visit,
      [](JSContext* /*engine*/, void* own, JS::Realm* realm, const JS::AutoRequireNoGC& /*scope*/) {
        (*static_cast<Visit*>(own))(js::GetRealmZone(realm));
      });
}

}  // namespace jitscope::spidermonkey
