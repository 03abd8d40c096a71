#pragma once

// Lists the calls, collections, compiles, deopts and markers of a profile in one form, for the exporters that
// have a timeline.

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/model/profile.h"

namespace jitscope::interop {

struct ThreadEvent {
  enum class Kind { call, gc, compile, deopt, marker };

  Kind kind;
  analysis::ThreadId thread = 0;
  Nanos time = 0;
  std::optional<Nanos> duration;
  std::string_view subject;  // The name of the function, of the kind of collection, or of the marker.
  std::string_view detail;   // The reason, the tier, or the marker's own.
  const analysis::Function* function = nullptr;
};

// In the order of the kinds. They borrow the names of functions from `names`, which is by FunctionId.
std::vector<ThreadEvent> thread_events(const analysis::Profile& profile, std::span<const std::string> names);

}  // namespace jitscope::interop
