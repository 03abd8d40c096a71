#include "spidermonkey/frames/function_size.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <span>

namespace jitscope::spidermonkey {

uint64_t size_of_function(uint64_t start) {
  struct Index {
    std::array<uint8_t, 4> version_and_encodings;
    int32_t tables;
    uint32_t count;
  };
  struct Entry {
    int32_t function;
    int32_t table;
  };
  constexpr std::array<uint8_t, 4> kUsual = {1, 0x1b, 0x03, 0x3b};
  dl_find_object library;
  if (_dl_find_object(reinterpret_cast<void*>(start), &library) != 0) return 0;
  const auto* index = static_cast<const Index*>(library.dlfo_eh_frame);
  if (index == nullptr || index->version_and_encodings != kUsual) return 0;
  const std::span entries(reinterpret_cast<const Entry*>(index + 1), index->count);
  const auto offset = static_cast<int64_t>(start - reinterpret_cast<uint64_t>(index));
  const auto next = std::partition_point(entries.begin(), entries.end(),
                                         [&](const Entry& entry) { return entry.function <= offset; });
  return next != entries.begin() && next != entries.end() && next[-1].function == offset
             ? next->function - offset
             : 0;
}

}  // namespace jitscope::spidermonkey
