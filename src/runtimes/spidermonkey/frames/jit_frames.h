#pragma once

#include <js/ProfilingFrameIterator.h>

#include <array>
#include <cstdint>
#include <span>

#include "spidermonkey/frames/line_finder.h"

namespace jitscope::spidermonkey {

// The calling thread's frames of generated code, innermost first. All of this is safe in a signal handler.
class JitFrames {
 public:
  static constexpr size_t kCapacity = 4200;  // A little more than the sampler takes.
  static constexpr size_t kMaxInlined = 24;  // In one physical frame.

  using Iterator = JS::ProfilingFrameIterator;
  using Registers = Iterator::RegisterState;

  enum class Tier : uint8_t { baseline_interpreter, baseline, ion, wasm };

  struct Frame {
    const char* label;  // The engine's, which lasts while the frame does.
    uint64_t stack_address;
    uint32_t line;  // 0 if unknown.
    Tier tier;
    bool inlined;
  };

  // The native function that called a run of frames.
  struct Entry {
    uint64_t pc;
    uint64_t sp;
    uint64_t fp;
  };

  // NOLINTNEXTLINE(modernize-use-equals-default): the arrays must stay untouched, to take no memory.
  JitFrames() {}

  // Without registers, the thread must have called the engine from its innermost frame.
  void capture(JSContext* engine, const Registers& registers);

  void forget_lines() { lines_.forget(); }

  std::span<const Frame> frames() const { return {frames_.data(), frame_count_}; }
  std::span<const Entry> entries() const { return {entries_.data(), entry_count_}; }

  // The label of the function whose code has called the engine, or null.
  static const char* innermost_compiled(JSContext* engine);

 private:
  std::array<Frame, kCapacity> frames_;
  std::array<Entry, kCapacity / 2> entries_;
  LineFinder lines_;
  size_t frame_count_ = 0;
  size_t entry_count_ = 0;
};

}  // namespace jitscope::spidermonkey
