#pragma once

// Collects the lifetimes of any number of objects in bounded memory, and gives their percentiles.

#include "analysis/objects/lifetimes.h"

namespace jitscope::analysis {

// Lengths of lives, in bounded memory. They are kept exactly until there are 65,536 different ones, and from
// then on rounded down by at most 0.1%.
class Distribution {
 public:
  // An open life has lasted at least that long.
  void add(uint64_t length, bool is_open);

  bool is_rounded() const { return settled().is_rounded_; }
  Percentiles percentiles() const;

 private:
  struct Entry {
    uint64_t length;
    uint64_t is_open : 1;
    uint64_t count : 63;

    std::pair<uint64_t, bool> key() const { return {length, is_open != 0}; }
  };

  void merge();
  Distribution settled() const;

  // Most sites are touched too seldom to stay in the cache, so lengths are appended, and merged now and then.
  std::vector<Entry> entries_;
  size_t merged_ = 0;
  bool is_rounded_ = false;
};

}  // namespace jitscope::analysis
