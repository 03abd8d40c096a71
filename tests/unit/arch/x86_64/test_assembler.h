#pragma once

// The pieces of machine code that the tests of the entry hook are made of.

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <array>
#include <vector>

// How many no-ops a compiler must leave for a site.
#define SITE_NOPS 8

namespace jitscope::testing {

class TestAssembler : public Xbyak::CodeGenerator {
 public:
  using Label = Xbyak::Label;

  explicit TestAssembler(size_t size) : CodeGenerator(size) {}

  uint64_t here() const { return reinterpret_cast<uint64_t>(getCurr()); }
  void skip(size_t size) { nop(size); }
  void bind(Label& label) { L(label); }

  void enter_frame() { push(rbp); }
  void leave_frame() { pop(rbp); }
  void push_bytes(int size) { sub(rsp, size); }
  void give_back(int popped_bytes = 0) { ret(popped_bytes); }

  void call_near(uint64_t target) { call(reinterpret_cast<const void*>(target)); }
  void call_far(uint64_t target) {
    mov(rax, target);
    call(rax);
  }
  void jump_near(uint64_t target) { jmp(reinterpret_cast<const void*>(target)); }
  void jump_through(const uint64_t* target) {
    mov(rcx, reinterpret_cast<uint64_t>(target));
    jmp(ptr[rcx]);
  }
  void jump_unless_argument_is_zero(Label& label) {
    test(rdi, rdi);
    jnz(label, T_NEAR);
  }

  void decrement_argument() { dec(rdi); }
  void take_argument_as_result() { mov(rax, rdi); }
  void set_result(uint32_t value) { mov(eax, value); }
  void add_to_result(uint32_t value) { add(rax, value); }

  // At the start of a function: sets 16 in `*bits`, and the bits by which the stack was not aligned.
  void note_stack_alignment(uint64_t* bits) {
    mov(rax, reinterpret_cast<uint64_t>(bits));
    lea(rcx, ptr[rsp + 8]);
    and_(rcx, 15);
    or_(rcx, 16);
    or_(ptr[rax], rcx);
  }

  // Those that a C function may change.
  struct Registers {
    std::array<uint64_t, 9> general;
    std::array<std::array<uint64_t, 4>, 16> vectors;
  };

  struct Variant {
    size_t vector_size;
    int misalignment;
  };

  static std::vector<Variant> variants() {
    if (__builtin_cpu_supports("avx")) return {{16, 0}, {16, 8}, {32, 0}, {32, 8}};
    return {{16, 0}, {16, 8}};
  }

  void change_registers() {
    for (const auto& each : general()) mov(each, 7);
    for (int i = 0; i < 16; ++i) pcmpeqd(Xbyak::Xmm(i), Xbyak::Xmm(i));
    if (__builtin_cpu_supports("avx")) vzeroall();
  }

  // A function whose argument is an array of Registers. It loads the first, calls, and stores the third.
  void call_with_registers(uint64_t callee, Variant variant) {
    push(rbx);
    mov(rbx, rdi);
    sub(rsp, variant.misalignment);
    transfer(0, variant);
    call_near(callee);
    store_registers(2, variant);
    if (variant.vector_size == 32) vzeroupper();
    add(rsp, variant.misalignment);
    pop(rbx);
    ret();
  }

  // Into that array, at an index above 0.
  void store_registers(size_t index, Variant variant) { transfer(index, variant); }

 private:
  std::array<Xbyak::Reg64, 9> general() const { return {rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11}; }

  void transfer(size_t index, Variant variant) {
    size_t offset = index * sizeof(Registers);
    for (const auto& each : general()) {
      index == 0 ? mov(each, ptr[rbx + offset]) : mov(ptr[rbx + offset], each);
      offset += 8;
    }
    for (int i = 0; i < 16; ++i, offset += 32) {
      const Xbyak::Address place = ptr[rbx + offset];
      if (variant.vector_size == 16) index == 0 ? movups(Xbyak::Xmm(i), place) : movups(place, Xbyak::Xmm(i));
      if (variant.vector_size == 32)
        index == 0 ? vmovups(Xbyak::Ymm(i), place) : vmovups(place, Xbyak::Ymm(i));
    }
  }
};

}  // namespace jitscope::testing
