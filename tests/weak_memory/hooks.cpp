// The functions that code calls when it is compiled for ThreadSanitizer. They pass each access to the model.

#include <malloc.h>

#include <cstdlib>
#include <new>

#include "scheduler.h"

namespace jitscope::weak_memory {
namespace {

uintptr_t address_of(const void* place) { return reinterpret_cast<uintptr_t>(place); }

void note_read(const void* place, size_t size) {
  if (const InModel model; model) model->read(address_of(place), size);
}

void note_write(const void* place, size_t size) {
  if (const InModel model; model) model->write(address_of(place), size);
}

template <class T>
T load(const T* place, std::memory_order order) {
  const InModel model;
  if (!model) return *place;
  model.take_turns();
  return model->load(address_of(place), *place, order);
}

template <class T>
void store(T* place, T value, std::memory_order order) {
  if (const InModel model; model) {
    model.take_turns();
    model->store(address_of(place), *place, value, order);
  }
  *place = value;
}

template <class T, class Change>
T modify(T* place, std::memory_order order, Change change) {
  const InModel model;
  if (model) model.take_turns();
  const T old = *place;
  *place = change(old);
  if (model) model->modify(address_of(place), old, *place, order);
  return old;
}

// A failure is only a load, so it may see an old value.
template <class T>
bool compare_exchange(T* place, T* expected, T value, std::memory_order order, std::memory_order on_failure) {
  const T seen = load(place, on_failure);
  if (seen != *expected) {
    *expected = seen;
    return false;
  }
  const InModel model;
  if (*place != seen) {
    // That value was out of date, so the exchange fails and reports a later one.
    do {
      *expected = model->load(address_of(place), *place, on_failure);
    } while (*expected == seen);
    return false;
  }
  if (model) model->modify(address_of(place), seen, value, order);
  *place = value;
  return true;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, bugprone-macro-parentheses)
extern "C" {

#define PLAIN_HOOKS(size)                                         \
  void __tsan_read##size(void* place) { note_read(place, size); } \
  void __tsan_write##size(void* place) { note_write(place, size); }

PLAIN_HOOKS(1)
PLAIN_HOOKS(2)
PLAIN_HOOKS(4)
PLAIN_HOOKS(8)
PLAIN_HOOKS(16)

#define MODIFY_HOOK(bits, T, name, result)                                       \
  T __tsan_atomic##bits##_##name(T* place, T value, std::memory_order order) {   \
    return modify(place, order, [&]([[maybe_unused]] T old) { return result; }); \
  }

#define COMPARE_HOOK(bits, T, strength)                                                        \
  bool __tsan_atomic##bits##_compare_exchange_##strength(                                      \
      T* place, T* expected, T value, std::memory_order order, std::memory_order on_failure) { \
    return compare_exchange(place, expected, value, order, on_failure);                        \
  }

#define ATOMIC_HOOKS(bits, T)                                                                          \
  T __tsan_atomic##bits##_load(const T* place, std::memory_order order) { return load(place, order); } \
  void __tsan_atomic##bits##_store(T* place, T value, std::memory_order order) {                       \
    store(place, value, order);                                                                        \
  }                                                                                                    \
  MODIFY_HOOK(bits, T, exchange, value)                                                                \
  MODIFY_HOOK(bits, T, fetch_add, old + value)                                                         \
  MODIFY_HOOK(bits, T, fetch_sub, old - value)                                                         \
  MODIFY_HOOK(bits, T, fetch_and, old& value)                                                          \
  COMPARE_HOOK(bits, T, weak)                                                                          \
  COMPARE_HOOK(bits, T, strong)

ATOMIC_HOOKS(32, uint32_t)
ATOMIC_HOOKS(64, uint64_t)

void __tsan_atomic_thread_fence(std::memory_order order) {
  require(order == std::memory_order_release, "a fence that the model lacks");
  if (const InModel model; model) model->release_fence();
}

void __tsan_read_range(void* place, size_t size) { note_read(place, size); }
void __tsan_write_range(void* place, size_t size) { note_write(place, size); }
void __tsan_vptr_update(void** place, void* /*table*/) { note_write(place, sizeof *place); }
void __tsan_init() {}
void __tsan_func_entry(void* /*caller*/) {}
void __tsan_func_exit() {}

void* __real_memmove(void* to, const void* from, size_t size);
void* __real_memset(void* to, int byte, size_t size);

void* __wrap_memmove(void* to, const void* from, size_t size) {
  note_read(from, size);
  note_write(to, size);
  return __real_memmove(to, from, size);
}

void* __wrap_memcpy(void* to, const void* from, size_t size) { return __wrap_memmove(to, from, size); }

void* __wrap_memset(void* to, int byte, size_t size) {
  note_write(to, size);
  return __real_memset(to, byte, size);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, bugprone-macro-parentheses)

}  // namespace jitscope::weak_memory

void* operator new(size_t size) {
  if (void* block = std::malloc(size)) return block;
  throw std::bad_alloc();
}

void operator delete(void* block) noexcept {
  const jitscope::weak_memory::InModel model;
  if (!model) return std::free(block);
  model->free(reinterpret_cast<uintptr_t>(block), malloc_usable_size(block));
  model.free_later(block);
}

void operator delete(void* block, size_t /*size*/) noexcept { operator delete(block); }
