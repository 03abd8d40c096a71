#pragma once

#include <algorithm>
#include <vector>

#include "base/clock.h"

namespace jitscope::analysis {

// A set of moments, such as those at which a thread was collecting.
class TimeSpans {
 public:
  // Spans must come in the order of their starts. They may overlap.
  void add(Nanos start, Nanos end) {
    if (!spans_.empty() && start <= spans_.back().end) {
      spans_.back().end = std::max(spans_.back().end, end);
    } else {
      spans_.push_back({start, end, until(start)});
    }
  }

  // How much of the set lies between two times.
  Nanos within(Nanos from, Nanos to) const { return to > from ? until(to) - until(from) : 0; }

 private:
  struct Span {
    Nanos start;
    Nanos end;
    Nanos earlier;  // The sum of the spans before it.
  };

  Nanos until(Nanos time) const {
    const auto next = std::partition_point(spans_.begin(), spans_.end(),
                                           [&](const Span& span) { return span.start < time; });
    if (next == spans_.begin()) return 0;
    const Span& span = *std::prev(next);
    return span.earlier + std::min(time, span.end) - span.start;
  }

  std::vector<Span> spans_;
};

}  // namespace jitscope::analysis
