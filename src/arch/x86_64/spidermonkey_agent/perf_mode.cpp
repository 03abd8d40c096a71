#include "spidermonkey/frames/perf_mode.h"

#include <dlfcn.h>

#include <map>
#include <set>
#include <span>
#include <vector>

#include "arch/common/direct_calls.h"
#include "spidermonkey/frames/function_size.h"

namespace jitscope::spidermonkey {
namespace {

// js::jit::PerfEnabled loads the mode anew to compare it with each of its values, 1 to 4. This searches the
// bytes of the code for that, and needs no decoder.
class ModeSearch {
 public:
  // Returns the functions that `functions` call, if they are new.
  std::vector<uint64_t> look_in(const std::vector<uint64_t>& functions) {
    std::vector<uint64_t> callees;
    for (const uint64_t start : functions) {
      const std::span code(reinterpret_cast<const uint8_t*>(start), size_of_function(start));
      for (size_t at = 0; at + kLoadSize + kComparisonSize <= code.size(); ++at) {
        const uint8_t* next = &code[at];
        // mov eax, [rip + VARIABLE]; cmp eax, NUMBER
        if (next[0] == 0x8b && next[1] == 0x05 && next[kLoadSize] == 0x83 && next[kLoadSize + 1] == 0xf8)
          numbers_[runtimes::target_of(next, kLoadSize)].insert(next[kLoadSize + 2]);
        if (next[0] != runtimes::kCallOpcode) continue;
        if (const uint64_t callee = runtimes::target_of(next, runtimes::kCallSize);
            seen_.insert(callee).second)
          callees.push_back(callee);
      }
    }
    return callees;
  }

  std::vector<uint64_t> matches() const {
    std::vector<uint64_t> variables;
    for (const auto& [variable, numbers] : numbers_) {
      if (numbers == std::set<int>{1, 2, 3, 4}) variables.push_back(variable);
    }
    return variables;
  }

 private:
  static constexpr size_t kLoadSize = 6;
  static constexpr size_t kComparisonSize = 3;

  std::set<uint64_t> seen_;
  std::map<uint64_t, std::set<int>> numbers_;  // By variable.
};

}  // namespace

// The engine asks for the mode as it makes its trampolines, a few calls below this exported function.
std::atomic<PerfMode>* find_perf_mode() {
  constexpr int kMostDepth = 6;
  std::vector<uint64_t> functions = {
      reinterpret_cast<uint64_t>(dlsym(RTLD_DEFAULT, "_ZN9JSRuntime16createJitRuntimeEP9JSContext"))};
  ModeSearch search;
  for (int depth = 0; depth < kMostDepth && search.matches().empty(); ++depth)
    functions = search.look_in(functions);
  const std::vector<uint64_t> found = search.matches();
  return found.size() == 1 ? reinterpret_cast<std::atomic<PerfMode>*>(found[0]) : nullptr;
}

}  // namespace jitscope::spidermonkey
