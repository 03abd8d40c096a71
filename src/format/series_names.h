#pragma once

// The names of the files in a series, which is what `record --rotate` writes.

#include <cstdint>
#include <string>
#include <string_view>

namespace jitscope::format {

// "app.jitscope" and "7" give "app.7.jitscope".
std::string part_name(const std::string& output, std::string_view number);

// The highest number among the existing files of that series, or 0 if there are none.
uint64_t last_part_on_disk(const std::string& output);

}  // namespace jitscope::format
