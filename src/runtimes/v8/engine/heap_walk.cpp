#include "v8/engine/heap_walk.h"

#include "v8/engine/machine_code.h"

namespace jitscope::v8 {

bool HeapWalks::find(SymbolSearch& search) {
  const std::string iterator = "_ZN2v88internal18HeapObjectIterator";
  search.add(start, {iterator + "C1EPNS0_4HeapENS1_20HeapObjectsFilteringE"});
  search.add(next, {iterator + "4NextEv"});
  search.add(end, {iterator + "D1Ev"});
  // This method only passes its arguments on to the heap.
  const void* forwarder = dlsym(
      RTLD_DEFAULT, "_ZN2v87Isolate24RemoveGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_");
  heap_offset = forwarder != nullptr ? offset_of_forwarded_member(forwarder) : 0;
  return heap_offset > 0;
}

}  // namespace jitscope::v8
