#include "common/patch.h"

#include <sys/mman.h>

#include <cstring>
#include <string>

#include "common/decoder.h"

namespace jitscope::runtimes {
namespace {

constexpr uint64_t kPageSize = 4096;

// Where the 32-bit distance that ends an instruction of this size leads.
uint64_t target_of(const uint8_t* instruction, size_t size) {
  int32_t distance = 0;
  std::memcpy(&distance, instruction + size - sizeof distance, sizeof distance);
  return reinterpret_cast<uint64_t>(instruction) + size + distance;
}

}  // namespace

uint64_t Patch::copy_start(const uint8_t* function) {
  if (function == nullptr) return 0;
  if (function[0] == 0xe9) return target_of(function, 5);
  if (function[0] == 0xff && function[1] == 0x25)
    return *reinterpret_cast<const uint64_t*>(target_of(function, 6));

  static_assert(kFullPrologue.size() >= kSize);
  constexpr size_t kLongestInstruction = 15;
  const std::optional<size_t> size = std::memcmp(function, kFullPrologue.data(), kFullPrologue.size()) == 0
                                         ? kFullPrologue.size()
                                         : movable_size({function, kSize + kLongestInstruction}, kSize);
  if (!size) return 0;
  const uint8_t* rest = function + *size;
  std::string code(function, rest);
  code.append("\xff\x25\0\0\0\0", 6).append(reinterpret_cast<const char*>(&rest), sizeof rest);  // jmp [rip]
  void* page = mmap(nullptr, kPageSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return 0;
  code.copy(static_cast<char*>(page), code.size());
  return mprotect(page, kPageSize, PROT_READ | PROT_EXEC) == 0 ? reinterpret_cast<uint64_t>(page) : 0;
}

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
  void* page = function_ - reinterpret_cast<uint64_t>(function_) % kPageSize;
  if (mprotect(page, kPageSize, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return false;
  std::memcpy(function_, bytes.data(), kSize);
  mprotect(page, kPageSize, PROT_READ | PROT_EXEC);
  return true;
}

}  // namespace jitscope::runtimes
