#include "compiler.h"

#include <xbyak/xbyak.h>

#include <cstddef>

namespace tiny {
namespace {

using Kind = Node::Kind;

class Assembler : public Xbyak::CodeGenerator {
 public:
  Assembler() : CodeGenerator(Xbyak::DEFAULT_MAX_CODE_SIZE, Xbyak::AutoGrow) { setDefaultJmpNEAR(true); }

  void build_frame() {
    push(rbp);
    mov(rbp, rsp);
  }

  void leave_frame() {
    mov(rsp, rbp);
    pop(rbp);
  }

  Assembly finish(std::vector<Line> lines = {}) {
    readyRE();
    return {{getCode(), getCode() + getSize()}, std::move(lines)};
  }
};

class Compiler : Assembler {
 public:
  explicit Compiler(const Functions& functions) : functions_(functions) {}

  Assembly compile(const Definition& definition, uint64_t first_instruction) {
    int offset = static_cast<int>(sizeof(Frame) + 8 * definition.parameters.size());
    for (const std::string& parameter : definition.parameters) variables_[parameter] = offset -= 8;

    mark(definition.line);
    dq(first_instruction);
    build_frame();
    mov(byte[rdi + offsetof(Function, was_called)], 1);
    declare(definition.body);
    emit(definition.body);
    xor_(eax, eax);
    L(done_);
    leave_frame();
    ret();
    return finish(lines_);
  }

 private:
  void mark(uint32_t line) {
    if (lines_.empty() || lines_.back().line != line)
      lines_.push_back({static_cast<uint32_t>(getSize()), line});
  }

  void declare(const Node& node) {
    if (node.kind == Kind::assign && variables_.count(node.text) == 0) {
      variables_[node.text] = -8 * ++local_count_;
      push(0);
    }
    for (const Node& child : node.children) declare(child);
  }

  Xbyak::Address variable(const Node& node) {
    if (variables_.count(node.text) == 0) throw Error(node.line, node.text + " is never assigned");
    return qword[rbp + variables_[node.text]];
  }

  // Leaves the value in rax.
  void emit(const Node& node) {
    if (node.kind != Kind::block) mark(node.line);
    switch (node.kind) {
      case Kind::number: return mov(rax, std::stoull(node.text));
      case Kind::variable: return mov(rax, variable(node));
      case Kind::call: return emit_call(node);
      case Kind::binary: return emit_binary(node);
      case Kind::branch:
      case Kind::loop: return emit_condition(node);
      case Kind::assign: emit(node.children[0]); return mov(variable(node), rax);
      case Kind::give_back: emit(node.children[0]); return jmp(done_);
      case Kind::block:
        for (const Node& child : node.children) emit(child);
    }
  }

  void emit_condition(const Node& node) {
    Xbyak::Label start;
    Xbyak::Label otherwise;
    Xbyak::Label end;
    L(start);
    emit(node.children[0]);
    test(rax, rax);
    jz(otherwise);
    emit(node.children[1]);
    jmp(node.kind == Kind::loop ? start : end);
    L(otherwise);
    if (node.children.size() > 2) emit(node.children[2]);
    L(end);
  }

  void emit_call(const Node& node) {
    const auto callee = functions_.find(node.text);
    if (callee == functions_.end() || callee->second.parameter_count != node.children.size()) {
      throw Error(node.line, "no function " + node.text + " takes " + std::to_string(node.children.size()) +
                                 " arguments");
    }
    for (const Node& argument : node.children) {
      emit(argument);
      push(rax);
    }
    mark(node.line);
    mov(rdi, reinterpret_cast<uint64_t>(&callee->second));
    call(qword[rdi + offsetof(Function, entry)]);
    add(rsp, static_cast<uint32_t>(8 * node.children.size()));
  }

  void emit_binary(const Node& node) {
    const std::string& name = node.text;
    emit(node.children[0]);
    push(rax);
    emit(node.children[1]);
    mov(rcx, rax);
    pop(rax);
    if (name == "+") return add(rax, rcx);
    if (name == "-") return sub(rax, rcx);
    if (name == "*") return imul(rax, rcx);
    if (name == "/" || name == "%") {
      cqo();
      idiv(rcx);  // As in C, dividing by zero ends the program.
      return mov(rax, name == "/" ? rax : rdx);
    }
    cmp(rax, rcx);
    if (name == "<") setl(al);
    if (name == ">") setg(al);
    if (name == "<=") setle(al);
    if (name == ">=") setge(al);
    if (name == "==") sete(al);
    if (name == "!=") setne(al);
    movzx(eax, al);
  }

  const Functions& functions_;
  std::map<std::string, int> variables_;  // Offsets from rbp.
  int local_count_ = 0;
  std::vector<Line> lines_;
  Xbyak::Label done_;
};

}  // namespace

Assembly compile(const Definition& definition, const Functions& functions, uint64_t first_instruction) {
  return Compiler(functions).compile(definition, first_instruction);
}

Assembly compile_service_stub(Service service) {
  Assembler a;
  Xbyak::Label give_result;
  a.build_frame();
  a.push(a.rdi);
  a.and_(a.rsp, -16);
  a.mov(a.rsi, a.rbp);
  a.mov(a.rax, reinterpret_cast<uint64_t>(service));
  a.call(a.rax);  // The Target comes back in rax and rdx.
  a.mov(a.rdi, a.qword[a.rbp - 8]);
  a.leave_frame();
  a.test(a.rax, a.rax);
  a.jz(give_result);
  a.jmp(a.rax);
  a.L(give_result);
  a.mov(a.rax, a.rdx);
  a.ret();
  return a.finish();
}

Assembly compile_enter_stub() {
  Assembler a;
  a.build_frame();
  a.call(a.qword[a.rdi + offsetof(Function, entry)]);
  a.leave_frame();
  a.ret();
  return a.finish();
}

}  // namespace tiny
