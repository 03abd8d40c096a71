#include "jvm/engine/generations.h"

#include "arch/machine.h"
#include "jvm/engine/layout.h"
#include "jvm/engine/reader.h"

namespace jitscope::jvm {

Generations::Generations(VmStructs structs) {
  const uint64_t heap = load(layout.globals.heap);
  if (structs.is_on("UseG1GC")) {
    const uint64_t table = heap + structs.require({"G1CollectedHeap::_hrm"}) +
                           structs.require({"G1HeapRegionManager::_regions", "HeapRegionManager::_regions"});
    const uint64_t regions = structs.require({"G1HeapRegionTable::_biased_base"});
    const uint64_t shift = structs.require({"G1HeapRegionTable::_shift_by"});
    type_offset_ = structs.require({"G1HeapRegion::_type", "HeapRegion::_type"});
    young_mask_ = structs.require({"G1HeapRegionType::YoungMask", "HeapRegionType::YoungMask"});
    if (!structs.missing().empty()) return;
    regions_ = load(table + regions);
    region_shift_ = load<uint32_t>(table + shift);
    return;
  }
  const bool is_parallel = structs.is_on("UseParallelGC");
  if (!is_parallel && !structs.is_on("UseSerialGC")) return;
  const uint64_t generation =
      is_parallel ? structs.require({"ParallelScavengeHeap::_young_gen"})
                  : heap + structs.require({"SerialHeap::_young_gen", "GenCollectedHeap::_young_gen"});
  const uint64_t range = structs.require({is_parallel ? "PSYoungGen::_reserved" : "Generation::_reserved"});
  const uint64_t start = structs.require({"MemRegion::_start"});
  const uint64_t words = structs.require({"MemRegion::_word_size"});
  if (!structs.missing().empty()) return;
  young_start_ = load(load(generation) + range + start);
  young_size_ = load(load(generation) + range + words) * kWord;
}

bool Generations::is_young(uint64_t object) const {
  if (regions_ == 0) return object - young_start_ < young_size_;
  const uint64_t region = load(regions_ + (object >> region_shift_) * kWord);
  return (load<uint32_t>(region + type_offset_) & young_mask_) != 0;
}

}  // namespace jitscope::jvm
