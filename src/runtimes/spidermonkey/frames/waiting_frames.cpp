#include "spidermonkey/frames/waiting_frames.h"

#include <array>

#include "spidermonkey/frames/code_table.h"
#include "spidermonkey/frames/layout.h"

namespace jitscope::spidermonkey {
namespace {

using Frame = JitFrames::Frame;
using Tier = JitFrames::Tier;

class FrameWalker {
 public:
  FrameWalker(jitscope_stack& stack, uint64_t engine, std::span<Frame> frames)
      : stack_(stack), read_(stack), engine_(engine), frames_(frames) {}

  std::span<const Frame> walk() {
    // Activations and frames lie on the stack, so each is above the last. That also ends a walk through junk.
    uint64_t floor = stack_.sp;
    for (uint64_t activation = read_.at(engine_ + offset::kContextActivation); activation > floor;
         activation = read_.at(activation + offset::kActivationPrevious)) {
      const uint64_t frame = read_.at(activation + offset::kActivationFrame);
      if (frame > floor && frame < activation)
        walk_activation(frame, read_.at(activation + offset::kActivationCallSite), activation);
      floor = activation;
    }
    return frames_.first(count_);
  }

 private:
  void walk_activation(uint64_t frame, uint64_t pc, uint64_t end) {
    for (bool is_script = true; frame < end && count_ < frames_.size();) {
      if (is_script && !add_frame(frame, pc)) return;
      const auto head = read_.at<FrameHead>(frame);
      if (head.caller_type() == FrameHead::kNative) {
        const uint64_t slot = head.native_return_slot(frame);
        return stack_.add_entry(&stack_, read_.at(slot), FrameHead::native_sp(slot),
                                read_.at(FrameHead::native_fp_slot(slot)));
      }
      const bool is_known = head.caller_type() <= FrameHead::kIonCache || is_called_by_adapter(head);
      if (!is_known || head.caller(frame) <= frame) return;
      is_script = head.caller_type() <= FrameHead::kBaseline;
      pc = head.return_address;
      frame = head.caller(frame);
    }
  }

  bool add_frame(uint64_t frame, uint64_t pc) {
    const uint64_t script = read_.script_of(frame);
    const uint64_t label = read_.label_of(script);
    if (label == 0) return false;
    const Code code = code_at(pc);
    // A call site can be left over from another function.
    const bool is_ion = code.kind == Code::Kind::ion && code.script == script;
    if (is_ion) add_inlined(frame, code, pc);
    add(label, frame,
        is_ion                              ? Tier::ion
        : code.kind == Code::Kind::baseline ? Tier::baseline
                                            : Tier::baseline_interpreter,
        false);
    return true;
  }

  void add(uint64_t label, uint64_t frame, Tier tier, bool inlined) {
    if (count_ < frames_.size())
      frames_[count_++] = {reinterpret_cast<const char*>(label), frame, 0, tier, inlined};
  }

  Code code_at(uint64_t pc) {
    for (const Code& known : recent_) {
      if (known.contains(pc)) return known;
    }
    return recent_[next_recent_++ % recent_.size()] = Code::at(read_, engine_, pc);
  }

  void add_inlined(uint64_t frame, const Code& code, uint64_t pc) {
    std::array<Position, JitFrames::kMaxInlined> room;
    const auto positions = ion_positions(read_, code, pc, room);
    for (size_t i = 0; i + 1 < positions.size(); ++i) add(positions[i].label, frame, Tier::ion, true);
  }

  jitscope_stack& stack_;
  EngineReader read_;
  uint64_t engine_;
  std::span<Frame> frames_;
  size_t count_ = 0;
  std::array<Code, 8> recent_{};
  size_t next_recent_ = 0;
};

}  // namespace

std::span<const Frame> find_waiting_frames(jitscope_stack& stack, const JSContext* engine,
                                           std::span<Frame> frames) {
  if (is_layout_wrong()) return {};
  return FrameWalker(stack, reinterpret_cast<uint64_t>(engine), frames).walk();
}

}  // namespace jitscope::spidermonkey
