#pragma once

// Derives the heap size over time, and a model of nursery survival, from the exact lifetimes of one process.
// Memory use does not grow with the number of objects.

#include <array>
#include <vector>

#include "analysis/exact_lifetimes/life.h"

namespace jitscope::analysis {

// The heap at evenly spaced allocations.
class HeapCurve {
 public:
  struct Point {
    AllocationPoint at;
    uint64_t live = 0;  // Reachable bytes.
    uint64_t held = 0;  // With the garbage that the collector had yet to free.
  };

  void add(const AllocationPoint& at);
  void add(const Life& life);

  std::vector<Point> points() const;

 private:
  static constexpr size_t kMaxPoints = 512;

  // Point i is at the clock (i + 1) * step_. Its sizes are differences from the point before, and the last
  // one is yet to come.
  std::vector<Point> changes_ = {Point()};
  uint64_t step_ = 1;
};

// How much a nursery would have to copy, if it were emptied each time that its size has been allocated.
class NurseryModel {
 public:
  struct Row {
    uint64_t size = 0;
    uint64_t collections = 0;
    uint64_t collected = 0;  // The bytes that met one of them.
    uint64_t survived = 0;
  };

  void add(const Life& life);

  // A row for each power of two that would have filled up.
  std::vector<Row> rows(uint64_t allocated) const;

 private:
  static constexpr unsigned kSmallestShift = 12;
  static constexpr unsigned kSizes = 22;

  struct Sums {
    uint64_t survived = 0;
    uint64_t last_filling = 0;  // The latest in which an object was born, and the bytes of those.
    uint64_t last_bytes = 0;
  };

  std::array<Sums, kSizes> sums_{};
  uint64_t bytes_ = 0;
};

}  // namespace jitscope::analysis
