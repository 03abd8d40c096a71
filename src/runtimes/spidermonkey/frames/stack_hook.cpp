#include "spidermonkey/frames/stack_hook.h"

#include <algorithm>
#include <cstring>
#include <jitscope/jitscope.hpp>

#include "spidermonkey/context.h"
#include "spidermonkey/frames/engine_reader.h"
#include "spidermonkey/frames/frame_label.h"
#include "spidermonkey/frames/waiting_frames.h"

namespace jitscope::spidermonkey {
namespace {

using Flags = js::ProfilingStackFrame::Flags;

class StackNamer {
 public:
  StackNamer(jitscope_stack& stack, std::span<const JitFrames::Frame> jit_frames,
             LabelCache* labels = nullptr)
      : stack_(stack), jit_frames_(jit_frames), labels_(labels) {}

  void add_all(const ProfilingStack* profiling) {
    constexpr uint32_t kMaxFrames = 1U << 20;  // What is read from another thread can be anything.
    uint32_t size = 0;
    if (!read(&profiling->frames, &frames_, sizeof(void*)) ||
        !read(&profiling->stackPointer, &size, sizeof size) || size > kMaxFrames)
      return;
    // An interpreted frame has no address but that of the nearest marker or label below it.
    for (uint32_t end = size; end > 0 && has_room_;) {
      uint32_t marker = end - 1;
      while (load(marker) && frame_.isJsFrame() && marker > 0) --marker;
      const uint64_t address =
          frame_.isJsFrame() ? UINT64_MAX : reinterpret_cast<uint64_t>(frame_.stackAddress());
      add_jit_frames_below(address);
      while (end > marker && has_room_) {
        if (!load(--end)) return;
        add_profiling_frame(address);
      }
    }
    add_jit_frames_below(UINT64_MAX);
  }

 private:
  bool read(const void* from, void* to, size_t size) const {
    if (stack_.is_own_thread == 0)
      return stack_.read(&stack_, reinterpret_cast<uint64_t>(from), to, size) != 0;
    std::memcpy(to, from, size);
    return true;
  }

  bool load(uint32_t index) { return read(frames_ + index, &frame_, sizeof frame_); }

  std::string_view read_text(const char* from) {
    if (from == nullptr) return {};
    if (stack_.is_own_thread != 0) return from;
    // Each read is a system call. One that is aligned cannot run into a page that is missing.
    constexpr size_t kBlock = 128;
    size_t size = 0;
    while (size < text_.size()) {
      const size_t more =
          std::min(kBlock - reinterpret_cast<uintptr_t>(from + size) % kBlock, text_.size() - size);
      if (!read(from + size, &text_[size], more)) break;
      const size_t length = strnlen(&text_[size], more);
      size += length;
      if (length < more) break;
    }
    return {text_.data(), size};
  }

  void add(jitscope_named_frame frame) {
    frame.struct_size = sizeof frame;
    has_room_ = stack_.add_frame(&stack_, &frame) != 0;
  }

  // Completes `frame` with what the engine's description of a script says.
  void add_script(std::string_view description, const jitscope_named_frame& frame) {
    const FrameLabel* cached = labels_ != nullptr ? labels_->find(description) : nullptr;
    if (cached != nullptr) return add_function(*cached, frame);
    add_function(FrameLabel(description, kColumns), frame);
  }

  void add_function(const FrameLabel& label, jitscope_named_frame frame) {
    frame.kind = label.is_builtin() ? JITSCOPE_CODE_STUB : JITSCOPE_CODE_FUNCTION;
    frame.function = label.function();
    if (label.is_builtin()) frame.line = 0;  // Nobody can open its source.
    add(frame);
  }

  void add_jit_frames_below(uint64_t address) {
    for (; !jit_frames_.empty() && jit_frames_.front().stack_address < address && has_room_;
         jit_frames_ = jit_frames_.subspan(1)) {
      const JitFrames::Frame& frame = jit_frames_.front();
      constexpr std::array kTiers = {"baseline-interpreter", "baseline", "ion", "wasm"};
      const bool is_compiled = frame.tier != JitFrames::Tier::baseline_interpreter;
      add_script(read_text(frame.label), {.stack_address = frame.stack_address,
                                          .flags = (frame.inlined ? JITSCOPE_FRAME_INLINED : 0) |
                                                   (is_compiled ? JITSCOPE_FRAME_COMPILED : 0),
                                          .tier = text(kTiers[static_cast<size_t>(frame.tier)]),
                                          .line = frame.line});
    }
  }

  void add_profiling_frame(uint64_t address) {
    if (frame_.isJsFrame()) {
      // One that has gone on in generated code is in the other list.
      const std::string_view description = frame_.isOSRFrame() ? "" : read_text(frame_.dynamicString());
      if (!description.empty())
        add_script(description, {.stack_address = address, .tier = text("interpreter")});
    } else if (frame_.isLabelFrame() &&
               stack_.is_own_thread != 0) {  // label() ends the process if given junk.
      TextWriter name(text_);
      name << frame_.label();
      if ((frame_.flags() & static_cast<uint32_t>(Flags::STRING_TEMPLATE_METHOD)) != 0)
        name << "." << read_text(frame_.dynamicString());
      if (!name.text().empty())
        add({.stack_address = address,
             .kind = JITSCOPE_CODE_STUB,
             .tier = text("builtin"),
             .function = {text(name.text())}});
    }
  }

  jitscope_stack& stack_;
  std::span<const JitFrames::Frame> jit_frames_;
  LabelCache* labels_;
  const js::ProfilingStackFrame* frames_ = nullptr;
  js::ProfilingStackFrame frame_;
  FrameLabel::Buffer text_{};
  bool has_room_ = true;
};

}  // namespace

void name_stack(jitscope_stack* stack) {
  stack->names_generated_code = 1;
  if (stack->is_own_thread == 0) {
    static std::array<JitFrames::Frame, JitFrames::kCapacity> frames;  // Only one thread samples others.
    if (const auto [engine, profiling] = Context::of_thread(stack->tid); profiling != nullptr)
      StackNamer(*stack, find_waiting_frames(*stack, engine, frames)).add_all(profiling);
    return;
  }
  Context* context = Context::current();
  if (context == nullptr) return;
  JitFrames::Registers registers;
  registers.pc = reinterpret_cast<void*>(stack->pc);
  registers.sp = reinterpret_cast<void*>(stack->sp);
  registers.fp = reinterpret_cast<void*>(stack->fp);
  const JitFrames& jit = context->jit_frames(registers);
  check_layout(*stack, jit.frames());
  for (const JitFrames::Entry& entry : jit.entries()) stack->add_entry(stack, entry.pc, entry.sp, entry.fp);
  StackNamer(*stack, jit.frames(), context->labels.get()).add_all(&context->stack());
}

}  // namespace jitscope::spidermonkey
