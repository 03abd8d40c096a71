#include "dotnet/code/code_events.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <unordered_set>

#include "base/immortal.h"
#include "dotnet/clr/diagnostic_port.h"
#include "dotnet/clr/info.h"
#include "dotnet/clr/nettrace.h"
#include "dotnet/code/frame_rules.h"
#include "dotnet/metadata/methods.h"

namespace jitscope::dotnet {
namespace {

using Rules = std::vector<jitscope_frame_rule>;

constexpr uint32_t kIsJitted = 0x8;
constexpr uint32_t kIsHelper = 0x10;

// The runtime may find precompiled code twice. A rundown may list code that has had an event, or has gone.
struct SeenCode {
  std::mutex mutex;
  std::unordered_set<uint64_t> starts;
};

Immortal<SeenCode> seen;

// Returns whether it was new.
bool note_seen(uint64_t start) {
  const std::lock_guard lock(seen->mutex);
  return seen->starts.insert(start).second;
}

struct MethodCode {
  FunctionId function = 0;
  uint64_t start = 0;
  uint64_t size = 0;
  uint32_t flags = 0;
  std::string name;  // Without its class.

  std::string_view bytes() const { return {reinterpret_cast<const char*>(start), size}; }
};

MethodCode read_code(Event& event) {
  MethodCode code{.function = event.fields.fixed(8)};
  event.fields.take(8);  // The module.
  code.start = event.fields.fixed(8);
  code.size = event.fields.fixed(4);
  event.fields.take(4);  // The token.
  code.flags = event.fields.fixed(4);
  event.skip_text();  // The class.
  code.name = event.text();
  return code;
}

std::string_view entries_of(const Module& module, uint64_t code) {
  return rows_from(module.image.function_table(), kFunctionEntrySize, code - module.base);
}

// A composite image belongs to no module. The runtime knows all sizes, but before .NET 10 it does not answer
// here.
uint64_t size_of_precompiled(uint64_t code) {
  if (const std::shared_ptr<Module> module = module_at(code))
    return std::max(size_of_piece(module->base, entries_of(*module, code)),
                    module->image.end_of_handlers(code - module->base));
  static std::atomic<bool> has_warned = false;
  CodeRange range{};
  if (uint32_t count = 0; !kGetCodeRanges(info, code, 1, &count, &range) && !has_warned.exchange(true))
    jitscope_warn(
        "before .NET 10, code in a composite image has no names; DOTNET_ReadyToRun=0 compiles it anew");
  return range.size;
}

MethodCode read_precompiled_code(Event& event) {
  MethodCode code{.function = event.fields.fixed(8)};
  event.skip_text();  // The class.
  code.name = event.text();
  event.skip_text();  // The signature.
  code.start = event.fields.fixed(8);
  if (code.start != 0) code.size = size_of_precompiled(code.start);
  return code;
}

std::string_view tier_of(uint32_t flags) {
  constexpr std::array<std::string_view, 8> kTiers = {
      "jit", "minopts", "fullopts", "tier0", "tier1", "osr", "tier0-instrumented", "tier1-instrumented"};
  return (flags & kIsJitted) != 0 ? kTiers[flags >> 7 & 7] : "readytorun";
}

uint32_t first_word(std::string_view bytes) { return cil::ByteReader(bytes).fixed(4); }

// The word before compiled code points to a header. It has three pointers, the method, and a function table.
Rules rules_of_jitted(const MethodCode& code) {
  struct Header {
    std::array<const void*, 3> tables;
    FunctionId function;
    uint32_t entry_count;
    char entries;
  };
  const Header& header = *reinterpret_cast<const Header* const*>(code.start)[-1];
  if (header.function != code.function) return frame_rules_of(code.bytes(), 0, {});
  const std::string_view entries(&header.entries, header.entry_count * kFunctionEntrySize);
  return frame_rules_of(code.bytes(), code.start - first_word(entries), entries);
}

Rules rules_of_precompiled(const MethodCode& code) {
  const std::shared_ptr<Module> module = module_at(code.start);
  if (!module) return frame_rules_of(code.bytes(), 0, {});
  return frame_rules_of(code.bytes(), module->base, entries_of(*module, code.start));
}

std::string announce(const MethodCode& code, bool is_new) {
  if (code.size == 0) return {};
  const bool is_helper = (code.flags & kIsHelper) != 0;
  const bool is_jitted = (code.flags & kIsJitted) != 0;
  Method method(is_helper ? 0 : code.function, code.start);
  const bool is_stub = method.name.empty() && (is_helper || code.name.starts_with("IL_STUB_") ||
                                               code.name.starts_with("InvokeStub_"));
  if (method.name.empty()) {
    method.name = code.name.empty() ? "(anonymous)" : code.name;
    if (const jitscope_function dynamic = method.function(); !is_stub && jitscope_wants_calls(&dynamic) != 0)
      jitscope_not_traced(&dynamic, ".NET puts no hooks into a dynamic method");
  }
  const Rules rules = is_helper ? Rules{{}} : is_jitted ? rules_of_jitted(code) : rules_of_precompiled(code);
  const jitscope_code added{.struct_size = sizeof added,
                            .start = code.start,
                            .size = code.size,
                            .kind = is_stub ? JITSCOPE_CODE_STUB : JITSCOPE_CODE_FUNCTION,
                            .tier = text(is_stub ? "stub" : tier_of(code.flags)),
                            .function = method.function(),
                            .positions = method.lines.positions.data(),
                            .position_count = method.lines.positions.size(),
                            .frame_rules = rules.data(),
                            .frame_rule_count = rules.size()};
  std::optional<ExistingCode> existing;
  if (!is_new) existing.emplace();
  jitscope_code_added(&added);
  return std::move(method.name);
}

}  // namespace

std::string on_code_event(Event event) {
  if (event.id == EventId::precompiled_method_found) {
    const MethodCode code = read_precompiled_code(event);
    return note_seen(code.start) ? announce(code, false) : "";
  }
  if (event.id != EventId::method_loaded && event.id != EventId::method_unloaded) return {};
  const MethodCode code = read_code(event);
  note_seen(code.start);
  if (event.id == EventId::method_loaded) return announce(code, true);
  jitscope_code_removed(code.start, code.size);
  return {};
}

void announce_existing_code() {
  const bool is_whole = read_nettrace(request_rundown(), [](Event event) {
    if (event.id != EventId::method_listed) return;
    const MethodCode code = read_code(event);
    const std::lock_guard lock(seen->mutex);  // The code cannot go meanwhile.
    if (seen->starts.insert(code.start).second) announce(code, false);
  });
  if (!is_whole) jitscope_warn("code from before the attach has no names: .NET did not list it");
}

void forget_code() {
  const std::lock_guard lock(seen->mutex);
  seen->starts = {};
}

}  // namespace jitscope::dotnet
