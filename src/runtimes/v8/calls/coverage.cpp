#include "v8/calls/coverage.h"

#include <algorithm>
#include <string_view>

#include "common/patch.h"
#include "v8/engine/engine.h"

namespace jitscope::v8 {
namespace {

thread_local bool is_measuring = false;

// The argument is a v8_inspector::StringView, which is passed by value.
bool has_text(const runtimes::Patch::Arguments& arguments, std::string_view text) {
  const auto& [is_8_bit, size, data, unused] = arguments.large_struct();
  if (size != text.size()) return false;
  return static_cast<uint8_t>(is_8_bit) != 0
             ? std::equal(text.begin(), text.end(), reinterpret_cast<const char*>(data))
             : std::equal(text.begin(), text.end(), reinterpret_cast<const char16_t*>(data));
}

// Node asks this about the method of each message, on the isolate's thread.
void before_can_dispatch(const runtimes::Patch::Arguments& arguments) {
  if (has_text(arguments, "Profiler.startPreciseCoverage")) is_measuring = true;
  if (has_text(arguments, "Profiler.stopPreciseCoverage")) is_measuring = false;
}

}  // namespace

bool watch_for_coverage() {
  void* function =
      dlsym(RTLD_DEFAULT, "_ZN12v8_inspector18V8InspectorSession17canDispatchMethodENS_10StringViewE");
  // A Node without an inspector has no coverage.
  return function == nullptr || runtimes::Patch::listen(function, before_can_dispatch);
}

bool is_measuring_coverage() { return is_measuring; }

}  // namespace jitscope::v8
