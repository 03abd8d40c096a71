#pragma once

// The container of a recording: a file header, then chunks. A reader can check and decompress each chunk
// without the others.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace jitscope::format {

constexpr std::string_view kFileMagic = "\x89JITSCOPE\r\n\x1a";
constexpr uint32_t kVersion = 2;
constexpr size_t kFileHeaderSize = kFileMagic.size() + sizeof(kVersion);

constexpr std::string_view kChunkMagic = "JSCK";
constexpr uint32_t kMaxChunkSize = 256U << 20;

enum class Codec : uint32_t { raw = 0, zstd = 1 };

// The exact bytes in the file. The format is little-endian, and so is every machine that jitscope runs on.
struct ChunkHeader {
  std::array<char, 4> magic;
  Codec codec;
  uint32_t stored_size;
  uint32_t raw_size;
  uint64_t code_records_before;  // Tells a reader that skipped a chunk whether it missed code records.
  uint32_t payload_crc;
  uint32_t header_crc;
};
static_assert(sizeof(ChunkHeader) == 32);

std::string file_header();

// Turns records into the payload of a zstd chunk. It is a parameter so that a program that records itself
// needs no compressor.
using Compressor = std::string (*)(std::string_view records);

// Without a compressor, the chunk is raw.
std::string pack_chunk(std::string_view records, Compressor compress, uint64_t code_records_before);

// Returns nothing unless `bytes` starts with an intact header.
std::optional<ChunkHeader> parse_chunk_header(std::string_view bytes);

}  // namespace jitscope::format
