#pragma once

#include <emmintrin.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace jitscope::mono {

// In a copy, this makes the next comparison look at the word again.
constexpr uint64_t kUnseen = 0xfeedfeedfeedfeed;

// Calls changed(index, value) for each word that differs from its copy, and returns whether any did. Other
// threads may be writing to `words`.
template <class Changed>
bool for_each_change(const uint64_t* words, const uint64_t* copy, size_t count, Changed changed) {
  const auto compare = [&](size_t index) {
    if (const uint64_t value = __atomic_load_n(words + index, __ATOMIC_RELAXED); value != copy[index])
      changed(index, value);
  };
  constexpr size_t kBlock = 8;
  constexpr size_t kPiece = 128;  // memcmp is faster than our own loop, but does not tell where.
  bool has_change = false;
  for (size_t at = 0; at < count;) {
    const size_t end = std::min(at + kPiece, count);
    if (std::memcmp(words + at, copy + at, (end - at) * sizeof *words) == 0) {
      at = end;
      continue;
    }
    has_change = true;
    for (; at + kBlock <= end; at += kBlock) {
      const auto pair = [&](size_t i) {
        return _mm_cmpeq_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(words + at + i)),
                               _mm_loadu_si128(reinterpret_cast<const __m128i*>(copy + at + i)));
      };
      const __m128i same = _mm_and_si128(_mm_and_si128(pair(0), pair(2)), _mm_and_si128(pair(4), pair(6)));
      if (_mm_movemask_epi8(same) == 0xffff) continue;
      for (size_t i = at; i < at + kBlock; ++i) compare(i);
    }
    for (; at < end; ++at) compare(at);
  }
  return has_change;
}

}  // namespace jitscope::mono
