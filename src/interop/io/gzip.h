#pragma once

// Compresses a buffer in the gzip format.

#include <string>
#include <string_view>

namespace jitscope::interop {

// Throws Error above 2 GiB.
std::string gzip(std::string_view input);

}  // namespace jitscope::interop
