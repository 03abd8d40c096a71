// The back end for arm64. The accumulator is x0, and a call has the callee's Function there.

#include "assembler.h"

#include <aarch64/macro-assembler-aarch64.h>

#include <cstddef>

namespace tiny {
namespace {

using namespace vixl::aarch64;

class BackEnd final : public tiny::Assembler {
 public:
  uint32_t size() const override { return static_cast<uint32_t>(a.GetCursorOffset()); }

  std::vector<uint8_t> finish() override {
    a.FinalizeCode();
    const auto* start = a.GetBuffer()->GetStartAddress<const uint8_t*>();
    return {start, start + size()};
  }

  void build_frame() {
    a.Stp(x29, x30, MemOperand(sp, -16, PreIndex));
    a.Mov(x29, sp);
  }

  void leave_frame() {
    a.Mov(sp, x29);
    a.Ldp(x29, x30, MemOperand(sp, 16, PostIndex));
  }

  void begin_function(size_t room) override {
    while (size() < room) a.Nop();
    build_frame();
    a.Mov(w1, 1);
    a.Strb(w1, MemOperand(x0, offsetof(Function, was_called)));
  }

  void end_function() override {
    leave_frame();
    a.Ret();
  }

  void bind(Label label) override { a.Bind(&labels_[label]); }
  void jump(Label label) override { a.B(&labels_[label]); }
  void jump_if_zero(Label label) override { a.Cbz(x0, &labels_[label]); }

  void load_number(uint64_t number) override { a.Mov(x0, number); }
  void load(int offset) override { a.Ldr(x0, MemOperand(x29, offset)); }
  void store(int offset) override { a.Str(x0, MemOperand(x29, offset)); }
  // The collector reads both words of the slot.
  void push() override { a.Stp(x0, xzr, MemOperand(sp, -kSlotSize, PreIndex)); }

  void apply(const std::string& operation) override {
    static const std::map<std::string, Condition> conditions = {{"<", lt},  {">", gt},  {"<=", le},
                                                                {">=", ge}, {"==", eq}, {"!=", ne}};
    a.Ldr(x1, MemOperand(sp, kSlotSize, PostIndex));
    if (operation == "+") return a.Add(x0, x1, x0);
    if (operation == "-") return a.Sub(x0, x1, x0);
    if (operation == "*") return a.Mul(x0, x1, x0);
    if (operation == "/" || operation == "%") {
      vixl::aarch64::Label is_valid;
      a.Cbnz(x0, &is_valid);
      a.Brk();  // As in C, dividing by zero ends the program.
      a.Bind(&is_valid);
      a.Sdiv(x2, x1, x0);
      return operation == "/" ? a.Mov(x0, x2) : a.Msub(x0, x2, x0, x1);
    }
    a.Cmp(x1, x0);
    a.Cset(x0, conditions.at(operation));
  }

  void call(const Function& callee) override {
    a.Mov(x0, reinterpret_cast<uint64_t>(&callee));
    call_entry();
    a.Add(sp, sp, static_cast<int64_t>(kSlotSize * callee.parameter_count));
  }

  void call_entry() {
    a.Ldr(x1, MemOperand(x0, offsetof(Function, entry)));
    a.Blr(x1);
  }

  MacroAssembler a;

 private:
  std::map<Label, vixl::aarch64::Label> labels_;
};

}  // namespace

std::unique_ptr<Assembler> Assembler::create() { return std::make_unique<BackEnd>(); }

Assembly compile_service_stub(Service service) {
  constexpr Assembler::Label kGiveResult = 0;
  BackEnd out;
  MacroAssembler& a = out.a;
  out.build_frame();
  out.push();
  a.Mov(x1, x29);
  a.Mov(x2, reinterpret_cast<uint64_t>(service));
  a.Blr(x2);  // The Target comes back in x0 and x1.
  a.Ldr(x2, MemOperand(sp));
  out.leave_frame();
  out.jump_if_zero(kGiveResult);
  a.Mov(x1, x0);
  a.Mov(x0, x2);
  a.Br(x1);
  out.bind(kGiveResult);
  a.Mov(x0, x1);
  a.Ret();
  return {out.finish(), {}};
}

Assembly compile_enter_stub() {
  BackEnd out;
  out.build_frame();
  out.call_entry();
  out.end_function();
  return {out.finish(), {}};
}

}  // namespace tiny
