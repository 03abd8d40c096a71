#pragma once

#include "analysis/lifetimes.h"
#include "analysis/merlin/slots.h"

namespace jitscope::analysis {

// Lengths of lives, in bounded memory. They are kept exactly until there are 65,536 different ones, and from
// then on rounded down by at most 0.1%.
class Distribution {
 public:
  // An open life has lasted at least that long.
  void add(uint64_t length, bool is_open);

  bool is_rounded() const { return is_rounded_; }
  Percentiles percentiles() const;

 private:
  struct Counts {
    uint64_t closed = 0;
    uint64_t open = 0;
  };

  tsl::robin_map<uint64_t, Counts, MixingHash> counts_;
  bool is_rounded_ = false;
};

}  // namespace jitscope::analysis
