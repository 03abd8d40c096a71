#pragma once

// Copies the source lines around hot lines into a page's data.

#include "cli/common/report.h"

namespace jitscope::cli {

// Writes `source`, which has the text of those lines and their neighbours by number, and `changed`, which
// says that the file is newer than `recorded`. It writes nothing if the file is not at hand.
void write_excerpt(JsonWriter& json, const std::string& path, const std::set<uint32_t>& lines,
                   Nanos recorded);

}  // namespace jitscope::cli
