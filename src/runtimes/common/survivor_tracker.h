#pragma once

// Follows sampled objects from allocation to death, and reports their promotions and deaths to the C API.
// An adapter supplies only what is special to its engine: a weak handle, and a way to look through it.

#include <jitscope/jitscope.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <unordered_map>
#include <utility>

namespace jitscope::runtimes {

// What an adapter finds behind a weak handle after a collection.
struct ObjectState {
  enum Kind : uint8_t { kDead, kYoung, kOld };

  static ObjectState dead() { return {kDead, 0}; }
  static ObjectState young() { return {kYoung, 0}; }
  static ObjectState old(uint64_t address) { return {kOld, address}; }

  Kind kind;
  uint64_t address;  // Of an old object, or 0 if the engine does not say.
};

// What the recording is told about an object that the tracker stops following.
enum class Outcome : uint8_t {
  alive,      // Nothing, so the object counts as alive at exit.
  freed,      // It died now.
  abandoned,  // Its lifetime is unknown.
};

// For a heap that the calling thread destroys. A worker's objects die with its heap. The main thread's heap
// ends with the program, so its objects count as alive at exit.
Outcome outcome_at_heap_end();

void report_ends(std::span<const uint64_t> ids, Outcome outcome);

// Collects reports in its own storage and sends them in batches. The destructor sends the rest.
class SurvivorReports {
 public:
  explicit SurvivorReports(Outcome outcome) : outcome_(outcome) {}
  SurvivorReports(const SurvivorReports&) = delete;
  SurvivorReports& operator=(const SurvivorReports&) = delete;
  ~SurvivorReports() { flush(); }

  void promoted(uint64_t id, uint64_t address);
  void ended(uint64_t id);

 private:
  static constexpr size_t kBatchSize = 256;

  void flush();

  Outcome outcome_;
  size_t promoted_count_ = 0;
  size_t ended_count_ = 0;
  std::array<jitscope_move, kBatchSize> promoted_;
  std::array<uint64_t, kBatchSize> ended_;
};

// A handle with a `key` member can be looked up by that key, at the cost of a hash table.
template <class Handle>
concept KeyedHandle = requires(const Handle& handle) {
  uint64_t{handle.key};
};

// - Each object is reported as promoted at most once, and as ended at most once.
// - A sweep of the young objects does not visit the old ones.
// - The tracker takes no lock. An adapter that shares one between threads brings its own.
// - Only add() allocates. Without keys a sweep does not free memory either, so it may run while other threads
//   are suspended inside malloc.
//
// The adapter calls jitscope_heap_collected itself, after the sweeps of a collection.
template <class Handle>
class SurvivorTracker {
 public:
  struct Entry {
    uint64_t id;
    Handle handle;
  };

  struct Range {
    using Iterator = std::deque<Entry>::const_iterator;
    Iterator begin() const { return first; }
    Iterator end() const { return last; }
    size_t size() const { return last - first; }

    Iterator first;
    Iterator last;
  };

  // `id` is from jitscope_object_allocated, and 0 is ignored. An earlier object with the same key is
  // abandoned. If memory runs out, the new object is abandoned and std::bad_alloc is thrown.
  void add(uint64_t id, const Handle& handle, bool in_nursery) {
    if (id == 0) return;
    if constexpr (KeyedHandle<Handle>) remove(handle.key, Outcome::abandoned);
    try {
      entries_.resize(end_);
      entries_.push_back({id, handle});
      if constexpr (KeyedHandle<Handle>) positions_.emplace(handle.key, end_);
    } catch (...) {
      report_ends({&id, 1}, Outcome::abandoned);
      throw;
    }
    if (!in_nursery) exchange(end_, old_end_++);
    ++end_;
  }

  // These call `look(Handle&)`, which returns an ObjectState, for each object of a generation. It may update
  // the handle but not its key, and must neither throw nor use the tracker. An old object stays old.
  template <class Look>
  void sweep_young(const Look& look) {
    sweep(old_end_, end_, look);
  }
  template <class Look>
  void sweep_old(const Look& look) {
    sweep(0, old_end_, look);
  }

  // For an engine that reports each death itself. An unknown key is ignored.
  void remove(uint64_t key, Outcome outcome) requires KeyedHandle<Handle> {
    const auto found = positions_.find(key);
    if (found == positions_.end()) return;
    size_t gap = found->second;
    report_ends({&entries_[gap].id, 1}, outcome);
    positions_.erase(found);
    if (gap < old_end_) {
      move(--old_end_, gap);
      gap = old_end_;
    }
    move(--end_, gap);
  }

  // Null for an unknown key. Any change to the tracker invalidates the pointer.
  Entry* find(uint64_t key) requires KeyedHandle<Handle> {
    const auto found = positions_.find(key);
    return found != positions_.end() ? &entries_[found->second] : nullptr;
  }

  // As of the last sweep. False for an unknown key.
  bool is_young(uint64_t key) const requires KeyedHandle<Handle> {
    const auto found = positions_.find(key);
    return found != positions_.end() && found->second >= old_end_;
  }

  // Stops following every object.
  void clear(Outcome outcome) {
    SurvivorReports reports(outcome);
    for (const Entry& entry : all()) reports.ended(entry.id);
    entries_.clear();
    positions_.clear();
    old_end_ = end_ = 0;
  }

  Range young() const { return part(old_end_, end_); }
  Range old() const { return part(0, old_end_); }
  Range all() const { return part(0, end_); }

 private:
  Range part(size_t first, size_t last) const { return {entries_.begin() + first, entries_.begin() + last}; }

  // Looks at the entries from `first` to before `last`, and closes the gaps that the dead leave.
  template <class Look>
  void sweep(size_t first, size_t last, const Look& look) {
    SurvivorReports reports(Outcome::freed);
    const size_t first_young = std::exchange(old_end_, std::min(old_end_, first));
    size_t kept = first;
    for (size_t i = first; i < end_; ++i) {
      Entry& entry = entries_[i];
      const ObjectState state = i < last ? look(entry.handle) : ObjectState::young();
      if (state.kind == ObjectState::kDead) {
        reports.ended(entry.id);
        if constexpr (KeyedHandle<Handle>) positions_.erase(entry.handle.key);
        continue;
      }
      const bool is_promoted = i >= first_young && state.kind == ObjectState::kOld;
      if (is_promoted) reports.promoted(entry.id, state.address);
      move(i, kept);
      if (i < first_young || is_promoted) exchange(kept, old_end_++);
      ++kept;
    }
    end_ = kept;
  }

  void move(size_t from, size_t to) {
    if (from == to) return;
    entries_[to] = entries_[from];
    note_position(to);
  }

  void exchange(size_t one, size_t other) {
    if (one == other) return;
    std::swap(entries_[one], entries_[other]);
    note_position(one);
    note_position(other);
  }

  void note_position([[maybe_unused]] size_t position) {
    if constexpr (KeyedHandle<Handle>) positions_.find(entries_[position].handle.key)->second = position;
  }

  std::deque<Entry> entries_;  // The old objects, then the young ones, then unused entries that add() frees.
  size_t old_end_ = 0;
  size_t end_ = 0;
  std::unordered_map<uint64_t, size_t> positions_;  // By key. Empty if handles have none.
};

}  // namespace jitscope::runtimes
