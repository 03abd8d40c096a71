#include "spidermonkey/frames/jit_frames.h"

#include <algorithm>
#include <atomic>
#include <optional>

#include "spidermonkey/frames/layout.h"

namespace jitscope::spidermonkey {
namespace {

using Iterator = JitFrames::Iterator;

using InlinedFrames = std::array<Iterator::Frame, JitFrames::kMaxInlined>;

// Cleared if FrameHead is ever seen to disagree with the engine.
std::atomic<bool> trusts_frame_heads = true;

// Later versions have several kinds for WebAssembly, all at the end.
JitFrames::Tier tier_of(Iterator::FrameKind kind) {
  static_assert(Iterator::Frame_Ion == static_cast<int>(JitFrames::Tier::ion));
  return std::min(static_cast<JitFrames::Tier>(kind), JitFrames::Tier::wasm);
}

std::optional<JitFrames::Entry> entry_of(const Iterator& iterator) {
  if (!iterator.isJSJit()) return std::nullopt;
  const auto* head = static_cast<const FrameHead*>(iterator.stackAddress());
  auto address = reinterpret_cast<uint64_t>(head);
  if (const auto registers = iterator.getCppEntryRegisters()) {
    const auto sp = reinterpret_cast<uint64_t>(registers->sp);
    if (head->caller_type() != FrameHead::kNative ||
        FrameHead::native_sp(head->native_return_slot(address)) != sp)
      trusts_frame_heads = false;
    return JitFrames::Entry{reinterpret_cast<uint64_t>(registers->pc), sp,
                            reinterpret_cast<uint64_t>(registers->fp)};
  }
  // The engine does not tell if native code has passed too few arguments, as it does to most callbacks.
  if (!trusts_frame_heads) return std::nullopt;
  while (is_called_by_adapter(*head)) {
    address = head->caller(address);
    head = reinterpret_cast<const FrameHead*>(address);
  }
  if (head->caller_type() != FrameHead::kNative) return std::nullopt;
  const uint64_t slot = head->native_return_slot(address);
  const auto word_at = [](uint64_t place) { return *reinterpret_cast<const uint64_t*>(place); };
  return JitFrames::Entry{word_at(slot), FrameHead::native_sp(slot),
                          word_at(FrameHead::native_fp_slot(slot))};
}

}  // namespace

void JitFrames::capture(JSContext* engine, const Registers& registers) {
  frame_count_ = 0;
  entry_count_ = 0;
  InlinedFrames found;
  Registers innermost = registers;
  if (innermost.sp == nullptr) innermost.sp = found.data();
  for (Iterator iterator(engine, registers); !iterator.done() && frame_count_ + found.size() <= kCapacity;
       ++iterator) {
    const uint32_t count = iterator.extractStack(found.data(), 0, found.size());
    std::array<uint32_t, kMaxInlined> lines{};
    if (count > 0 && iterator.isJSJit())
      lines_.find(engine, std::span(found).first(count), frame_count_ == 0 ? &innermost : nullptr, lines);
    for (uint32_t i = 0; i < count; ++i) {
      if (found[i].label == nullptr) continue;
      frames_[frame_count_++] = {found[i].label, reinterpret_cast<uint64_t>(found[i].stackAddress), lines[i],
                                 tier_of(found[i].kind), i + 1 < count};
    }
    if (const auto entry = entry_of(iterator); entry && entry_count_ < entries_.size())
      entries_[entry_count_++] = *entry;
  }
}

const char* JitFrames::innermost_compiled(JSContext* engine) {
  const Iterator iterator(engine, Registers());
  InlinedFrames found;
  const uint32_t count = iterator.done() ? 0 : iterator.extractStack(found.data(), 0, found.size());
  return count > 0 ? found[count - 1].label : nullptr;
}

}  // namespace jitscope::spidermonkey
