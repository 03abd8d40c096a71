// Each function allocates 64 MiB in its own way, and frees it all. Only `kept` does not.
#include <malloc.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <thread>
#include <vector>

namespace {

constexpr size_t kTotal = size_t{64} << 20;

struct alignas(256) Aligned {
  std::array<char, 512> bytes;
};

void* volatile sink;

}  // namespace

#define SITE(name, size, allocate, release)          \
  extern "C" __attribute__((noinline)) void name() { \
    for (size_t i = 0; i < kTotal / (size); ++i) {   \
      auto* block = allocate;                        \
      sink = block;                                  \
      release;                                       \
    }                                                \
  }

// NOLINTBEGIN(cppcoreguidelines-no-malloc,clang-analyzer-unix.Malloc,bugprone-macro-parentheses)
SITE(tiny, 16, malloc(16), free(block))
SITE(huge, 4 << 20, malloc(4 << 20), free(block))
SITE(zeroed, 1024, calloc(64, 16), free(block))
SITE(resized, 1024, realloc(realloc(nullptr, 256), 768), free(block))
SITE(resized_array, 1024, reallocarray(nullptr, 64, 16), free(block))
SITE(aligned, 4096, aligned_alloc(64, 4096), free(block))
SITE(old_aligned, 4096, memalign(64, 4096), free(block))
SITE(paged, 4096, valloc(4096), free(block))
SITE(object, 64, (new std::array<char, 64>), delete block)
SITE(array, 512, new char[512], delete[] block)
SITE(without_throw, 512, new (std::nothrow) char[512], delete[] block)
SITE(aligned_object, 512, new Aligned, delete block)
SITE(kept, 8192, malloc(8192), )

extern "C" __attribute__((noinline)) void posix_aligned() {
  for (size_t i = 0; i < kTotal / 2048; ++i) {
    void* block = nullptr;
    if (posix_memalign(&block, 128, 2048) == 0) free(block);
  }
}

extern "C" __attribute__((noinline)) void handed_over(std::vector<void*>& blocks) {
  for (void*& block : blocks) block = malloc(kTotal / 256 / blocks.size());
}

int main() {
  for (auto* site : {tiny, huge, zeroed, resized, resized_array, aligned, old_aligned, paged, posix_aligned,
                     object, array, without_throw, aligned_object, kept})
    site();
  // No thread allocates much more than the default interval, and another frees it.
  std::vector<void*> blocks(64);
  for (int i = 0; i < 256; ++i) {
    std::thread([&] { handed_over(blocks); }).join();
    for (void* block : blocks) free(block);
  }
  try {
    sink = operator new(kTotal << 30);
  } catch (const std::bad_alloc&) {
    std::puts("bad_alloc");
  }
}
// NOLINTEND(cppcoreguidelines-no-malloc,clang-analyzer-unix.Malloc,bugprone-macro-parentheses)
