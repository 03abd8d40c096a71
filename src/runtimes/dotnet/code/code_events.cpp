#include "dotnet/code/code_events.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "dotnet/clr/info.h"
#include "dotnet/code/frame_rules.h"
#include "dotnet/metadata/methods.h"

namespace jitscope::dotnet {
namespace {

using Rules = std::vector<jitscope_frame_rule>;

constexpr uint32_t kIsJitted = 0x8;
constexpr uint32_t kIsHelper = 0x10;

thread_local bool is_listing = false;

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
  event.text();  // The class.
  code.name = event.text();
  return code;
}

MethodCode read_precompiled_code(Event& event) {
  MethodCode code{.function = event.fields.fixed(8)};
  event.text();  // The class.
  code.name = event.text();
  event.text();  // The signature.
  code.start = event.fields.fixed(8);
  CodeRange range{};
  if (uint32_t count = 0; code.start != 0 && kGetCodeRanges(info, code.start, 1, &count, &range))
    code.size = range.size;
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
  const std::string_view table = module->image.function_table();
  const auto from = [&](size_t index) { return table.substr(index * kFunctionEntrySize); };
  const auto indices = std::views::iota(size_t{0}, table.size() / kFunctionEntrySize);
  const auto first = std::ranges::partition_point(
      indices, [&](size_t index) { return module->base + first_word(from(index)) < code.start; });
  return frame_rules_of(code.bytes(), module->base, from(first - indices.begin()));
}

std::string announce(const MethodCode& code) {
  if (code.size == 0) return {};
  const bool is_helper = (code.flags & kIsHelper) != 0;
  const bool is_jitted = (code.flags & kIsJitted) != 0;
  Method method(is_helper ? 0 : code.function, code.start);
  const bool is_stub = method.name.empty() && (is_helper || code.name.starts_with("IL_STUB_"));
  if (method.name.empty()) method.name = code.name.empty() ? "(anonymous)" : code.name;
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
  if (is_listing || !is_jitted) existing.emplace();
  jitscope_code_added(&added);
  return std::move(method.name);
}

}  // namespace

std::string on_code_event(Event event) {
  if (event.id == EventId::precompiled_method_found) return announce(read_precompiled_code(event));
  if (event.id == EventId::method_loaded) return announce(read_code(event));
  if (event.id != EventId::method_unloaded) return {};
  const MethodCode code = read_code(event);
  is_listing ? void(announce(code)) : void(jitscope_code_removed(code.start, code.size));
  return {};
}

void announce_existing_code() {
  uint64_t session = 0;
  on_new_thread([&] { session = start_session(0, true); });
  on_new_thread([&] {
    is_listing = true;
    kStopSession(info, session);
  });
}

}  // namespace jitscope::dotnet
