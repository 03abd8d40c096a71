#pragma once

// Generated code for tests of the entry hook.

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <algorithm>
#include <cstring>

#include "support/api_test.h"

namespace jitscope::testing {

class TestCode : public Xbyak::CodeGenerator {
 public:
  explicit TestCode(size_t size = 1 << 16) : CodeGenerator(size) {}
  TestCode(const TestCode&) = delete;
  TestCode& operator=(const TestCode&) = delete;
  ~TestCode() override { jitscope_code_removed(reinterpret_cast<uint64_t>(getCode()), maxSize_); }

  uint64_t here() const { return reinterpret_cast<uint64_t>(getCurr()); }

  // Announces what `body` emits. It starts with a site that is on, unless it has no name.
  template <class Body>
  uint64_t function(std::string_view name, Body body) {
    align(16);
    const size_t offset = getSize();
    if (!name.empty()) dq(jitscope_entry_site(1));
    body();
    const auto start = reinterpret_cast<uint64_t>(getCode() + offset);
    if (!name.empty()) add_code(start, here() - start, name);
    return start;
  }

  // With a stack that is aligned if it was at the function's entry.
  void call_aligned(uint64_t target) {
    push(rbp);
    mov(rax, target);
    call(rax);
    pop(rbp);
  }
};

// A sanitizer would look for type information before the code.
template <class... Argument>
__attribute__((no_sanitize("undefined"))) uint64_t run(uint64_t function, Argument... arguments) {
  return reinterpret_cast<uint64_t (*)(Argument...)>(function)(arguments...);
}

// Calls a function that has a site with known values in all registers, on a stack of the given alignment, and
// expects to find them both inside it and after it. `vector_size` is 16 or 32.
inline void expect_registers_kept(size_t vector_size, int misalignment) {
  using namespace Xbyak::util;
  const std::array general = {rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11};
  struct Registers {
    std::array<uint64_t, 9> general;
    std::array<std::array<uint64_t, 4>, 16> vectors;
  };
  std::array<Registers, 3> seen{};  // Given, inside, after.
  uint64_t value = 0x0123456789abcdef;
  for (uint64_t& word : seen[0].general) word = value *= 77;
  for (auto& vector : seen[0].vectors)
    std::generate_n(vector.begin(), vector_size / 8, [&] { return value *= 77; });

  TestCode code;
  const auto transfer = [&](size_t which) {
    size_t offset = which * sizeof(Registers);
    for (const auto& each : general) {
      which == 0 ? code.mov(each, ptr[rbx + offset]) : code.mov(ptr[rbx + offset], each);
      offset += 8;
    }
    for (int i = 0; i < 16; ++i, offset += 32) {
      const Xbyak::Address place = ptr[rbx + offset];
      if (vector_size == 16)
        which == 0 ? code.movups(Xbyak::Xmm(i), place) : code.movups(place, Xbyak::Xmm(i));
      if (vector_size == 32)
        which == 0 ? code.vmovups(Xbyak::Ymm(i), place) : code.vmovups(place, Xbyak::Ymm(i));
    }
  };
  const uint64_t callee = code.function("callee", [&] {
    transfer(1);
    code.ret();
  });
  const uint64_t caller = code.function("", [&] {
    code.push(rbx);
    code.mov(rbx, rdi);
    code.sub(rsp, misalignment);
    transfer(0);
    code.call(reinterpret_cast<const void*>(callee));
    transfer(2);
    if (vector_size == 32) code.vzeroupper();
    code.add(rsp, misalignment);
    code.pop(rbx);
    code.ret();
  });
  // The tracer takes another path once it knows the site.
  for (int round = 0; round < 2; ++round) {
    run(caller, seen.data());
    for (const Registers& found : {seen[1], seen[2]}) {
      EXPECT_EQ(found.general, seen[0].general);
      EXPECT_EQ(found.vectors, seen[0].vectors);
    }
  }
}

inline void expect_registers_kept() {
  for (const int misalignment : {0, 8}) {
    expect_registers_kept(16, misalignment);
    if (__builtin_cpu_supports("avx")) expect_registers_kept(32, misalignment);
  }
}

}  // namespace jitscope::testing
