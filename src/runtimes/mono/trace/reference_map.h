#pragma once

#include <mono/metadata/class.h>

#include <cstdint>
#include <vector>

namespace jitscope::mono {

// Which words of an object are references, by the fields of its class.
struct ReferenceMap {
  static constexpr uint64_t kHeaderWords = 2;
  static constexpr uint64_t kArrayHeaderWords = 4;

  std::vector<uint32_t> words;  // From the start of the object, or of each element.
  uint32_t element_words = 0;   // 0 unless it is an array.
  bool is_string = false;
  bool has_ephemerons = false;  // Its elements are the keys and values of a ConditionalWeakTable.

  explicit ReferenceMap(MonoClass* type);

  auto operator<=>(const ReferenceMap&) const = default;  // NOLINT(modernize-use-nullptr)

  // `length` is that of an array. `visit` gets the offset of each reference, in words.
  template <class Visit>
  void for_each(uint64_t length, Visit visit) const {
    if (words.empty()) return;
    const bool is_array = element_words != 0;
    for (uint64_t element = 0; element < (is_array ? length : 1); ++element) {
      for (const uint32_t word : words)
        visit((is_array ? kArrayHeaderWords + element * element_words : 0) + word);
    }
  }
};

}  // namespace jitscope::mono
