#pragma once

#include <cstdint>
#include <string_view>

namespace jitscope::format {

// The same as zlib's, which a library that is loaded into other programs cannot depend on.
uint32_t crc32(std::string_view bytes);

}  // namespace jitscope::format
