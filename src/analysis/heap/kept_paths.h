#pragma once

// Chooses the items of a tree that are needed to show the paths to some of them. Of a long path it keeps only
// the two ends, so a linked list of a million objects costs a few dozen items.

#include <cstdint>
#include <functional>
#include <vector>

namespace jitscope::analysis {

// Item 0 is the root.
class KeptPaths {
 public:
  static constexpr uint32_t kNotKept = UINT32_MAX;

  KeptPaths(size_t size, std::function<uint32_t(uint32_t)> parent_of);

  void keep(uint32_t item);

  // In the order in which they were kept. The root is the first.
  const std::vector<uint32_t>& items() const { return items_; }
  uint32_t index_of(uint32_t item) const { return places_[item].index; }

  // These two are for a kept item. The second gives its parent, or the ancestor before a gap in its path.
  uint32_t depth_of(uint32_t item) const { return places_[item].depth; }
  uint32_t index_above(uint32_t item) const;

 private:
  struct Place {
    uint32_t index = kNotKept;
    uint32_t depth = 0;   // 0 until it is known.
    uint32_t anchor = 0;  // The last item of the start of its path.
  };

  void locate(uint32_t item);
  void keep_up_from(uint32_t item, uint32_t steps);

  std::function<uint32_t(uint32_t)> parent_of_;
  std::vector<Place> places_;
  std::vector<uint32_t> items_ = {0};
};

}  // namespace jitscope::analysis
