#pragma once

// The pieces of machine code that the tests of the entry hook are made of. x86_64/test_assembler.h describes
// them.

#include <aarch64/macro-assembler-aarch64.h>
#include <sys/mman.h>

#include <array>
#include <vector>

#define SITE_NOPS 6

namespace jitscope::testing {

namespace arm = vixl::aarch64;

class TestAssembler : public arm::MacroAssembler {
 public:
  using Label = arm::Label;

  explicit TestAssembler(size_t size)
      : MacroAssembler(static_cast<vixl::byte*>(mmap(nullptr, size, PROT_READ | PROT_WRITE | PROT_EXEC,
                                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
                       size) {
    SetCPUFeatures(vixl::CPUFeatures::All());
  }
  TestAssembler(const TestAssembler&) = delete;
  TestAssembler& operator=(const TestAssembler&) = delete;
  ~TestAssembler() override { munmap(GetBuffer()->GetStartAddress<void*>(), GetBuffer()->GetCapacity()); }

  uint64_t here() const { return GetCursorAddress<uint64_t>(); }
  void skip(size_t size) {
    for (; size > 0; size -= arm::kInstructionSize) Nop();
  }
  void bind(Label& label) { Bind(&label); }

  void enter_frame() { Stp(arm::x29, arm::x30, arm::MemOperand(arm::sp, -16, arm::PreIndex)); }
  void leave_frame() { Ldp(arm::x29, arm::x30, arm::MemOperand(arm::sp, 16, arm::PostIndex)); }
  void push_bytes(int size) { Sub(arm::sp, arm::sp, size); }
  void give_back(int popped_bytes = 0) {
    Add(arm::sp, arm::sp, popped_bytes);
    Ret();
  }

  void call_near(uint64_t target) { bl(instructions_to(target)); }
  void call_far(uint64_t target) {
    Mov(arm::x9, target);
    Blr(arm::x9);
  }
  void jump_near(uint64_t target) { b(instructions_to(target)); }
  void jump_through(const uint64_t* target) {
    Mov(arm::x9, reinterpret_cast<uint64_t>(target));
    Ldr(arm::x9, arm::MemOperand(arm::x9));
    Ret(arm::x9);
  }
  void jump_unless_argument_is_zero(Label& label) { Cbnz(arm::x0, &label); }

  void decrement_argument() { Sub(arm::x0, arm::x0, 1); }
  void take_argument_as_result() {}
  void set_result(uint32_t value) { Mov(arm::x0, value); }
  void add_to_result(uint32_t value) { Add(arm::x0, arm::x0, value); }

  void note_stack_alignment(uint64_t* bits) {
    Mov(arm::x0, reinterpret_cast<uint64_t>(bits));
    Mov(arm::x1, arm::sp);
    And(arm::x1, arm::x1, 15);
    Ldr(arm::x2, arm::MemOperand(arm::x0));
    Orr(arm::x1, arm::x1, 16);
    Orr(arm::x1, arm::x1, arm::x2);
    Str(arm::x1, arm::MemOperand(arm::x0));
  }

  // x0 to x15 and x18, and every vector register.
  struct Registers {
    std::array<std::array<uint64_t, 2>, 32> vectors;
    std::array<uint64_t, 17> general;
  };

  struct Variant {
    size_t vector_size;
  };

  static std::vector<Variant> variants() { return {{16}}; }

  void change_registers() {
    for (int i = 0; i <= 18; ++i) Mov(arm::XRegister(i), 7);
    // The lower halves of v8 to v15 must stay.
    for (int i = 0; i < 32; ++i) {
      Ins(arm::VRegister(i).V2D(), 1, arm::x0);
      if (i < 8 || i > 15) Ins(arm::VRegister(i).V2D(), 0, arm::x0);
    }
  }

  void call_with_registers(uint64_t callee, Variant variant) {
    PushCalleeSavedRegisters();
    Mov(arm::x19, arm::x0);
    transfer(0);
    call_near(callee);
    store_registers(2, variant);
    PopCalleeSavedRegisters();
    Ret();
  }

  void store_registers(size_t index, Variant /*variant*/) { transfer(index); }

 private:
  int64_t instructions_to(uint64_t target) const {
    return static_cast<int64_t>(target - here()) / arm::kInstructionSize;
  }

  void transfer(size_t index) {
    auto offset = static_cast<int64_t>(index * sizeof(Registers));
    const auto move = [&](const arm::CPURegister& each) {
      index == 0 ? Ldr(each, arm::MemOperand(arm::x19, offset))
                 : Str(each, arm::MemOperand(arm::x19, offset));
      offset += each.GetSizeInBytes();
    };
    for (int i = 0; i < 32; ++i) move(arm::VRegister(i).Q());
    for (int i = 0; i < 16; ++i) move(arm::XRegister(i));
    move(arm::x18);
  }
};

}  // namespace jitscope::testing
