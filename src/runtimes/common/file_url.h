#pragma once

#include <span>
#include <string_view>

namespace jitscope::runtimes {

// The path of a file: URL, written to `buffer`. Anything else, or too long a URL, is returned as it is. Safe
// in a signal handler.
std::string_view path_of_url(std::string_view url, std::span<char> buffer);

}  // namespace jitscope::runtimes
