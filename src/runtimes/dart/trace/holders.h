#pragma once

// Finds the VM's own objects that refer to the program's. The VM's objects are too many to compare, and
// generated code keeps writing counters into them. But they are all in old space, so the write barrier puts
// them in the remembered set when they get a reference to a young object. It tells such an object by a bit
// in its header, which we also set on the program's old objects.

#include <atomic>
#include <unordered_map>
#include <vector>

#include "common/trace/shadow_heap.h"
#include "dart/trace/collector.h"

namespace jitscope::dart {

class RememberedSet {
 public:
  // Call it when a thread hands a block to the group's set. Any thread may.
  void note_block(void* set) { changed_set_ = set; }

  // Appends the objects that were remembered since the last call, and some older ones.
  void list_news(IsolateGroup* group, std::span<Thread* const> threads, std::vector<Object>& objects);

  void follow_collection() { seen_.clear(); }

 private:
  std::atomic<void*> changed_set_ = nullptr;
  std::unordered_map<const void*, int32_t> seen_;  // How many objects of each block.
};

// The collector gives the bit another meaning in an old object, so clear them before each collection.
class BarrierBits {
 public:
  void set(uint64_t address);
  void clear();

 private:
  uint64_t bit_ = member<uint64_t>(current_thread(), collector().barrier_mask);
  std::vector<uint64_t*> headers_;
};

// Checks the above by a walk of the whole heap. It appends the objects that are not `known` and refer to one
// of the program's, and returns the number of all objects.
size_t find_missed_holders(IsolateGroup* group, Heap* heap, const runtimes::ShadowHeap& known,
                           std::vector<Object>& holders);

}  // namespace jitscope::dart
