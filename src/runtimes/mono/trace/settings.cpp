#include "mono/trace/settings.h"

#include <mono/metadata/mono-gc.h>

#include <array>

#include "mono/environment.h"

namespace jitscope::mono {
namespace {

struct Setting {
  const char* variable;
  const char* value;
  const char* separator;
};

constexpr std::array kSettings = {
    // A thread that waits for the tracer reaches no safe point.
    Setting{"MONO_THREADS_SUSPEND", "preemptive", nullptr},
    // The collector must touch the heap only while the world is stopped, and from one thread.
    Setting{"MONO_GC_PARAMS", "major=marksweep,minor=simple,no-concurrent-sweep,no-lazy-sweep", ","},
    // A new frame would hold whatever an earlier one left behind.
    Setting{"MONO_DEBUG", "init-stacks", ","},
    // When its buffer is full, the inline allocator has a pointer past that in its frame, into any object.
    Setting{"MONO_GC_DEBUG", "no-managed-allocator", ","},
};

}  // namespace

std::string conflicting_setting() {
  if (mono_gc_max_generation() == 0) return "the Boehm collector";
  if (variable_or_nothing("MONO_GC_PARAMS").find("mode=") != std::string::npos)
    return "a mode in MONO_GC_PARAMS";
  for (const std::string& option : own_options()) {
    const auto has = [&](const char* part) { return option.find(part) != std::string::npos; };
    if (option.starts_with("--interp") || option == "--gc=boehm" ||
        (option.starts_with("--gc-params") &&
         (has("major=") || has("minor=") || has("mode=") || has("sweep"))))
      return option;
  }
  return {};
}

void apply_trace_settings() {
  for (const auto& [variable, value, separator] : kSettings) override_variable(variable, value, separator);
  turn_off_aot();  // Precompiled code has neither clean frames, nor wrappers that call the tracer.
}

}  // namespace jitscope::mono
