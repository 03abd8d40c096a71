#include "mono/trace/settings.h"

#include <array>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

namespace jitscope::mono {
namespace {

struct Setting {
  const char* variable;
  const char* value;
  const char* separator;  // From the user's own value, which comes first; null if that is replaced.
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
    // Precompiled code has neither clean frames, nor wrappers that call the tracer.
    Setting{"MONO_ENV_OPTIONS", "-O=-aot", " "},
};

std::vector<std::optional<std::string>>* originals;  // Never freed.

}  // namespace

void apply_trace_settings() {
  originals = new std::vector<std::optional<std::string>>;
  for (const auto& [variable, value, separator] : kSettings) {
    const char* own = std::getenv(variable);
    originals->push_back(own != nullptr ? std::optional<std::string>(own) : std::nullopt);
    const bool is_kept = separator != nullptr && own != nullptr && *own != '\0';
    setenv(variable, ((is_kept ? own + std::string(separator) : "") + value).c_str(), 1);
  }
}

void restore_environment() {
  for (size_t i = 0; i < kSettings.size(); ++i) {
    const std::optional<std::string>& own = (*originals)[i];
    own ? setenv(kSettings[i].variable, own->c_str(), 1) : unsetenv(kSettings[i].variable);
  }
}

}  // namespace jitscope::mono
