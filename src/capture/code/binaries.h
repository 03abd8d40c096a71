#pragma once

#include <jitscope/jitscope.h>

#include <optional>

#include "format/records.h"

namespace jitscope::capture {

// Completes a host's description from the binary's headers in memory. Nothing if they are not there.
std::optional<format::Binary> describe_binary(const jitscope_binary& binary);

}  // namespace jitscope::capture
