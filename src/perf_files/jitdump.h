#pragma once

// Encodes a jitdump, the binary log of generated code that `perf inject --jit` reads. This is version 1 of
// the format, with times on CLOCK_MONOTONIC. Each function returns the bytes of whole records.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace jitscope::perf_files {

// Larger ranges are reservations rather than code, and a jitdump holds every byte.
constexpr uint64_t kMaxJitdumpCodeSize = uint64_t{64} << 20;

constexpr uint32_t kJitdumpMagic = 0x4a695444;
constexpr uint32_t kJitdumpHeaderSize = 40;
constexpr uint32_t kJitdumpPrefixSize = 16;  // Of a record.

enum class JitdumpType : uint32_t { load = 0, move = 1, debug_info = 2, close = 3, unwinding_info = 4 };

struct JitdumpCode {
  uint64_t time = 0;
  uint32_t pid = 0;
  uint32_t tid = 0;
  uint64_t start = 0;
  uint64_t size = 0;
  uint64_t index = 0;  // Unique in the file. A move names its code by it.
};

struct JitdumpLine {
  uint32_t offset = 0;
  uint32_t line = 0;
  std::string_view file;
};

std::string jitdump_header(uint64_t time, uint32_t pid);

// It ends in `code.size` zeros, for the caller to overwrite with the machine code.
std::string jitdump_load(const JitdumpCode& code, std::string_view symbol,
                         const std::vector<JitdumpLine>& lines);

// `code.start` is the new place.
std::string jitdump_move(const JitdumpCode& code, uint64_t from);

std::string jitdump_close(uint64_t time);

}  // namespace jitscope::perf_files
