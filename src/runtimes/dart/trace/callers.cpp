#include "dart/trace/callers.h"

#include "dart/engine/function_reader.h"
#include "dart/trace/collector.h"

namespace jitscope::dart {

bool has_near_caller(bool (*is_wanted)(std::string_view name)) {
  constexpr int kFrames = 7;  // With the VM's stubs.
  VmLocal iterator;
  collector().make_frame_iterator(&iterator, 1, current_thread(), 0);
  for (int i = 0; i < kFrames; ++i) {
    const StackFrame* frame = collector().next_frame(&iterator);
    if (frame == nullptr) break;
    const auto code = read_code(frame->code());
    if (code && is_wanted(code->function.name)) return true;
  }
  return false;
}

}  // namespace jitscope::dart
