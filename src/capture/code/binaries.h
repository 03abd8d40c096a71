#pragma once

#include <jitscope/jitscope.h>

#include <optional>

#include "format/records.h"

namespace jitscope::capture {

// Completes a host's description of a binary from the ELF headers in memory. Returns nothing if there are no
// headers at that address.
std::optional<format::Binary> describe_binary(const jitscope_binary& binary);

}  // namespace jitscope::capture
