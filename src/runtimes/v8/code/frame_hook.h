#pragma once

// Tells the sampler two things about V8's frames that the frame pointer does not: which bytecode an
// interpreter frame is running, and whether an interrupted builtin has a frame of its own. Most builtins
// have none, and following the frame pointer from them would skip the function that called them.

#include <array>
#include <cstdint>

#include "v8/engine/layout.h"

namespace jitscope::v8 {

struct CodeRange {
  uint64_t start = 0;
  uint64_t end = 0;

  bool contains(uint64_t address) const { return address >= start && address < end; }
};

struct BuiltinAddresses {
  CodeRange all;
  // The code that runs in an interpreter frame: the interpreter's entry, and the builtins that resume such a
  // frame after a deopt or an exception.
  std::array<CodeRange, 5> interpreter{};
};

// Makes one copy of V8's builtins known to the hook, for as long as this exists.
class HookedBuiltins {
 public:
  // The copy lies `distance` after `builtins`.
  HookedBuiltins(const BuiltinAddresses& builtins, uint64_t distance);
  HookedBuiltins(const HookedBuiltins&) = delete;
  HookedBuiltins& operator=(const HookedBuiltins&) = delete;
  ~HookedBuiltins();

 private:
  size_t slot_;
};

// `layout` may be null. Returns false if the engine does not describe its frames.
bool install_frame_hook(const Layout* layout);

}  // namespace jitscope::v8
