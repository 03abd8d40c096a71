#include "spidermonkey/trace/engine_functions.h"

#include <dlfcn.h>

#include <algorithm>
#include <vector>

#include "arch/spidermonkey_agent/branches.h"
#include "common/decoder.h"

namespace jitscope::spidermonkey {
namespace {

using Code = const uint8_t*;

Code exported(const char* symbol) { return static_cast<Code>(dlsym(RTLD_DEFAULT, symbol)); }

// The targets of a function's direct calls, up to its first return or a later one.
std::vector<Code> callees_of(Code code, int returns = 1) {
  constexpr size_t kMostInstructions = 100;
  std::vector<Code> callees;
  for (size_t i = 0; i < kMostInstructions && code != nullptr; ++i) {
    if (is_return(code) && --returns == 0) break;
    const auto instruction = runtimes::decode({code, kLongestInstruction});
    if (!instruction) break;
    if (is_direct_call(code)) callees.push_back(instruction->target);
    code += instruction->size;
  }
  return callees;
}

#if MOZJS_MAJOR_VERSION < 128

// The function that this one jumps to, if it does nothing else but prepare the arguments.
Code sole_callee_of(Code code) {
  while (code != nullptr) {
    const auto instruction = runtimes::decode({code, kLongestInstruction});
    if (!instruction) break;
    if (instruction->may_branch) return is_direct_jump(code) ? instruction->target : nullptr;
    code += instruction->size;
  }
  return nullptr;
}

Code find_barrier(Code read_barrier) { return sole_callee_of(read_barrier); }

#else

// The read barrier calls nothing else before its first return. So that the write barrier cannot have a copy
// of its own, that must call the same function.
Code find_barrier(Code read_barrier) {
  const std::vector<Code> callees = callees_of(read_barrier);
  if (callees.size() != 1) return nullptr;
  for (const Code write_barrier : callees_of(exported("_ZN2JS26IncrementalPreWriteBarrierEP8JSObject"), 2)) {
    const std::vector<Code> calls = callees_of(write_barrier);
    if (std::count(calls.begin(), calls.end(), callees[0]) > 0) return callees[0];
  }
  return nullptr;
}

#endif

template <class Function>
void set_function(Function*& function, Code code) {
  function = reinterpret_cast<Function*>(const_cast<uint8_t*>(code));
}

}  // namespace

std::optional<EngineFunctions> EngineFunctions::find() {
  const Code barrier = find_barrier(exported("_ZN2js2gc29PerformIncrementalReadBarrierEN2JS9GCCellPtrE"));
  const Code trace_rooter = exported("_ZN2JS12AutoGCRooter5traceEP8JSTracer");
  const std::vector<Code> of_root_list = callees_of(exported("_ZN2JS3ubi8RootList4initEv"));
  if (barrier == nullptr || of_root_list.size() != 1) return std::nullopt;

  // One callee of js::TraceRuntime begins a phase of the statistics, as its caller does. It then traces the
  // two kinds of frame, and then the rooters.
  const std::vector<Code> steps = callees_of(of_root_list[0]);
  for (const Code step : steps) {
    const std::vector<Code> calls = callees_of(step);
    if (calls.size() < 4 || behind_linkage_table(calls[3]) != trace_rooter ||
        std::count(steps.begin(), steps.end(), calls[0]) == 0)
      continue;
    EngineFunctions functions{};
    set_function(functions.trace_all_roots, of_root_list[0]);
    set_function(functions.trace_interpreter_frames, calls[1]);
    set_function(functions.trace_generated_frames, calls[2]);
    set_function(functions.barrier, barrier);
    return functions;
  }
  return std::nullopt;
}

}  // namespace jitscope::spidermonkey
