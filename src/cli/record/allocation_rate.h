#pragma once

// Parses the values of --allocs and --alloc-probability.

#include <string>

#include "capture/transport/protocol.h"

namespace jitscope::cli {

// Both throw an Error that names the valid range.
capture::AllocationOptions parse_interval(const std::string& text);
capture::AllocationOptions parse_probability(const std::string& text);

}  // namespace jitscope::cli
