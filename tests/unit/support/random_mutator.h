#pragma once

// A small runtime that does random things to its heap, and reports them through the C API. It knows the true
// lifetimes, because it marks the heap after every allocation.

#include <jitscope/jitscope.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "support/random.h"

namespace jitscope::testing {

class RandomMutator {
 public:
  using Id = uint32_t;  // The ordinal of its birth; 0 is null.

  struct Truth {
    uint64_t size = 0;
    uint64_t last = 0;  // The clock when it was last reachable.
    uint64_t freed = UINT64_MAX;
    bool is_alive = false;
  };

  // How often the hard cases came up.
  struct Seen {
    uint64_t revivals = 0;
    uint64_t kept_by_ephemerons = 0;
    uint64_t moves = 0;
    uint64_t kept_by_the_dead = 0;
  };

  explicit RandomMutator(uint64_t seed) : random_(seed), has_ephemerons_(seed % 4 != 0) {}

  uint64_t clock() const { return objects_.size() - 1; }
  const Truth& truth(uint64_t id) const { return objects_[id].truth; }
  const Seen& seen() const { return seen_; }

  void step() {
    const uint64_t choice = random_.below(100);
    if (choice < 30) return allocate();
    if (choice < 62) return store(pick(), pick());
    if (choice < 66) return copy(pick(), pick());
    if (choice < 72) return set_root(any_of(globals_), pick());
    if (choice < 86) return void(any_of(stack_) = pick());
    if (choice < 89) return void(any_of(weak_) = pick());
    if (choice < 91) return revive(any_of(weak_));
    if (choice < 98) return set_ephemeron(pick(), pick(), pick());
    if (random_.one_in(4)) collect(random_.one_in(4));
  }

  void finish() {
    for (const Id id : stack_) set_root(globals_.emplace_back(), id);
    for (const Id id : mark(roots())) objects_[id].truth.is_alive = true;
  }

 private:
  struct Object {
    uint64_t address = 0;
    std::vector<Id> slots;
    std::map<uint64_t, std::pair<Id, Id>> ephemerons;
    bool is_old = false;
    bool has_finalizer = false;
    uint64_t mark = 0;
    Truth truth;
  };

  template <class List>
  Id& any_of(List& list) {
    return list[random_.below(list.size())];
  }

  uint64_t at(Id id) const { return objects_[id].address; }

  // Null, or an object that the program can reach.
  Id pick() {
    Id id = random_.one_in(2) ? any_of(stack_) : any_of(globals_);
    while (id != 0 && !random_.one_in(3)) {
      Object& object = objects_[id];
      Id next = object.slots.empty() ? 0 : any_of(object.slots);
      for (const auto& [slot, entry] : object.ephemerons) {
        if (std::count(stack_.begin(), stack_.end(), entry.first) > 0) next = entry.second;
      }
      if (next == 0) break;
      id = next;
    }
    return random_.one_in(10) ? 0 : id;
  }

  void allocate() {
    const auto id = static_cast<Id>(objects_.size());
    Object& object = objects_.emplace_back();
    object.address = top_ += 16;
    object.slots.resize(random_.one_in(40) ? 70 : random_.below(4));
    object.has_finalizer = random_.one_in(50);
    object.truth = {16 + 8 * object.slots.size(), id};
    held_.push_back(id);
    jitscope_trace_born(object.address, object.truth.size, 0);
    observe();
    if (!random_.one_in(8)) any_of(stack_) = id;
  }

  // The stack is not told of changes, only shown.
  void observe() {
    std::vector<uint64_t> addresses;
    addresses.reserve(stack_.size());
    for (const Id id : stack_) addresses.push_back(at(id));
    jitscope_trace_held(addresses.data(), addresses.size());
    for (const Id id : mark(roots())) objects_[id].truth.last = clock();
  }

  void store(Id holder, Id value) {
    std::vector<Id>& slots = objects_[holder].slots;
    if (slots.empty()) return;
    const uint64_t slot = random_.below(slots.size());
    jitscope_trace_store(at(holder), slot, at(std::exchange(slots[slot], value)), at(value));
  }

  void copy(Id to, Id from) {
    const std::vector<Id> source = objects_[from].slots;
    std::vector<Id>& slots = objects_[to].slots;
    const size_t count = from != 0 ? std::min(source.size(), slots.size()) : slots.size();
    const size_t first = slots.size() - count;
    std::vector<uint64_t> before;
    std::vector<uint64_t> after;
    for (size_t i = 0; i < count; ++i) {
      before.push_back(at(std::exchange(slots[first + i], from != 0 ? source[i] : 0)));
      after.push_back(at(slots[first + i]));
    }
    jitscope_trace_copy(at(to), first, before.data(), from != 0 ? after.data() : nullptr, count);
  }

