#include "dart/code/code_source_map.h"

#include <map>
#include <optional>

namespace jitscope::dart {
namespace {

enum Operation { kChangeToken, kAdvance, kPushFunction, kPopFunction, kNullCheck };

constexpr int32_t kPrologueToken = -12;

// Seven bits to a byte, lowest first. The last byte has its top bit set, and is signed around 192.
std::optional<int32_t> read_number(std::span<const uint8_t>& bytes) {
  uint32_t value = 0;
  for (unsigned shift = 0; !bytes.empty() && shift < 32; shift += 7) {
    const uint32_t byte = bytes.front();
    bytes = bytes.subspan(1);
    if (byte >= 128) return static_cast<int32_t>(value | (byte - 192) << shift);
    value |= byte << shift;
  }
  return std::nullopt;
}

}  // namespace

CodeSourceMap decode_source_map(std::span<const uint8_t> bytes, size_t function_count, size_t code_size) {
  CodeSourceMap map;
  std::map<CodeSourceMap::Call, uint32_t> numbers;
  CodeSourceMap::Range next{.token = kPrologueToken};
  while (!bytes.empty()) {
    const std::optional<int32_t> number = read_number(bytes);
    if (!number) return {};
    const auto argument = static_cast<uint32_t>(*number >> 3);
    switch (*number & 7) {
      case kChangeToken: next.token = static_cast<int32_t>(next.token + argument); break;
      case kAdvance:
        if (argument > code_size - next.offset) return {};
        map.ranges.push_back(next);
        next.offset += argument;
        break;
      case kPushFunction: {
        if (argument >= function_count) return {};
        const auto [entry, is_new] =
            numbers.try_emplace({argument, next.call, next.token}, map.calls.size() + 1);
        if (is_new) map.calls.push_back(entry->first);
        next.call = entry->second;
        next.token = kPrologueToken;
        break;
      }
      case kPopFunction:
        if (next.call == 0) return {};
        next.token = map.calls[next.call - 1].token;
        next.call = map.calls[next.call - 1].caller;
        break;
      case kNullCheck: break;
      default: return {};
    }
  }
  if (!map.ranges.empty()) map.ranges.push_back(next);
  return map;
}

}  // namespace jitscope::dart
