#pragma once

// Reads the warning records of every release. The oldest have only a message, so their `unrecorded` field is
// worked out here from the wording that those releases used. No other code may look at a warning's text.

#include <optional>
#include <string_view>

#include "format/records.h"

namespace jitscope::analysis {

// Returns nothing for a malformed record. The message points into `payload`.
std::optional<format::Warning> read_warning(std::string_view payload);

}  // namespace jitscope::analysis
