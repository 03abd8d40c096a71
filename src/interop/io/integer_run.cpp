#include "interop/io/integer_run.h"

// SIMDe compiles these vector operations for any processor.
#include <simde/x86/sse2.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace jitscope::interop {
namespace {

constexpr size_t kBlock = 64;
constexpr size_t kWordDigits = 8;

// A bit for each byte of a block.
struct Classes {
  uint64_t digits = 0;
  uint64_t commas = 0;
  uint64_t newlines = 0;

  explicit Classes(const char* block) {
    for (size_t at = 0; at < kBlock; at += sizeof(simde__m128i)) {
      const simde__m128i bytes = simde_mm_loadu_si128(reinterpret_cast<const simde__m128i*>(block + at));
      const auto bits = [at](simde__m128i matches) {
        return static_cast<uint64_t>(simde_mm_movemask_epi8(matches)) << at;
      };
      digits |= bits(simde_mm_and_si128(simde_mm_cmpgt_epi8(bytes, simde_mm_set1_epi8('0' - 1)),
                                        simde_mm_cmplt_epi8(bytes, simde_mm_set1_epi8('9' + 1))));
      commas |= bits(simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8(',')));
      newlines |= bits(simde_mm_cmpeq_epi8(bytes, simde_mm_set1_epi8('\n')));
    }
  }
};

// Turns two words of eight digits into their values. Each step joins neighbours: digits to pairs, those to
// fours, and those to the whole.
void convert_pair(uint64_t* words) {
  auto* place = reinterpret_cast<simde__m128i*>(words);
  const simde__m128i digits = simde_mm_and_si128(simde_mm_loadu_si128(place), simde_mm_set1_epi8(0x0f));
  const simde__m128i pairs =
      simde_mm_srli_epi16(simde_mm_mullo_epi16(digits, simde_mm_set1_epi16(10 << 8 | 1)), 8);
  const simde__m128i fours = simde_mm_madd_epi16(pairs, simde_mm_set1_epi32(1 << 16 | 100));
  const simde__m128i wholes =
      simde_mm_madd_epi16(simde_mm_packs_epi32(fours, fours), simde_mm_set1_epi32(1 << 16 | 10000));
  simde_mm_storeu_si128(place, simde_mm_unpacklo_epi32(wholes, simde_mm_setzero_si128()));
}

}  // namespace

// Between any two of them are digits, and then perhaps one newline.
size_t IntegerRun::find_commas(std::string_view text) {
  const size_t size = std::min(text.size(), kCapacity * kBlock);
  size_t count = 0;
  uint64_t follows_comma = 0;
  uint64_t follows_newline = text.starts_with('\n') ? 0 : 1;
  for (size_t at = 0; at + kBlock + kWordDigits <= size && count + kBlock <= kCapacity; at += kBlock) {
    const auto [digits, commas, newlines] = Classes(text.data() + at);
    if ((~(digits | commas | newlines) | ((commas << 1 | follows_comma) & ~digits) |
         ((newlines << 1 | follows_newline) & ~commas)) != 0)
      break;
    follows_comma = commas >> 63;
    follows_newline = newlines >> 63;
    for (uint64_t left = commas; left != 0; left &= left - 1) commas_[count++] = at + std::countr_zero(left);
  }
  return count;
}

void IntegerRun::scan(std::string_view text) {
  size_t size = std::max<size_t>(find_commas(text), 1) - 1;
  const auto digits_of = [&](size_t index) {
    const size_t start = commas_[index] + 1;
    const size_t end = commas_[index + 1];
    return std::string_view(text.data() + start, end - start - (text[end - 1] == '\n' ? 1 : 0));
  };
  // The shift gives a short number leading zeros.
  size_t lengths = 0;
  for (size_t i = 0; i < size; ++i) {
    const std::string_view digits = digits_of(i);
    uint64_t word = 0;
    std::memcpy(&word, digits.data(), sizeof word);
    values_[i] = word << (0 - 8 * digits.size()) % 64;
    lengths |= digits.size() - 1;
  }
  for (size_t i = 0; i < size; i += 2) convert_pair(&values_[i]);
  // That gave a longer one its first digits, those before a multiple of eight.
  for (size_t i = 0; i < size && lengths >= kWordDigits; ++i) {
    const std::string_view digits = digits_of(i);
    if (digits.size() > kMaxDigits) size = i;
    for (size_t at = (digits.size() - 1) % kWordDigits + 1; at < digits.size(); ++at)
      values_[i] = values_[i] * 10 + (digits[at] - '0');
  }
  size_ = size;
}

}  // namespace jitscope::interop
