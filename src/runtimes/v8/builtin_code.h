#pragma once

// The block of builtins and bytecode handlers that one isolate runs.
//
// Some versions of V8 copy or remap that block next to the isolate's own code and run the copy, but announce
// only the original. The copy is found from the return address by which JavaScript called the addon.

#include <deque>
#include <string>
#include <vector>

#include "v8/code_name.h"
#include "v8/frame_hook.h"

namespace jitscope::v8 {

class BuiltinCode {
 public:
  // For each embedded builtin that V8 enumerates.
  void note(uint64_t start, uint64_t size, const CodeName& name);

  // Call after the enumeration, below a call from JavaScript.
  void finish();

  bool contains(uint64_t address) const { return range_.contains(address); }

 private:
  struct Builtin {
    uint64_t start;
    uint64_t size;
    jitscope_code_kind kind;
    std::string name;
  };

  uint64_t distance_to_running_copy() const;

  std::vector<Builtin> builtins_;
  CodeRange range_;
  CodeRange interpreter_;
  std::deque<HookedBuiltins> hooked_;
};

}  // namespace jitscope::v8
