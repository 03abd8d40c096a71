#pragma once

// Turns the file: URLs by which engines name scripts into paths.

#include <span>
#include <string_view>

namespace jitscope::runtimes {

// Writes the path of a file: URL to `buffer`, and returns it. Other text, or a URL that does not fit, is
// returned unchanged. Safe in a signal handler.
std::string_view path_of_url(std::string_view url, std::span<char> buffer);

}  // namespace jitscope::runtimes
