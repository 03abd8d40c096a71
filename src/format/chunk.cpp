#include "format/chunk.h"

#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include <cstddef>
#include <cstring>
#include <memory>

#include "format/error.h"

namespace jitscope::format {
namespace {

// The recorder shares the machine with the program, so speed counts for more than size.
constexpr int kCompressionLevel = 1;

uint32_t checksum(const void* bytes, size_t size) {
  return static_cast<uint32_t>(crc32_z(0, static_cast<const Bytef*>(bytes), size));
}

uint32_t header_checksum(const ChunkHeader& header) {
  return checksum(&header, offsetof(ChunkHeader, header_crc));
}

std::string compress(std::string_view records) {
  std::string stored(ZSTD_compressBound(records.size()), '\0');
  // A new context for each chunk would cost more in page faults than compressing it does.
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                                ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  const size_t size = ZSTD_compressCCtx(context.get(), stored.data(), stored.size(), records.data(),
                                        records.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw Error(fmt::format("cannot compress: {}", ZSTD_getErrorName(size)));
  stored.resize(size);
  return stored;
}

}  // namespace

std::string file_header() {
  return std::string(kFileMagic).append(reinterpret_cast<const char*>(&kVersion), sizeof kVersion);
}

std::string pack_chunk(std::string_view records, Codec codec, uint64_t code_records_before) {
  const std::string stored = codec == Codec::zstd ? compress(records) : std::string(records);
  ChunkHeader header{.codec = codec,
                     .stored_size = static_cast<uint32_t>(stored.size()),
                     .raw_size = static_cast<uint32_t>(records.size()),
                     .code_records_before = code_records_before,
                     .payload_crc = checksum(stored.data(), stored.size())};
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

std::string unpack_chunk(const ChunkHeader& header, std::string_view payload) {
  if (checksum(payload.data(), payload.size()) != header.payload_crc) throw Error("wrong checksum");
  if (header.codec == Codec::raw) return std::string(payload);
  if (header.codec != Codec::zstd) throw Error("unknown compression");
  std::string records(header.raw_size, '\0');
  if (ZSTD_decompress(records.data(), records.size(), payload.data(), payload.size()) != records.size()) {
    throw Error("it does not decompress");
  }
  return records;
}

}  // namespace jitscope::format
