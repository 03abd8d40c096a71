#include "dart/patch.h"

#include <sys/mman.h>

#include <cstring>

namespace jitscope::dart {

bool Patch::apply(uint8_t* function, uint64_t replacement) {
  constexpr uint64_t kAlignment = 16;
  if (reinterpret_cast<uint64_t>(function) % kAlignment != 0) return false;
  function_ = function;
  std::memcpy(original_.data(), function, kSize);
  Bytes jump = {0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xe0};  // mov rax, REPLACEMENT; jmp rax
  std::memcpy(&jump[2], &replacement, sizeof replacement);
  return write(jump);
}

void Patch::remove() { write(original_); }

bool Patch::write(const Bytes& bytes) {
  constexpr uint64_t kPageSize = 4096;
  void* page = function_ - reinterpret_cast<uint64_t>(function_) % kPageSize;
  if (mprotect(page, kPageSize, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return false;
  std::memcpy(function_, bytes.data(), kSize);
  mprotect(page, kPageSize, PROT_READ | PROT_EXEC);
  return true;
}

}  // namespace jitscope::dart
