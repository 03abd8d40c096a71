#pragma once

// Adds up the hot spots of successive profiles. Its memory is bounded: beyond its capacity, it forgets the
// rows that have had the least time, though their time stays in the whole.

#include <array>
#include <map>
#include <string>
#include <vector>

#include "analysis/cpu/hot_spots.h"

namespace jitscope::cli {

class LiveTable {
 public:
  // In the order of the screen. "Recent" is the last profile, and the others count from the last reset.
  enum Column : size_t { kRecentSelf, kRecentTotal, kSelf, kTotal };

  struct Row {
    const analysis::Function* function = nullptr;
    std::array<Nanos, 4> times{};  // By Column.
  };

  struct Span {
    Nanos length = 0;
    Nanos sampled = 0;
    uint64_t samples = 0;
  };

  explicit LiveTable(analysis::Granularity granularity, size_t capacity = 20'000)
      : granularity_(granularity), capacity_(capacity) {}

  void add(const analysis::Profile& profile);
  void reset();

  // The rows are valid until the table changes. With `is_own`, they are only the program's own functions, and
  // their self time includes the builtins and native code that they call.
  std::vector<Row> hottest(Column order, size_t limit, bool is_own = false) const;

  const Span& recent() const { return recent_; }
  const Span& all() const { return all_; }

 private:
  struct Times {
    Nanos self = 0;
    Nanos own = 0;
    Nanos total = 0;
  };

  struct Entry {
    Times recent;
    Times all;
  };

  void forget_coldest();

  analysis::Granularity granularity_;
  size_t capacity_;
  std::map<analysis::Function, Entry> rows_;
  Span recent_;
  Span all_;
};

}  // namespace jitscope::cli
