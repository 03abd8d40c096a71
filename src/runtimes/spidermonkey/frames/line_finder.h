#pragma once

#include <js/ProfilingFrameIterator.h>

#include <array>
#include <cstdint>
#include <span>

namespace jitscope::spidermonkey {

// Finds the source lines that the calling thread's frames of generated code are at. The engine's iterator
// gives only the functions. It is safe in a signal handler, if that has not interrupted another use.
class LineFinder {
 public:
  using Frame = JS::ProfilingFrameIterator::Frame;
  using Registers = JS::ProfilingFrameIterator::RegisterState;

  // Has Ion note lines in the code that it makes from now on, if it can. Otherwise no frame has a line.
  static void start();
  static void stop();

  // `frames` are those of one physical frame, and each gets its element of `lines`, or leaves it as it is if
  // the line is not known. Give `registers` only for the innermost frame.
  void find(JSContext* engine, std::span<const Frame> frames, const Registers* registers,
            std::span<uint32_t> lines);

  // Call it when the collector may have freed or moved scripts.
  void forget() { known_.fill({}); }

 private:
  struct Known {
    const JSScript* script;
    const jsbytecode* bytecode;
    uint32_t line;
  };

  uint32_t line_at(JSScript* script, jsbytecode* bytecode);
  uint32_t line_at(uint64_t script, uint32_t offset);

  // The engine takes time in proportion to the size of the function.
  std::array<Known, 1024> known_{};
};

}  // namespace jitscope::spidermonkey
