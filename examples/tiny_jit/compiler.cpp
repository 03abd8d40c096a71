#include "compiler.h"

#include "assembler.h"

namespace tiny {
namespace {

using Kind = Node::Kind;

class Compiler {
 public:
  explicit Compiler(const Functions& functions) : functions_(functions) {}

  Assembly compile(const Definition& definition, size_t room) {
    int offset = static_cast<int>(sizeof(Frame) + kSlotSize * definition.parameters.size());
    for (const std::string& parameter : definition.parameters) variables_[parameter] = offset -= kSlotSize;

    mark(definition.line);
    out_->begin_function(room);
    out_->load_number(0);
    declare(definition.body);
    emit(definition.body);
    out_->load_number(0);
    out_->bind(kDone);
    out_->end_function();
    return {out_->finish(), lines_};
  }

 private:
  static constexpr Assembler::Label kDone = 0;

  void mark(uint32_t line) {
    if (lines_.empty() || lines_.back().line != line) lines_.push_back({out_->size(), line});
  }

  void declare(const Node& node) {
    if (node.kind == Kind::assign && variables_.count(node.text) == 0) {
      variables_[node.text] = -kSlotSize * ++local_count_;
      out_->push();
    }
    for (const Node& child : node.children) declare(child);
  }

  int variable(const Node& node) {
    if (variables_.count(node.text) == 0) throw Error(node.line, node.text + " is never assigned");
    return variables_[node.text];
  }

  // Leaves the value in the accumulator.
  void emit(const Node& node) {
    if (node.kind != Kind::block) mark(node.line);
    switch (node.kind) {
      case Kind::number: return out_->load_number(std::stoull(node.text));
      case Kind::variable: return out_->load(variable(node));
      case Kind::call: return emit_call(node);
      case Kind::binary: return emit_binary(node);
      case Kind::branch:
      case Kind::loop: return emit_condition(node);
      case Kind::assign: emit(node.children[0]); return out_->store(variable(node));
      case Kind::give_back: emit(node.children[0]); return out_->jump(kDone);
      case Kind::block:
        for (const Node& child : node.children) emit(child);
    }
  }

  void emit_condition(const Node& node) {
    const Assembler::Label start = ++last_label_;
    const Assembler::Label otherwise = ++last_label_;
    const Assembler::Label end = ++last_label_;
    out_->bind(start);
    emit(node.children[0]);
    out_->jump_if_zero(otherwise);
    emit(node.children[1]);
    out_->jump(node.kind == Kind::loop ? start : end);
    out_->bind(otherwise);
    if (node.children.size() > 2) emit(node.children[2]);
    out_->bind(end);
  }

  void emit_call(const Node& node) {
    const auto callee = functions_.find(node.text);
    if (callee == functions_.end() || callee->second.parameter_count != node.children.size()) {
      throw Error(node.line, "no function " + node.text + " takes " + std::to_string(node.children.size()) +
                                 " arguments");
    }
    for (const Node& argument : node.children) {
      emit(argument);
      out_->push();
    }
    mark(node.line);
    out_->call(callee->second);
  }

  void emit_binary(const Node& node) {
    emit(node.children[0]);
    out_->push();
    emit(node.children[1]);
    out_->apply(node.text);
  }

  const Functions& functions_;
  std::unique_ptr<Assembler> out_ = Assembler::create();
  std::map<std::string, int> variables_;  // Offsets from the Frame.
  int local_count_ = 0;
  std::vector<Line> lines_;
  Assembler::Label last_label_ = kDone;
};

}  // namespace

Assembly compile(const Definition& definition, const Functions& functions, size_t room) {
  return Compiler(functions).compile(definition, room);
}

}  // namespace tiny
