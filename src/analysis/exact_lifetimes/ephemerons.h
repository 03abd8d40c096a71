#pragma once

// Tracks the entries of weak tables for the Merlin algorithm in merlin.h.

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "analysis/exact_lifetimes/slots.h"

namespace jitscope::analysis {

// An ephemeron holds its value while it exists and both its table and its key are reachable. A pass goes back
// in time, so it reaches the value once it has met all three.
class Ephemerons {
 public:
  bool empty() const { return entries_.empty(); }
  size_t size() const { return entries_.size(); }

  void open(ObjectRef table, uint64_t slot, ObjectRef key, ObjectRef value) {
    open_[{table.index, slot}] = static_cast<uint32_t>(entries_.size());
    entries_.push_back({table, key, value, slot});
  }

  // The entry that was in the slot. It stays until the next pass, which must be told when it gets that far.
  std::optional<uint32_t> close(ObjectRef table, uint64_t slot) {
    const auto found = open_.extract({table.index, slot});
    if (found.empty()) return std::nullopt;
    entries_[found.mapped()].is_open = false;
    return found.mapped();
  }

  // `watch` gets each object of which `meet_object` must be told.
  template <class Watch>
  void begin_pass(Watch watch) {
    watchers_.clear();
    for (uint32_t number = 0; number < entries_.size(); ++number) {
      Entry& entry = entries_[number];
      entry.unmet = entry.is_open ? 2 : 3;
      for (const ObjectRef object : {entry.table, entry.key}) {
        watchers_.emplace_back(object.index, number);
        watch(object.index);
      }
    }
    std::sort(watchers_.begin(), watchers_.end());
  }

  template <class Reach>
  void meet_object(uint32_t index, Reach reach) {
    for (auto watcher = std::lower_bound(watchers_.begin(), watchers_.end(), std::pair(index, 0U));
         watcher != watchers_.end() && watcher->first == index; ++watcher)
      meet_entry(watcher->second, reach);
  }

  template <class Reach>
  void meet_entry(uint32_t number, Reach reach) {
    if (--entries_[number].unmet == 0) reach(entries_[number].value);
  }

  // Drops the closed entries, and those with a part that is gone.
  template <class Exists>
  void end_pass(Exists exists) {
    uint32_t kept = 0;
    for (const Entry& entry : entries_) {
      if (!entry.is_open) continue;
      const auto place = open_.find({entry.table.index, entry.slot});
      if (exists(entry.table) && exists(entry.key) && exists(entry.value)) {
        place->second = kept;
        entries_[kept++] = entry;
      } else {
        open_.erase(place);
      }
    }
    entries_.resize(kept);
  }

 private:
  struct Entry {
    ObjectRef table;
    ObjectRef key;
    ObjectRef value;
    uint64_t slot = 0;
    bool is_open = true;
    uint8_t unmet = 0;
  };

  std::vector<Entry> entries_;
  std::map<std::pair<uint32_t, uint64_t>, uint32_t> open_;  // By table and slot.
  std::vector<std::pair<uint32_t, uint32_t>> watchers_;     // An object, and an entry that waits for it.
};

}  // namespace jitscope::analysis
