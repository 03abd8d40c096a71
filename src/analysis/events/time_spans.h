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

  // The start and the end of the last span that starts before `time`; both 0 if there is none.
  std::pair<Nanos, Nanos> last_before(Nanos time) const {
    const Span span = find(time);
    return {span.start, span.end};
  }

 private:
  struct Span {
    Nanos start;
    Nanos end;
    Nanos earlier;  // The sum of the spans before it.
  };

  Span find(Nanos time) const {
    const auto next = std::partition_point(spans_.begin(), spans_.end(),
                                           [&](const Span& span) { return span.start < time; });
    return next != spans_.begin() ? *std::prev(next) : Span{};
  }

  Nanos until(Nanos time) const {
    const Span span = find(time);
    return span.earlier + std::min(time, span.end) - span.start;
  }

  std::vector<Span> spans_;
};

}  // namespace jitscope::analysis
