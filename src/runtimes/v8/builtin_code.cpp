#include "v8/builtin_code.h"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "v8/heap.h"
#include "v8/text.h"

namespace jitscope::v8 {
namespace {

// Builtins have no unwind tables, so the C++ unwinder stops in the first one.
uint64_t innermost_generated_caller() {
  uint64_t pc = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* last) {
        if (const uint64_t next = _Unwind_GetIP(context)) *static_cast<uint64_t*>(last) = next;
        return _URC_NO_REASON;
      },
      &pc);
  return pc;
}

}  // namespace

void BuiltinCode::note(uint64_t start, uint64_t size, const CodeName& name) {
  if (!hooked_.empty()) return;
  range_ = {builtins_.empty() ? start : std::min(range_.start, start), std::max(range_.end, start + size)};
  if (name.name == "InterpreterEntryTrampoline") interpreter_ = {start, start + size};
  builtins_.push_back({start, size, name.kind, name.name});
}

// 0 if the announced block is the one that runs. The difference wraps, as addresses do when it is added.
uint64_t BuiltinCode::distance_to_running_copy() const {
  constexpr uint64_t kMaxBlockSize = 64U << 20;
  const uint64_t caller = innermost_generated_caller();
  std::array<char, 32> landmark{};
  if (range_.contains(caller) || range_.end - range_.start > kMaxBlockSize ||
      !try_read(caller, landmark.data(), landmark.size())) {
    return 0;
  }
  const std::string_view block(reinterpret_cast<const char*>(range_.start), range_.end - range_.start);
  const std::string_view wanted(landmark.data(), landmark.size());
  for (size_t at = block.find(wanted); at != std::string_view::npos; at = block.find(wanted, at + 1)) {
    std::array<char, 256> first{};
    if (try_read(caller - at, first.data(), first.size()) &&
        block.starts_with({first.data(), first.size()})) {
      return caller - at - range_.start;
    }
  }
  return 0;
}

void BuiltinCode::finish() {
  if (builtins_.empty()) return;
  hooked_.emplace_back(range_, interpreter_);
  if (const uint64_t distance = distance_to_running_copy(); distance != 0) {
    hooked_.emplace_back(CodeRange{range_.start + distance, range_.end + distance},
                         CodeRange{interpreter_.start + distance, interpreter_.end + distance});
    for (const Builtin& builtin : builtins_) {
      const jitscope_code code{.struct_size = sizeof code,
                               .start = builtin.start + distance,
                               .size = builtin.size,
                               .kind = builtin.kind,
                               .tier = text(tier::kBuiltin),
                               .function = {.name = text(builtin.name)}};
      jitscope_code_added(&code);
    }
  }
  builtins_ = std::vector<Builtin>();
}

}  // namespace jitscope::v8
