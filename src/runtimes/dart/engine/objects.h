#pragma once

// How the VM refers to the objects of its heap.

#include <cstdint>
#include <cstring>

namespace jitscope::dart {

// A small integer if it is even, or else an object's address plus one.
using Object = uint64_t;

struct ObjectHandle {
  const void* methods;
  Object object;
};

template <class Value>
Value value_at(uint64_t address) {
  Value value{};
  std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof(Value));
  return value;
}

// A field of one of the VM's C++ objects.
template <class Value>
Value& member(const void* object, int64_t offset) {
  return *reinterpret_cast<Value*>(reinterpret_cast<uint64_t>(object) + offset);
}

inline uint64_t address_of(Object object) { return object - 1; }

inline uint32_t class_of(Object object) { return value_at<uint32_t>(address_of(object)) >> 12; }

// Objects are 16 bytes apart, and those of new space are shifted by 8.
inline bool is_in_new_space(uint64_t address) { return (address & 8) != 0; }

}  // namespace jitscope::dart
