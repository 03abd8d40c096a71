#include "format/compression.h"

#include <fmt/core.h>
#include <zstd.h>

#include <memory>

#include "base/error.h"
#include "format/crc32.h"

namespace jitscope::format {

std::string compress_zstd(std::string_view records) {
  // The recorder shares the machine with the program, so speed counts for more than size.
  constexpr int kLevel = 1;
  std::string stored(ZSTD_compressBound(records.size()), '\0');
  // A new context for each chunk would cost more in page faults than compressing it does.
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                                ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  const size_t size =
      ZSTD_compressCCtx(context.get(), stored.data(), stored.size(), records.data(), records.size(), kLevel);
  if (ZSTD_isError(size) != 0) throw Error(fmt::format("cannot compress: {}", ZSTD_getErrorName(size)));
  stored.resize(size);
  return stored;
}

std::string unpack_chunk(const ChunkHeader& header, std::string_view payload) {
  if (crc32(payload) != header.payload_crc) throw Error("wrong checksum");
  if (header.codec == Codec::raw) return std::string(payload);
  if (header.codec != Codec::zstd) throw Error("unknown compression");
  std::string records(header.raw_size, '\0');
  if (ZSTD_decompress(records.data(), records.size(), payload.data(), payload.size()) != records.size()) {
    throw Error("it does not decompress");
  }
  return records;
}

}  // namespace jitscope::format
