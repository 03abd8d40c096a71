#pragma once

// Finds the words of memory that differ from a saved copy. This is the heap tracer's inner loop, and it does
// not allocate.

#include <simde/x86/sse2.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace jitscope::runtimes {

// In a copy, this makes the next comparison look at the word again.
constexpr uint64_t kUnseen = 0xfeedfeedfeedfeed;

// A bit for each of up to 64 words that differs from its copy.
inline uint64_t differences(const uint64_t* words, const uint64_t* copy, size_t count) {
  const auto load = [](const uint64_t* from) {
    return simde_mm_loadu_si128(reinterpret_cast<const simde__m128i*>(from));
  };
  uint64_t bits = 0;
  size_t at = 0;
  for (; at + 4 <= count; at += 4) {
    const simde__m128 first = simde_mm_castsi128_ps(simde_mm_cmpeq_epi32(load(words + at), load(copy + at)));
    const simde__m128 second =
        simde_mm_castsi128_ps(simde_mm_cmpeq_epi32(load(words + at + 2), load(copy + at + 2)));
    const simde__m128 low_halves = simde_mm_shuffle_ps(first, second, SIMDE_MM_SHUFFLE(2, 0, 2, 0));
    const simde__m128 high_halves = simde_mm_shuffle_ps(first, second, SIMDE_MM_SHUFFLE(3, 1, 3, 1));
    bits |= static_cast<uint64_t>(simde_mm_movemask_ps(simde_mm_and_ps(low_halves, high_halves)) ^ 15) << at;
  }
  for (; at < count; ++at) bits |= static_cast<uint64_t>(words[at] != copy[at]) << at;
  return bits;
}

// Calls changed(first, bits) for each run of 64 words of which some differ from their copies, and returns
// whether any did. Other threads may be writing to `words`.
template <class Changed>
bool for_each_changed_run(const uint64_t* words, const uint64_t* copy, size_t count, Changed changed) {
  constexpr size_t kRun = 64;
  constexpr size_t kPiece = 2 * kRun;  // memcmp is faster than our own loop, but does not tell where.
  bool has_change = false;
  for (size_t piece = 0; piece < count; piece += kPiece) {
    const size_t end = std::min(piece + kPiece, count);
    if (std::memcmp(words + piece, copy + piece, (end - piece) * sizeof *words) == 0) continue;
    has_change = true;
    for (size_t at = piece; at < end; at += kRun)
      changed(at, differences(words + at, copy + at, std::min(kRun, end - at)));
  }
  return has_change;
}

// The same, with changed(index, value) for each word.
template <class Changed>
bool for_each_change(const uint64_t* words, const uint64_t* copy, size_t count, Changed changed) {
  return for_each_changed_run(words, copy, count, [&](size_t first, uint64_t bits) {
    for (; bits != 0; bits &= bits - 1) {
      const size_t index = first + std::countr_zero(bits);
      changed(index, __atomic_load_n(words + index, __ATOMIC_RELAXED));
    }
  });
}

}  // namespace jitscope::runtimes
