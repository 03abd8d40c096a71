#include "dart/code/code_source_map.h"

#include <algorithm>
#include <map>
#include <optional>

#include "dart/engine/machine_code.h"

namespace jitscope::dart {
namespace {

enum Operation { kChangeToken, kAdvance, kPushFunction, kPopFunction, kNullCheck };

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

// A call has a higher number than its caller.
uint32_t common_call(const CodeSourceMap& map, uint32_t one, uint32_t other) {
  while (one != other) {
    uint32_t& inner = one > other ? one : other;
    inner = map.calls[inner - 1].caller;
  }
  return one;
}

// For each range, the call that has the innermost loop around it. A loop starts with a check that has a
// token.
std::vector<uint32_t> calls_of_loops(const std::vector<CodeSourceMap::Range>& ranges,
                                     std::span<const uint8_t> code) {
  std::vector<uint32_t> calls(ranges.size());
  for (size_t last = 0; last + 1 < ranges.size(); ++last) {
    if (ranges[last].token != kJumpToken) continue;
    // The range can have the start of the next block too.
    for (size_t end = ranges[last].offset + 1; end <= ranges[last + 1].offset; ++end) {
      const size_t start = end - backward_jump_at_end(code.first(end));
      size_t at = std::ranges::lower_bound(ranges, start, {}, &CodeSourceMap::Range::offset) - ranges.begin();
      if (at > last || ranges[at].offset != start) continue;
      while (at < last && ranges[at].token < 0) ++at;
      for (const uint32_t call = ranges[at].call; at <= last; ++at) calls[at] = std::max(calls[at], call);
    }
  }
  return calls;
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

void drop_guessed_calls(CodeSourceMap& map, std::span<const uint8_t> code) {
  if (map.calls.empty()) return;
  const std::vector<uint32_t> loops = calls_of_loops(map.ranges, code);
  uint32_t next = 0;
  for (size_t i = map.ranges.size(); i-- > 0;) {
    uint32_t& call = map.ranges[i].call;
    if (map.ranges[i].token >= 0) next = call;
    call = std::max(common_call(map, call, next), common_call(map, call, loops[i]));
  }
}

}  // namespace jitscope::dart
