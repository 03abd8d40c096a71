#include "common/patch.h"

#include <sys/mman.h>

#include <cstring>
#include <string>

#include "common/decoder.h"
#include "common/prologue.h"

// r11 points to the listener, and behind it to the original function. The pushes make the start of a
// Patch::Arguments.
extern "C" void jitscope_call_listener();
asm(R"(
  .pushsection .text
  .hidden jitscope_call_listener
  .type jitscope_call_listener, @function
jitscope_call_listener:
  .cfi_startproc
  .irp register, r11, r9, r8, rcx, rdx, rsi, rdi
  push %\register
  .cfi_adjust_cfa_offset 8
  .endr
  mov %rsp, %rdi
  call *(%r11)
  .irp register, rdi, rsi, rdx, rcx, r8, r9, r11
  pop %\register
  .cfi_adjust_cfa_offset -8
  .endr
  jmp *8(%r11)
  .cfi_endproc
  .size jitscope_call_listener, . - jitscope_call_listener
  .popsection
)");

namespace jitscope::runtimes {
namespace {

constexpr uint64_t kPageSize = 4096;

// Where the 32-bit distance that ends an instruction of this size leads.
uint64_t target_of(const uint8_t* instruction, size_t size) {
  int32_t distance = 0;
  std::memcpy(&distance, instruction + size - sizeof distance, sizeof distance);
  return reinterpret_cast<uint64_t>(instruction) + size + distance;
}

template <class Word>
std::string bytes_of(Word word) {
  static_assert(sizeof word == sizeof(uint64_t));
  return {reinterpret_cast<const char*>(&word), sizeof(uint64_t)};
}

std::string jump_to(uint64_t target) {
  return std::string("\xff\x25\0\0\0\0", 6) + bytes_of(target);  // jmp [rip]
}

// Returns the address of the copy, or 0.
uint64_t make_executable(const std::string& code) {
  void* page = mmap(nullptr, kPageSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return 0;
  code.copy(static_cast<char*>(page), code.size());
  return mprotect(page, kPageSize, PROT_READ | PROT_EXEC) == 0 ? reinterpret_cast<uint64_t>(page) : 0;
}

}  // namespace

uint64_t Patch::copy_start(const uint8_t* function) {
  if (function == nullptr) return 0;
  // Clang makes a frame and leaves it again in a function that only jumps to another.
  constexpr std::string_view kEmptyFrame = "\x55\x48\x89\xe5\x5d\xe9";
  if (std::memcmp(function, kEmptyFrame.data(), kEmptyFrame.size()) == 0) function += kEmptyFrame.size() - 1;
  if (function[0] == 0xe9) return target_of(function, 5);
  if (function[0] == 0xff && function[1] == 0x25)
    return *reinterpret_cast<const uint64_t*>(target_of(function, 6));

  const auto start = reinterpret_cast<uint64_t>(function);
  if (const auto moved = move_prologue(function, kSize))
    return make_executable(moved->code + jump_to(start + moved->original_size));
  constexpr size_t kLongestInstruction = 15;
  const std::optional<size_t> size = movable_size({function, kSize + kLongestInstruction}, kSize);
  return size ? make_executable(std::string(function, function + *size) + jump_to(start + *size)) : 0;
}

bool Patch::listen(void* function, Listener listener) {
  const uint64_t original = copy_start(static_cast<const uint8_t*>(function));
  if (original == 0) return false;
  // lea r11, [rip + 14], which is just behind the jump.
  const std::string find_hook("\x4c\x8d\x1d\x0e\0\0\0", 7);
  const uint64_t entry =
      make_executable(find_hook + jump_to(reinterpret_cast<uint64_t>(jitscope_call_listener)) +
                      bytes_of(listener) + bytes_of(original));
  return entry != 0 && Patch().apply(static_cast<uint8_t*>(function), entry);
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
