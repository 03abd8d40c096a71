#pragma once

#include <pthread.h>

#include <cstdint>
#include <span>

namespace jitscope {

// The calling thread's stack, from its lowest word. Empty if it is unknown. For the main thread, libc reads
// /proc/self/maps.
inline std::span<const uint64_t> thread_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return {static_cast<const uint64_t*>(lowest), size / sizeof(uint64_t)};
}

}  // namespace jitscope
