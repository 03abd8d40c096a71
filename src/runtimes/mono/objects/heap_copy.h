#pragma once

// Copies the heap for a snapshot while the world is stopped. Nothing here calls malloc.

#include <mono/metadata/object.h>

#include <cstdint>
#include <span>

namespace jitscope::mono {

// Words in memory that is mapped directly, since a suspended thread may be inside malloc.
class WordBuffer {
 public:
  WordBuffer() = default;
  WordBuffer(const WordBuffer&) = delete;
  WordBuffer& operator=(const WordBuffer&) = delete;
  ~WordBuffer();

  void add(uint64_t word) {
    if (size_ < capacity_ || grow()) words_[size_++] = word;
  }
  void clear() { size_ = 0; }

  bool is_whole() const { return is_whole_; }
  std::span<const uint64_t> words() const { return {words_, size_}; }

 private:
  bool grow();

  uint64_t* words_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
  bool is_whole_ = true;
};

// All of the heap that a snapshot needs, copied while the world is stopped. Names come later, since finding
// them takes Mono's locks.
struct HeapCopy {
  // Entries, each a word with its kind in the low byte and a number above that, and then more words.
  enum Kind : uint8_t {
    kObject,     // The size; then the address and the class.
    kString,     // The same; then the number of characters, and those.
    kReference,  // Its offset in the last object; then the target.
    kEphemeron,  // Nothing; then the key and the value.
  };
  WordBuffer entries;
  WordBuffer roots;  // Pairs of a place and the object in it.

  // For the end of a collection, before the world starts.
  void copy_objects();
};

}  // namespace jitscope::mono
