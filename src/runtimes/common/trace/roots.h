#pragma once

// Finds changes to roots by comparing them with copies.

#include <map>
#include <span>

#include "common/trace/shadow_heap.h"

namespace jitscope::runtimes {

// Counts the roots of each object. The trace sees only whether an object has any, so a reference that moves
// from one root to another causes no event.
class RootCounts {
 public:
  RootCounts(ShadowHeap& heap, EventQueue& events) : heap_(heap), events_(events) {}

  ShadowHeap& heap() const { return heap_; }

  bool holds(ObjectId id) const { return id < counts_.size() && counts_[id].roots > 0; }

  // Points the root `held` at `target`.
  void set(ObjectId& held, ObjectId target);

  // Queues an event for each object that has lost its last root.
  void settle();

 private:
  struct Count {
    uint32_t roots : 31 = 0;
    uint32_t is_reported : 1 = 0;
  };

  ShadowHeap& heap_;
  EventQueue& events_;
  MappedVector<Count> counts_;
  MappedVector<ObjectId> dropped_;
};

// A stack, or other words whose number changes at their start. It does not call malloc.
class RootStack {
 public:
  // `is_precise` says that no word has the address of an object before that is born.
  void update(std::span<const uint64_t> words, RootCounts& counts, bool is_precise = false);

  // Drops the objects that are gone, and has the next update look at every word.
  void follow_collection(RootCounts& counts);

  // As of the last update.
  std::span<const ObjectId> targets() const { return std::span(targets_).last(size_); }

 private:
  MappedVector<uint64_t> words_;  // The last `size_` of both are in use.
  MappedVector<ObjectId> targets_;
  size_t size_ = 0;
  uint64_t page_epoch_ = 0;
};

// Roots that stay in one place, such as static fields and the engine's own tables.
class RootRanges {
 public:
  // `is_table` is for the runtime's tables of strings and types, which are large and seldom lose an entry.
  // Their whole pages are write-protected, and the partial pages at their ends are compared only now and
  // then. A root that is found late is harmless. A root that is dropped late delays the object's death by as
  // much.
  void add(const uint64_t* start, size_t count, bool is_table, RootCounts& counts);
  void remove(const uint64_t* start, RootCounts& counts);

  // These do not call malloc.
  void update(RootCounts& counts, bool is_thorough);
  void open_all(WriteGuard& guard);
  void follow_collection(RootCounts& counts);

  template <class Visit>
  void for_each_word(Visit visit) const {
    for (const auto& [start, count] : sizes_) {
      for (const uint64_t word : std::span(start, count)) visit(word);
    }
  }

 private:
  // Most ranges are a word or two, and a list of those is compared faster.
  struct Cell {
    const uint64_t* place;
    uint64_t word;
    ObjectId target;
  };

  struct Range {
    const uint64_t* start;
    std::vector<uint64_t> words;
    std::vector<ObjectId> targets;
    bool is_table = false;
    uint32_t quiet = 0;  // Comparisons since it changed.

    bool is_page() const { return is_table && words.size() == page_size() / 8; }
    uint64_t address() const { return reinterpret_cast<uint64_t>(start); }
    bool compare(RootCounts& counts);
  };

  std::map<const uint64_t*, size_t> sizes_;
  std::vector<Cell> cells_;
  std::vector<Range> ranges_;  // Those of tables come last.
  uint64_t updates_ = 0;
};

}  // namespace jitscope::runtimes
