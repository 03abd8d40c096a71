#include "spidermonkey/frames/waiting_frames.h"

#include <algorithm>
#include <atomic>
#include <string_view>

#include "arch/spidermonkey_agent/frame_head.h"

namespace jitscope::spidermonkey {
namespace {

using Frame = JitFrames::Frame;
using Iterator = JitFrames::Iterator;

// In version 102.
namespace offset {
constexpr int kContextRuntime = 0xc8;
constexpr int kContextActivation = 0x138;  // The innermost run of generated code.
constexpr int kActivationPrevious = 0x18;
constexpr int kActivationFrame = 0xd0;
constexpr int kActivationCallSite = 0xd8;
constexpr int kFrameCallee = 0x10;
constexpr int kFunctionScript = 0x28;
constexpr int kScriptJitScript = 8;
constexpr int kJitScriptLabel = 0x60;
constexpr int kRuntimeJit = 0x4e8;
constexpr int kJitCodeTable = 0x200;
constexpr int kCodeTableTower = 0x70;
constexpr int kTowerLinks = 8;
}  // namespace offset

// In the engine's table of its code, which is a skip list.
struct CodeEntry {
  enum Kind { kIon = 1, kBaseline = 2 };

  uint64_t tower;
  uint64_t code;
  uint64_t start;
  uint64_t end;
  uint64_t last_sample;
  uint64_t flags;
  uint64_t regions;  // These two are Ion's.
  uint64_t scripts;

  uint64_t kind() const { return flags & 0x7f; }
  bool contains(uint64_t pc) const { return pc >= start && pc < end; }
};

// After so many samples that all disagree, the layout is not the one above.
constexpr int kMaxMismatches = 8;
std::atomic<int> mismatches = 0;
std::atomic<bool> has_matched = false;

// What cannot be read is 0, from which every further step is 0 too.
class Reader {
 public:
  explicit Reader(const jitscope_stack& stack) : stack_(stack) {}

  template <class Value = uint64_t>
  Value at(uint64_t address) const {
    Value value{};
    return stack_.read(&stack_, address, &value, sizeof value) != 0 ? value : Value{};
  }

  uint64_t script_of(uint64_t frame) const {
    constexpr uint64_t kIsScript = 2;
    const uint64_t callee = at(frame + offset::kFrameCallee);
    const uint64_t object = callee & ~uint64_t{3};
    return (callee & kIsScript) != 0 ? object : at(object + offset::kFunctionScript);
  }

  uint64_t label_of(uint64_t script) const {
    const uint64_t jit_script = at(script + offset::kScriptJitScript);
    return (jit_script & 3) == 0 ? at(jit_script + offset::kJitScriptLabel) : 0;
  }

  // The lowest bit of each byte says that another follows.
  uint32_t take_number(uint64_t& address) const {
    uint32_t number = 0;
    for (unsigned shift = 0, byte = 1; (byte & 1) != 0 && shift < 32; shift += 7) {
      byte = at<uint8_t>(address++);
      number |= byte >> 1 << shift;
    }
    return number;
  }

