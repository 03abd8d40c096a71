#include "mono/trampolines.h"

#include <array>
#include <atomic>
#include <jitscope/jitscope.hpp>

#include "arch/mono_agent/constants.h"
#include "mono/machine_code.h"
#include "mono/prologue.h"

namespace jitscope::mono {
namespace {

struct Description {
  jitscope_code_kind kind;
  const char* name;
};

constexpr Description kTrampoline = {JITSCOPE_CODE_TRAMPOLINE, "[trampoline]"};

Description describe(MonoProfilerCodeBufferType type) {
  switch (type) {
    case MONO_PROFILER_CODE_BUFFER_UNBOX_TRAMPOLINE: return {JITSCOPE_CODE_TRAMPOLINE, "[unbox trampoline]"};
    case MONO_PROFILER_CODE_BUFFER_IMT_TRAMPOLINE: return {JITSCOPE_CODE_TRAMPOLINE, "[interface dispatch]"};
    case MONO_PROFILER_CODE_BUFFER_GENERICS_TRAMPOLINE:
      return {JITSCOPE_CODE_TRAMPOLINE, "[generics trampoline]"};
    case MONO_PROFILER_CODE_BUFFER_DELEGATE_INVOKE: return {JITSCOPE_CODE_STUB, "[delegate call]"};
    case MONO_PROFILER_CODE_BUFFER_EXCEPTION_HANDLING: return {JITSCOPE_CODE_STUB, "[exception handling]"};
    default: return kTrampoline;
  }
}

void announce(std::span<const uint8_t> bytes, Description description, const FrameRules& rules) {
  const jitscope_code code{.struct_size = sizeof code,
                           .start = reinterpret_cast<uint64_t>(bytes.data()),
                           .size = bytes.size(),
                           .kind = description.kind,
                           .tier = text("trampoline"),
                           .function = {text(description.name)},
                           .frame_rules = rules.data(),
                           .frame_rule_count = rules.size()};
  // Mono reports nothing until it has started, so its first chunk is unknown. That one is never freed.
  if (jitscope_buffer_added(&code) == JITSCOPE_NOT_FOUND) jitscope_code_added(&code);
}

// The shared trampolines are also made before Mono reports anything.
void announce_shared(const uint8_t* start) {
  static std::array<std::atomic<const uint8_t*>, 32> known;
  for (std::atomic<const uint8_t*>& slot : known) {
    const uint8_t* found = slot;
    if (found == nullptr && slot.compare_exchange_strong(found, start)) {
      const ExistingCode existing;
      const std::span code(start, kSharedTrampolineSize);
      return announce(code, kTrampoline, rules_of_prologue(code));
    }
    if (found == start) return;
  }
}

}  // namespace

void announce_trampoline(std::span<const uint8_t> code, MonoProfilerCodeBufferType type) {
  if (type != MONO_PROFILER_CODE_BUFFER_SPECIFIC_TRAMPOLINE)
    return announce(code, describe(type), rules_of_prologue(code));
  if (const uint8_t* shared = shared_trampoline_of(code)) announce_shared(shared);
  announce(code, kTrampoline, {});  // There are thousands, and most run their one instruction once.
}

}  // namespace jitscope::mono
