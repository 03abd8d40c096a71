#pragma once

// Compresses and decompresses chunks with zstd. Only the jitscope program links this; the C library does not.

#include <string>
#include <string_view>

#include "format/chunk.h"

namespace jitscope::format {

std::string compress_zstd(std::string_view records);

// Throws Error with the cause if the payload is damaged.
std::string unpack_chunk(const ChunkHeader& header, std::string_view payload);

}  // namespace jitscope::format
