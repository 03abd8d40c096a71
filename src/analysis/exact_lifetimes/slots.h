#pragma once

// Stores the references between objects for the Merlin algorithm in merlin.h.

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "analysis/model/number_map.h"

namespace jitscope::analysis {

// An object of the engine. Indexes are used again, with the next generation, so a reference that outlasts its
// object leads nowhere.
struct ObjectRef {
  uint32_t index = 0;
  uint32_t generation = 0;

  explicit operator bool() const { return index != 0; }
};

// The references of one object. Memory follows the slots that were stored to, whatever their numbers.
class Slots {
 public:
  ObjectRef& operator[](uint64_t slot) {
    if (slot < kRun) {
      if (slot >= near_.size()) near_.resize(slot + 1);
      return near_[slot];
    }
    if (!far_) far_ = std::make_unique<Far>();
    const auto [entry, is_new] = far_->indexes.try_emplace(slot / kRun, far_->runs.size());
    if (is_new) far_->runs.emplace_back();
    return far_->runs[entry->second][slot % kRun];
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const ObjectRef target : near_) visit(target);
    if (!far_) return;
    for (const auto& run : far_->runs) {
      for (const ObjectRef target : run) visit(target);
    }
  }

  size_t size() const { return near_.size() + (far_ ? far_->runs.size() * kRun : 0); }

  void clear() {
    near_.clear();
    far_.reset();
  }

 private:
  static constexpr uint64_t kRun = 32;

  struct Far {
    NumberMap<size_t> indexes;
    std::vector<std::array<ObjectRef, kRun>> runs;
  };

  std::vector<ObjectRef> near_;
  std::unique_ptr<Far> far_;
};

}  // namespace jitscope::analysis
