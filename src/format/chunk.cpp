#include "format/chunk.h"

#include <cstddef>
#include <cstring>

#include "format/crc32.h"

namespace jitscope::format {
namespace {

uint32_t header_checksum(const ChunkHeader& header) {
  return crc32({reinterpret_cast<const char*>(&header), offsetof(ChunkHeader, header_crc)});
}

}  // namespace

std::string file_header() {
  return std::string(kFileMagic).append(reinterpret_cast<const char*>(&kVersion), sizeof kVersion);
}

std::string pack_chunk(std::string_view records, Compressor compress, uint64_t code_records_before) {
  const std::string stored = compress != nullptr ? compress(records) : std::string(records);
  ChunkHeader header{.codec = compress != nullptr ? Codec::zstd : Codec::raw,
                     .stored_size = static_cast<uint32_t>(stored.size()),
                     .raw_size = static_cast<uint32_t>(records.size()),
                     .code_records_before = code_records_before,
                     .payload_crc = crc32(stored)};
  kChunkMagic.copy(header.magic.data(), header.magic.size());
  header.header_crc = header_checksum(header);
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + stored;
}

std::optional<ChunkHeader> parse_chunk_header(std::string_view bytes) {
  ChunkHeader header{};
  if (bytes.size() < sizeof header || !bytes.starts_with(kChunkMagic)) return std::nullopt;
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.header_crc != header_checksum(header)) return std::nullopt;
  if (header.stored_size > kMaxChunkSize || header.raw_size > kMaxChunkSize) return std::nullopt;
  return header;
}

}  // namespace jitscope::format
