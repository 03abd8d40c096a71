#pragma once

#include <emmintrin.h>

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
  if (std::memcmp(words, copy, count * sizeof *words) == 0) return false;
  const auto compare = [&](size_t index) {
    if (const uint64_t value = __atomic_load_n(words + index, __ATOMIC_RELAXED); value != copy[index])
      changed(index, value);
  };
  constexpr size_t kBlock = 8;
  size_t at = 0;
  for (; at + kBlock <= count; at += kBlock) {
    const auto pair = [&](size_t i) {
      return _mm_cmpeq_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(words + at + i)),
                             _mm_loadu_si128(reinterpret_cast<const __m128i*>(copy + at + i)));
    };
    const __m128i same = _mm_and_si128(_mm_and_si128(pair(0), pair(2)), _mm_and_si128(pair(4), pair(6)));
    if (_mm_movemask_epi8(same) == 0xffff) continue;
    for (size_t i = at; i < at + kBlock; ++i) compare(i);
  }
  for (; at < count; ++at) compare(at);
  return true;
}

}  // namespace jitscope::mono
