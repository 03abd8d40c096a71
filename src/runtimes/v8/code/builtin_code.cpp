#include "v8/code/builtin_code.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <jitscope/jitscope.hpp>

#include "arch/machine.h"
#include "common/mappings.h"
#include "v8/code/awaiters.h"
#include "v8/engine/heap.h"
#include "v8/trace/heap_trace.h"
#include "v8/trace/quiet_counters.h"

namespace jitscope::v8 {
CodeRange code_range_of(Isolate* isolate) {
  uint64_t start = 0;
  size_t size = 0;
  if (engine().code_range != nullptr) engine().code_range(isolate, &start, &size);
  return {start, start + size};
}

void BuiltinCode::note(uint64_t start, uint64_t size, const CodeName& name) {
  if (range_.end != 0) return;
  if (name.name == "InterpreterEntryTrampoline") interpreter_ = {start, start + size};
  builtins_.push_back({start, size, name.kind, name.name});
}

// Older versions keep a few builtins elsewhere.
void BuiltinCode::find_block() {
  constexpr uint64_t kReach = 8U << 20;
  if (range_.end != 0 || interpreter_.end == 0) return;
  std::erase_if(builtins_,
                [&](const Builtin& b) { return b.start + kReach - interpreter_.start > 2 * kReach; });
  range_ = interpreter_;
  for (const Builtin& builtin : builtins_) {
    range_ = {std::min(range_.start, builtin.start), std::max(range_.end, builtin.start + builtin.size)};
  }
}

bool BuiltinCode::contains(uint64_t address) {
  find_block();
  return range_.contains(address);
}

// 0 if there is no copy. The difference wraps, as addresses do when it is added.
uint64_t BuiltinCode::distance_to_copy(Isolate* isolate) const {
  const CodeRange code_range = code_range_of(isolate);
  std::array<char, 256> original{};
  if (code_range.contains(range_.start) || !try_read(range_.start, original.data(), original.size()))
    return 0;

  for (const runtimes::Mapping& mapping : runtimes::read_mappings()) {
    if (!code_range.contains(mapping.start) || !mapping.is_executable || mapping.is_writable) continue;
    for (const uint64_t candidate : {mapping.start, mapping.start + range_.start % page_size()}) {
      std::array<char, original.size()> copy{};
      if (try_read(candidate, copy.data(), copy.size()) && copy == original) return candidate - range_.start;
    }
  }
  return 0;
}

std::span<const uint8_t> BuiltinCode::code_of(std::string_view name) const {
  const auto found = std::ranges::find(builtins_, name, &Builtin::name);
  if (found == builtins_.end()) return {};
  return {reinterpret_cast<const uint8_t*>(found->start), found->size};
}

void BuiltinCode::finish(Isolate* isolate, const Layout* layout) {
  find_block();
  look_for_awaiters(layout, range_.start, [this](std::string_view name) { return code_of(name); });
  if (range_.end == 0) return;
  BuiltinAddresses addresses{range_, {interpreter_}};
  size_t count = 1;
  for (const Builtin& builtin : builtins_) {
    if (builtin.name.find("InterpreterEnterAt") == std::string::npos || count == addresses.interpreter.size())
      continue;
    addresses.interpreter[count++] = {builtin.start, builtin.start + builtin.size};
  }
  hooked_.emplace_back(addresses, 0);
  const uint64_t distance = distance_to_copy(isolate);
  if (is_heap_traced() && gettid() == getpid()) {
    for (const Builtin& builtin : builtins_) {
      silence_counters(builtin.name, {reinterpret_cast<uint8_t*>(builtin.start), builtin.size});
      if (distance != 0)
        silence_counters(builtin.name, {reinterpret_cast<uint8_t*>(builtin.start + distance), builtin.size});
    }
  }
  if (distance != 0) {
    hooked_.emplace_back(addresses, distance);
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
