#pragma once

#include <string>

#include "capture/transport/protocol.h"

namespace jitscope::cli {

// The values of --allocs and --alloc-probability. These throw Error with the valid range.
capture::AllocationOptions parse_interval(const std::string& text);
capture::AllocationOptions parse_probability(const std::string& text);

}  // namespace jitscope::cli
