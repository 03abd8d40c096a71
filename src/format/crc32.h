#pragma once

// The checksum of chunks.

#include <cstdint>
#include <string_view>

namespace jitscope::format {

// The same CRC-32 as zlib's. The C library is loaded into other programs, so it cannot depend on zlib.
uint32_t crc32(std::string_view bytes);

}  // namespace jitscope::format
