#include "v8/trace/internals.h"

namespace jitscope::v8 {
namespace {

bool find_internals(Internals& v8) {
  const std::string internal = "_ZN2v88internal";
  const std::string heap = internal + "4Heap";
  const std::string visitor = "EPNS0_11RootVisitorE";
  const std::string object = "NS0_6TaggedINS0_10HeapObjectEEE";
  SymbolSearch search;
  search.add(v8.add_tracker, {heap + "30AddHeapObjectAllocationTrackerEPNS0_27HeapObjectAllocationTrackerE"});
  search.add(v8.remove_tracker,
             {heap + "33RemoveHeapObjectAllocationTrackerEPNS0_27HeapObjectAllocationTrackerE"});
  search.add(v8.collect,
             {heap + "24PerformGarbageCollectionENS0_16GarbageCollectorENS0_23GarbageCollectionReasonEPKc"});
  search.add(v8.select_coverage, {internal + "8Coverage10SelectModeEPNS0_7IsolateENS_5debug12CoverageModeE"});
  const std::string shrink = heap + "22NotifyObjectSizeChangeE";
  search.add(v8.shrink,
             {shrink + "NS0_10HeapObjectEiiNS0_18ClearRecordedSlotsENS0_27UpdateInvalidatedObjectSizeE",
              shrink + object + "iiNS0_18ClearRecordedSlotsE"});
  const std::string size_of = "_ZNK2v88internal10HeapObject11SizeFromMapENS0_";
  search.add(v8.size_of, {size_of + "3MapE", size_of + "6TaggedINS0_3MapEEE"});
  if (engine().major >= 13) {
    search.add(v8.visit_object,
               {internal + "11VisitObjectEPNS0_7IsolateE" + object + "PNS0_13ObjectVisitorE"});
  } else {
    search.add(v8.iterate_object,
               {internal + "10HeapObject7IterateENS0_16PtrComprCageBaseEPNS0_13ObjectVisitorE"});
  }

  const std::string roots = heap + "12IterateRoots" + visitor + "NS_4base7EnumSetINS0_8SkipRootEiEE";
  search.add(v8.visit_roots, {roots, roots + "NS1_16IterateRootsModeE"});
  search.add(v8.visit_stack, {internal + "7Isolate7Iterate" + visitor});
  search.add(v8.next_frame, {internal + "18StackFrameIterator7AdvanceEv"});
  search.add(v8.visit_local_handles, {internal + "22HandleScopeImplementer7Iterate" + visitor});
  search.add(v8.visit_strong_handles, {internal + "13GlobalHandles18IterateStrongRoots" + visitor});
  search.add(v8.visit_all_handles, {internal + "13GlobalHandles15IterateAllRoots" + visitor});
  search.add(v8.visit_traced_handles, {internal + "13TracedHandles7Iterate" + visitor});
  search.add(v8.visit_builtins, {heap + "15IterateBuiltins" + visitor});
  const std::string caches = internal + "22SerializerDeserializer";
  const std::string arguments = "EPNS0_7IsolateEPNS0_11RootVisitorE";
  search.add(v8.visit_startup_cache, {caches + "25IterateStartupObjectCache" + arguments});
  search.add(v8.visit_shared_cache, {caches + "28IterateSharedHeapObjectCache" + arguments});
  v8.skip = engine().major >= 12 ? SkippedRoots{0x6, 0x110, 0x20, 0x80} : SkippedRoots{0x2, 0x8, 0x10, 0x40};
  return v8.walks.find(search) && search.finish();
}

}  // namespace

const Internals* Internals::find() {
  static Internals internals;
  static const bool is_complete = find_internals(internals);
  return is_complete ? &internals : nullptr;
}

}  // namespace jitscope::v8
