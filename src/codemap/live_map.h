#pragma once

// Ranges of addresses that one writer changes while any number of readers look them up.
//
//  - A reader never waits or retries, so it may be a signal handler that has interrupted the writer.
//  - A reader finds every range that is in the map for the whole of its lookup.
//  - Ranges must not overlap; the writer erases what is in the way.
//
// It is a B-tree whose nodes are replaced instead of changed. A copy is published by one store into its
// parent, unless it split or its first key changed; then the parent is copied too. So each key of an inner
// node is exactly the first below it, and a lookup never has to look left. Nodes are not merged, but they
// are allocated at their exact size. Replaced nodes are freed after a grace period.

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <vector>

#include "codemap/grace_period.h"

namespace jitscope {

class LiveMap {
 public:
  struct Range {
    uint64_t start = 0;
    uint64_t size = 0;
    void* value = nullptr;
  };

  // What find() gives stays valid while this exists.
  class Reader {
   public:
    explicit Reader(LiveMap& map) : map_(map), guard_(map.grace_) {}
    std::optional<Range> find(uint64_t address) const { return map_.find(address); }

   private:
    const LiveMap& map_;
    GracePeriod::Reader guard_;
  };

  constexpr LiveMap() = default;
  LiveMap(const LiveMap&) = delete;
  LiveMap& operator=(const LiveMap&) = delete;
  ~LiveMap();

  // The rest is for the writer. A change that throws std::bad_alloc has not happened.
  std::optional<Range> find(uint64_t address) const { return last_overlap(address, 1); }
  std::optional<Range> last_overlap(uint64_t start, uint64_t size) const;

  void insert(const Range& range) { change(range, true); }
  void erase(uint64_t start) { change({start}, false); }

  // Erases all ranges, and retires their values.
  void clear() noexcept;

  // Frees memory from operator new once no reader can have found it. For the values of erased ranges.
  void retire(void* memory) noexcept;

  void forget_readers() { grace_.forget_readers(); }

 private:
  struct Node;
  class Change;

  void change(const Range& range, bool inserts);
  void retire_tree(Node* node) noexcept;

  std::atomic<Node*> root_ = nullptr;
  GracePeriod grace_;
  std::vector<void*> retired_;  // In this phase.
  std::vector<void*> waiting_;  // In the one before.
};

}  // namespace jitscope
