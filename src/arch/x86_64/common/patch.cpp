#include "common/patch.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "arch/common/direct_calls.h"
#include "arch/common/prologue.h"
#include "arch/machine.h"
#include "common/code_pages.h"
#include "common/decoder.h"

// r11 points to the listener, and behind it to the original function. The pushes make the start of a
// Patch::Arguments. Below them it saves the floating-point arguments, and their count in rax.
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
  sub $144, %rsp
  .cfi_adjust_cfa_offset 144
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7
  movups %xmm\number, 16 * \number(%rsp)
  .endr
  mov %rax, 128(%rsp)
  call *(%r11)
  mov 128(%rsp), %rax
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7
  movups 16 * \number(%rsp), %xmm\number
  .endr
  add $144, %rsp
  .cfi_adjust_cfa_offset -144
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

template <class Word>
std::string bytes_of(Word word) {
  static_assert(sizeof word == sizeof(uint64_t));
  return {reinterpret_cast<const char*>(&word), sizeof(uint64_t)};
}

// Like make_executable, within a gigabyte of `address`. It looks below, since the heap of an executable grows
// above it.
uint64_t make_executable_near(const std::string& code, uint64_t address) {
  constexpr uint64_t kReach = 1U << 30;
  constexpr uint64_t kLowest = 1U << 20;
  for (uint64_t distance = kLowest; distance < kReach; distance *= 2) {
    const uint64_t hint = std::max(address, distance + kLowest) - distance;
    const uint64_t copy = make_executable(code, hint - hint % page_size());
    if (copy == 0 || std::max(copy, address) - std::min(copy, address) < kReach) return copy;
    munmap(reinterpret_cast<void*>(copy), code.size());
  }
  return 0;
}

std::string call_listener_then(Patch::Listener listener, uint64_t original) {
  // lea r11, [rip + 14], which is just behind the jump.
  const std::string find_hook("\x4c\x8d\x1d\x0e\0\0\0", 7);
  return find_hook + jump_to(reinterpret_cast<uint64_t>(jitscope_call_listener)) + bytes_of(listener) +
         bytes_of(original);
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
  if (const auto moved = move_prologue(function, kSize, is_deferred()))
    return make_executable(moved->code + jump_to(start + moved->original_size));
  constexpr size_t kLongestInstruction = 15;
  const std::optional<size_t> size = movable_size({function, kSize + kLongestInstruction}, kSize);
  return size ? make_executable(std::string(function, function + *size) + jump_to(start + *size)) : 0;
}

void* Patch::listening_stub(void* function, Listener listener) {
  return reinterpret_cast<void*>(
      make_executable(call_listener_then(listener, reinterpret_cast<uint64_t>(function))));
}

// A 32-bit distance that lands exactly on one of the functions is no accident, so no decoder is needed.
bool Patch::listen_to_calls(std::span<const std::span<uint8_t>> callers,
                            std::span<const std::span<uint8_t>> functions, Listener listener) {
  std::vector<uint64_t> targets;
  for (const std::span<uint8_t> function : functions)
    targets.push_back(reinterpret_cast<uint64_t>(function.data()));
  std::sort(targets.begin(), targets.end());
  std::vector<uint8_t*> calls;
  std::string stubs;
  for (const std::span<uint8_t> caller : callers) {
    for (size_t at = 0; at + kCallSize <= caller.size(); ++at) {
      if ((caller[at] & 0xfe) != kCallOpcode) continue;
      const uint64_t target = target_of(&caller[at], kCallSize);
      if (!std::binary_search(targets.begin(), targets.end(), target)) continue;
      calls.push_back(&caller[at]);
      stubs += call_listener_then(listener, target);
    }
  }
  if (calls.empty()) return false;
  const auto [first, last] = std::minmax_element(calls.begin(), calls.end());
  const std::span changed(*first, *last + kCallSize);
  uint64_t stub = make_executable_near(stubs, reinterpret_cast<uint64_t>(*first));
  if (stub == 0 || !protect_code(changed, PROT_WRITE)) return false;
  for (uint8_t* call : calls) {
    const auto distance = static_cast<int32_t>(stub - reinterpret_cast<uint64_t>(call + kCallSize));
    std::memcpy(call + 1, &distance, sizeof distance);
    stub += stubs.size() / calls.size();
  }
  protect_code(changed, 0);
  return true;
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

}  // namespace jitscope::runtimes
