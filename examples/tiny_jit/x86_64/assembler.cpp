// The back end for x86-64. The accumulator is rax, and a call has the callee's Function in rdi.

#include "assembler.h"

#include <xbyak/xbyak.h>

#include <cstddef>

namespace tiny {
namespace {

using namespace Xbyak::util;

class BackEnd final : public Assembler {
 public:
  BackEnd() { a.setDefaultJmpNEAR(true); }

  uint32_t size() const override { return static_cast<uint32_t>(a.getSize()); }

  std::vector<uint8_t> finish() override {
    a.readyRE();
    return {a.getCode(), a.getCode() + a.getSize()};
  }

  void build_frame() {
    a.push(rbp);
    a.mov(rbp, rsp);
  }

  void leave_frame() {
    a.mov(rsp, rbp);
    a.pop(rbp);
  }

  void begin_function(size_t room) override {
    a.nop(room);
    build_frame();
    a.mov(a.byte[rdi + offsetof(Function, was_called)], 1);
  }

  void end_function() override {
    leave_frame();
    a.ret();
  }

  void bind(Label label) override { a.L(labels_[label]); }
  void jump(Label label) override { a.jmp(labels_[label]); }

  void jump_if_zero(Label label) override {
    a.test(rax, rax);
    a.jz(labels_[label]);
  }

  void load_number(uint64_t number) override { a.mov(rax, number); }
  void load(int offset) override { a.mov(rax, qword[rbp + offset]); }
  void store(int offset) override { a.mov(qword[rbp + offset], rax); }
  void push() override { a.push(rax); }

  void apply(const std::string& operation) override {
    a.mov(rcx, rax);
    a.pop(rax);
    if (operation == "+") return a.add(rax, rcx);
    if (operation == "-") return a.sub(rax, rcx);
    if (operation == "*") return a.imul(rax, rcx);
    if (operation == "/" || operation == "%") {
      a.cqo();
      a.idiv(rcx);  // As in C, dividing by zero ends the program.
      return a.mov(rax, operation == "/" ? rax : rdx);
    }
    a.cmp(rax, rcx);
    if (operation == "<") a.setl(al);
    if (operation == ">") a.setg(al);
    if (operation == "<=") a.setle(al);
    if (operation == ">=") a.setge(al);
    if (operation == "==") a.sete(al);
    if (operation == "!=") a.setne(al);
    a.movzx(eax, al);
  }

  void call(const Function& callee) override {
    a.mov(rdi, reinterpret_cast<uint64_t>(&callee));
    call_entry();
    a.add(rsp, static_cast<uint32_t>(kSlotSize * callee.parameter_count));
  }

  void call_entry() { a.call(qword[rdi + offsetof(Function, entry)]); }

  Xbyak::CodeGenerator a{Xbyak::DEFAULT_MAX_CODE_SIZE, Xbyak::AutoGrow};

 private:
  std::map<Label, Xbyak::Label> labels_;
};

}  // namespace

std::unique_ptr<Assembler> Assembler::create() { return std::make_unique<BackEnd>(); }

Assembly compile_service_stub(Service service) {
  constexpr Assembler::Label kGiveResult = 0;
  BackEnd out;
  Xbyak::CodeGenerator& a = out.a;
  out.build_frame();
  a.push(rdi);
  a.and_(rsp, -16);
  a.mov(rsi, rbp);
  a.mov(rax, reinterpret_cast<uint64_t>(service));
  a.call(rax);  // The Target comes back in rax and rdx.
  a.mov(rdi, qword[rbp - 8]);
  out.leave_frame();
  out.jump_if_zero(kGiveResult);
  a.jmp(rax);
  out.bind(kGiveResult);
  a.mov(rax, rdx);
  a.ret();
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