 private:
  const jitscope_stack& stack_;
};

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
      if (head.caller_type() > FrameHead::kIonCache || head.caller(frame) <= frame) return;
      is_script = head.caller_type() <= FrameHead::kBaseline;
      pc = head.return_address;
      frame = head.caller(frame);
    }
  }

  bool add_frame(uint64_t frame, uint64_t pc) {
    const uint64_t script = read_.script_of(frame);
    const uint64_t label = read_.label_of(script);
    if (label == 0) return false;
    const CodeEntry code = code_at(pc);
    // A call site can be left over from another function.
    const bool is_ion = code.kind() == CodeEntry::kIon && read_.at(code.scripts + sizeof script) == script;
    if (is_ion) add_inlined(frame, code, pc);
    add(label, frame,
        is_ion                                ? Iterator::Frame_Ion
        : code.kind() == CodeEntry::kBaseline ? Iterator::Frame_Baseline
                                              : Iterator::Frame_BaselineInterpreter,
        false);
    return true;
  }

  void add(uint64_t label, uint64_t frame, Iterator::FrameKind kind, bool inlined) {
    if (count_ < frames_.size())
      frames_[count_++] = {reinterpret_cast<const char*>(label), frame, kind, inlined};
  }

  CodeEntry code_at(uint64_t pc) {
    constexpr int kMaxSteps = 500;
    for (const CodeEntry& known : recent_) {
      if (known.contains(pc)) return known;
    }
    const uint64_t jit = read_.at(read_.at(engine_ + offset::kContextRuntime) + offset::kRuntimeJit);
    const auto first =
        read_.at<std::array<uint64_t, 32>>(read_.at(jit + offset::kJitCodeTable) + offset::kCodeTableTower);
    CodeEntry below{};
    for (int level = std::ssize(first) - 1, steps = 0; level >= 0 && steps < kMaxSteps; ++steps) {
      const uint64_t link =
          below.tower == 0 ? first[level] : read_.at(below.tower + offset::kTowerLinks + level * sizeof link);
      const auto next = link != 0 ? read_.at<CodeEntry>(link) : CodeEntry{};
      if (next.contains(pc)) return recent_[next_recent_++ % recent_.size()] = next;
      if (next.tower != 0 && next.start < pc) {
        below = next;
      } else {
        --level;
      }
    }
    return {};
  }

  // The table has the number of regions, and how far before it each lies. A region has the offset of its
  // code, its depth, and for each function from the innermost an index of `scripts` and a bytecode offset.
  void add_inlined(uint64_t frame, const CodeEntry& code, uint64_t pc) {
    const auto region = [&](uint64_t index) {
      return code.regions - read_.at<uint32_t>(code.regions + (index + 1) * sizeof(uint32_t));
    };
    uint64_t low = 0;
    for (uint64_t high = read_.at<uint32_t>(code.regions); low + 1 < high;) {
      const uint64_t middle = (low + high) / 2;
      uint64_t start = region(middle);
      // A return address belongs to the region that it ends.
      (read_.take_number(start) < pc - code.start ? low : high) = middle;
    }
    uint64_t next = region(low);
    read_.take_number(next);
    for (unsigned depth = read_.at<uint8_t>(next++); depth > 1; --depth) {
      const uint64_t index = read_.take_number(next);
      read_.take_number(next);
      // After its length, the list has pairs of a script and its label.
      add(read_.at(code.scripts + (2 * index + 2) * sizeof(uint64_t)), frame, Iterator::Frame_Ion, true);
    }
  }

  jitscope_stack& stack_;
  Reader read_;
  uint64_t engine_;
  std::span<Frame> frames_;
  size_t count_ = 0;
  std::array<CodeEntry, 8> recent_{};
  size_t next_recent_ = 0;
};

}  // namespace

std::span<const Frame> find_waiting_frames(jitscope_stack& stack, const JSContext* engine,
                                           std::span<Frame> frames) {
  if (!has_matched && mismatches >= kMaxMismatches) return {};
  return FrameWalker(stack, reinterpret_cast<uint64_t>(engine), frames).walk();
}

void check_waiting_frames(const jitscope_stack& stack, std::span<const Frame> frames) {
  if (has_matched || mismatches >= kMaxMismatches || frames.empty() ||
      frames.back().kind == Iterator::Frame_Wasm)
    return;
  const Reader read(stack);
  uint64_t ours = read.label_of(read.script_of(frames.back().stack_address));
  const std::string_view label = frames.back().label;
  if (std::all_of(label.begin(), label.end(), [&](char letter) { return read.at<char>(ours++) == letter; })) {
    has_matched = true;
  } else {
    ++mismatches;
  }
}

}  // namespace jitscope::spidermonkey
