#pragma once

#include <cstdint>
#include <vector>

namespace jitscope::runtimes {

// Which words of an object are references. An object is a fixed part, and then any number of equal elements.
// Offsets are in words.
struct ReferenceMap {
  std::vector<uint32_t> fields;          // From the start of the object.
  uint32_t first_element = 0;            // From the start of the object.
  uint32_t element_words = 0;            // The distance between two elements.
  std::vector<uint32_t> element_fields;  // From the start of each element.

  // Each element is an entry of a weak table: `element_fields` has its key and then its value.
  bool has_ephemerons = false;

  // It has references that are in no word of it, such as those in machine code or in memory from malloc.
  bool has_outside_references = false;

  // Its own words decide which of them are references, as in a suspended frame. The engine lists them as
  // outside references, and the tracer asks again whenever a word changes. That may call malloc.
  bool is_variable = false;

  bool is_immutable = false;  // Native code does not write into it.

  auto operator<=>(const ReferenceMap&) const = default;  // NOLINT(modernize-use-nullptr)

  bool has_words() const { return !fields.empty() || !element_fields.empty() || is_variable; }

  uint64_t element_at(uint64_t index) const { return first_element + index * element_words; }

  // `length` is the number of elements. `visit` gets the offset of each reference.
  template <class Visit>
  void for_each(uint64_t length, Visit visit) const {
    for (const uint32_t word : fields) visit(word);
    if (element_fields.empty()) return;
    for (uint64_t index = 0; index < length; ++index) {
      for (const uint32_t word : element_fields) visit(element_at(index) + word);
    }
  }
};

// A word is a strong reference only if `word & mask` is `bits`. By default any address inside an object is
// one.
struct PointerTag {
  uint64_t mask = 0;
  uint64_t bits = 0;
};

}  // namespace jitscope::runtimes
