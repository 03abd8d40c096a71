#pragma once

// How the VM refers to the objects of its heap.

#include <cstdint>

namespace jitscope::dart {

// A small integer if it is even, or else an object's address plus one.
using Object = uint64_t;

struct ObjectHandle {
  const void* methods;
  Object object;
};

inline uint64_t address_of(Object object) { return object - 1; }

inline uint32_t class_of(Object object) {
  return *reinterpret_cast<const uint32_t*>(address_of(object)) >> 12;
}

// Objects are 16 bytes apart, and those of new space are shifted by 8.
inline bool is_in_new_space(uint64_t address) { return (address & 8) != 0; }

}  // namespace jitscope::dart
