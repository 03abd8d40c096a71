#pragma once

// Announces the block of builtins and bytecode handlers that one isolate runs.
//
// Some versions of V8 map that block a second time, into the isolate's code range, so that generated code can
// reach it with short calls. They run both copies but report only the original, so we find the other one.

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "v8/code/code_name.h"
#include "v8/code/frame_hook.h"

namespace jitscope::v8 {

// Where the isolate keeps its machine code; empty if unknown.
CodeRange code_range_of(Isolate* isolate);

class BuiltinCode {
 public:
  // For each embedded builtin that V8 enumerates.
  void note(uint64_t start, uint64_t size, const CodeName& name);

  // Call after the enumeration.
  void finish(Isolate* isolate, const Layout* layout);

  // V8 enumerates builtins before functions, so this can be asked about those.
  bool contains(uint64_t address);

 private:
  struct Builtin {
    uint64_t start;
    uint64_t size;
    jitscope_code_kind kind;
    std::string name;
  };

  void find_block();
  std::span<const uint8_t> code_of(std::string_view name) const;
  uint64_t distance_to_copy(Isolate* isolate) const;

  std::vector<Builtin> builtins_;
  CodeRange range_;
  CodeRange interpreter_;
  std::deque<HookedBuiltins> hooked_;
};

}  // namespace jitscope::v8
