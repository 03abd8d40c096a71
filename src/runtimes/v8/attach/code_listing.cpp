#include "v8/attach/code_listing.h"

#include <utility>

#include "v8/code/code_positions.h"

namespace jitscope::v8 {
namespace {

// What a function runs until it is optimised. Each part may be empty.
struct UnoptimizedCode {
  UnoptimizedCode(const Heap& heap, Object function) {
    const Layout& layout = heap.layout();
    Object data = function.field(offset::kFunctionData);
    baseline = data.as(layout.types.code);
    if (baseline) data = data.field(layout.code_data);
    bytecode = data.as(layout.types.bytecode);
    if (bytecode || heap.first_code_of(function) == 0) return;
    // Under --interpreted-frames-native-stack, the function has its own copy of the interpreter's entry.
    bytecode = data.field(offset::kFunctionData);
    trampoline = data.field(offset::kInterpreterDataTrampoline);
  }

  Object bytecode;
  Object trampoline;
  Object baseline;
};

bool is_not_baseline(const Heap& heap, Object code) { return !heap.bytecode_of_baseline(code); }

}  // namespace

CodeListing::CodeListing(const HeapAccess& access, const Layout& layout) : access_(access), heap_(layout) {}

Object CodeListing::next_function() {
  const Object script(*scripts_[script_]);
  const Object functions = heap_.array(script.field(offset::kScriptFunctions));
  while (function_ < functions.length()) {
    const Object function = heap_.function(functions.element(function_++));
    if (UnoptimizedCode(heap_, function).bytecode) return function;
  }
  access_.log_webassembly(script);
  function_ = 0;
  ++script_;
  return {};
}

// Each event can move the function, or take its code away.
void CodeListing::log_unoptimized(const GlobalHandle& function) const {
  for (const auto part :
       {&UnoptimizedCode::bytecode, &UnoptimizedCode::trampoline, &UnoptimizedCode::baseline}) {
    if (const Object code = UnoptimizedCode(heap_, Object(*function)).*part)
      access_.log_function(Object(*function), code);
  }
}

// Node's own modules are not worth parsing again.
bool CodeListing::lacks_lines(Object function) const {
  const InstanceTypes& types = heap_.layout().types;
  const Object positions = UnoptimizedCode(heap_, function).bytecode.field(heap_.layout().bytecode_positions);
  return !positions.as(types.byte_array, types.trusted_byte_array) &&
         !flat_string(Script(heap_.layout(), function).name()).latin1.starts_with("node:");
}

void CodeListing::list_function() {
  if (script_ == scripts_.size()) {
    scripts_.clear();
    code_ = access_.machine_code(heap_, is_not_baseline);
    stage_ = Stage::machine_code;
  } else if (const Object next = next_function()) {
    GlobalHandle function = hold(next);
    // The agent checks its layout on the first function, and expects positions there.
    if (!std::exchange(has_logged_, true)) access_.collect_positions(next);
    const bool needs_lines = lacks_lines(Object(*function));
    log_unoptimized(function);
    if (needs_lines) without_lines_.push_back(std::move(function));
  }
}

void CodeListing::list_machine_code() {
  const Object code(*code_.back());
  const Object function = function_of_optimized(heap_, code);
  function ? access_.log_function(function, code) : access_.log_other_code(code);
  code_.pop_back();
}

// V8 may have collected the positions meanwhile, or dropped the bytecode.
void CodeListing::add_lines() {
  const Object function(*without_lines_.back());
  if (UnoptimizedCode(heap_, function).bytecode) access_.collect_positions(function);
  log_unoptimized(without_lines_.back());
  without_lines_.pop_back();
}

void CodeListing::step() {
  switch (stage_) {
    case Stage::functions: list_function(); break;
    case Stage::machine_code:
      if (!code_.empty()) list_machine_code();
      if (code_.empty()) stage_ = Stage::lines;
      break;
    case Stage::lines:
      if (!without_lines_.empty()) add_lines();
      if (without_lines_.empty()) stage_ = Stage::done;
      break;
    case Stage::done: break;
  }
}

}  // namespace jitscope::v8
