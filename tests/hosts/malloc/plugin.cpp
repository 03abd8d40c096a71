// Brings the C++ library into a program that started without it.
#include <cstdint>
#include <new>

extern "C" __attribute__((visibility("default"))) int use_new() {
  constexpr std::size_t kSize = 1 << 20;
  operator delete(operator new(kSize));
  try {
    operator delete(operator new(kSize << 40));
  } catch (const std::bad_alloc&) {
    return 1;
  }
  return 0;
}