  void set_root(Id& root, Id value) { jitscope_trace_root(at(std::exchange(root, value)), at(value)); }

  void set_ephemeron(Id table, Id key, Id value) {
    if (!has_ephemerons_ || table == 0) return;
    const uint64_t slot = random_.below(2);
    if (key == 0 || value == 0) {
      objects_[table].ephemerons.erase(slot);
      return void(jitscope_trace_weak_cleared(at(table), slot));
    }
    objects_[table].ephemerons[slot] = {key, value};
    jitscope_trace_ephemeron(at(table), slot, at(key), at(value));
  }

  void revive(Id id) {
    if (id == 0) return;
    seen_.revivals += objects_[id].truth.last < clock() ? 1 : 0;
    const uint64_t address = at(id);
    jitscope_trace_revived(&address, 1);
    set_root(globals_.emplace_back(), id);
    observe();
    set_root(any_of(globals_), id);
    set_root(globals_.back(), 0);
    globals_.pop_back();
  }

  std::vector<Id> roots() const {
    std::vector<Id> roots = globals_;
    roots.insert(roots.end(), stack_.begin(), stack_.end());
    return roots;
  }

  std::vector<Id> mark(const std::vector<Id>& roots) {
    ++mark_;
    std::vector<Id> marked;
    const auto reach = [&](Id id) {
      const bool is_new = id != 0 && std::exchange(objects_[id].mark, mark_) != mark_;
      if (is_new) marked.push_back(id);
      return is_new;
    };
    for (const Id id : roots) reach(id);
    for (size_t done = 0; done < marked.size();) {
      for (; done < marked.size(); ++done) {
        for (const Id id : objects_[marked[done]].slots) reach(id);
      }
      for (size_t i = 0; i < done; ++i) {
        for (const auto& [slot, entry] : objects_[marked[i]].ephemerons) {
          if (objects_[entry.first].mark == mark_ && reach(entry.second)) ++seen_.kept_by_ephemerons;
        }
      }
    }
    return marked;
  }

  // It compacts what it looks at, so an object often moves to where another was.
  void collect(bool is_full) {
    std::vector<Id> kept = roots();
    std::copy_if(held_.begin(), held_.end(), std::back_inserter(kept),
                 [&](Id id) { return !is_full && objects_[id].is_old; });
    mark(kept);
    std::vector<Id> finalized;
    for (const Id id : held_) {
      if (objects_[id].mark != mark_ && std::exchange(objects_[id].has_finalizer, false))
        finalized.push_back(id);
    }
    kept.insert(kept.end(), finalized.begin(), finalized.end());
    mark(kept);

    const auto is_dead = [&](Id id) { return id != 0 && objects_[id].mark != mark_; };
    std::replace_if(weak_.begin(), weak_.end(), is_dead, 0);
    jitscope_trace_collection_begin();
    for (const Id id : held_) {
      std::erase_if(objects_[id].ephemerons, [&](const auto& entry) {
        if (is_dead(id) || !is_dead(entry.second.first)) return false;
        jitscope_trace_weak_cleared(at(id), entry.first);
        return true;
      });
    }
    top_ = 0;
    for (const Id id : held_) {
      Object& object = objects_[id];
      if (is_dead(id)) {
        jitscope_trace_freed(&object.address, 1);
        object = {.truth = {object.truth.size, object.truth.last, clock()}};
        continue;
      }
      seen_.kept_by_the_dead += !object.is_old && object.truth.last < clock() ? 1 : 0;
      object.is_old = true;
      if (object.address == (top_ += 16)) continue;
      jitscope_trace_moved(std::exchange(object.address, top_), top_);
      ++seen_.moves;
    }
    std::erase_if(held_, is_dead);
    jitscope_trace_collection_end();
    for (const Id id : finalized) revive(id);
  }

  Random random_;
  bool has_ephemerons_;
  std::vector<Object> objects_ = {Object()};
  std::vector<Id> held_;  // Those that have not been freed.
  std::vector<Id> globals_ = std::vector<Id>(12);
  std::array<Id, 4> stack_{};
  std::array<Id, 16> weak_{};
  uint64_t top_ = 0;
  uint64_t mark_ = 0;
  Seen seen_;
};

}  // namespace jitscope::testing
