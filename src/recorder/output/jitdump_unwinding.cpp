#include "recorder/output/jitdump_unwinding.h"

#include "arch/stack_frame.h"
#include "elf/unwind_table.h"

namespace jitscope::recorder {
namespace {

using capture::ForeignFrameRules;
using Rule = ForeignFrameRules::Rule;

// The result has an offset of 0. If the simpler form cannot express `rule`, it follows the frame pointer.
Rule frame_rule_of(const elf::UnwindRule& rule) {
  constexpr uint32_t kFpToEntrySp = kFpToReturnSlot + kReturnSlotToCallerSp - kPushedByCall;
  const auto plain = elf::plain_form(rule).value_or(elf::PlainRule{true, kFpToEntrySp, kFpToEntrySp});
  return {0, plain.uses_fp ? 1U : 0U, plain.return_address, plain.saved_fp};
}

// The record has an .eh_frame and then its header. Their addresses count on standing right after the code, at
// a multiple of 8 from its start, which is where perf puts them.
std::vector<Rule> rules_of(const perf_files::JitdumpEvent& event) {
  constexpr uint64_t kAlignment = 8;
  constexpr uint64_t kMaxWork = uint64_t{1} << 26;  // The table is read for each byte of the code.
  const std::string_view table = event.unwinding;
  const uint64_t size = event.code.size;
  if (table.size() <= event.unwinding_header_size || size > kMaxWork / table.size()) return {};
  const auto address = reinterpret_cast<uint64_t>(table.data());
  const uint64_t header = address + table.size() - event.unwinding_header_size;
  const uint64_t start = address - (size + kAlignment - 1) / kAlignment * kAlignment;
  elf::Segments segments;
  segments.add(address, table.size());

  std::vector<Rule> rules;
  bool has_any = false;
  for (uint32_t offset = 0; offset < size; ++offset) {
    const elf::UnwindRule found = elf::find_unwind_rule(segments, header, start + offset);
    has_any = has_any || found.found;
    Rule rule = frame_rule_of(found);
    rule.offset = rules.empty() ? 0 : rules.back().offset;
    if (!rules.empty() && rule.fields() == rules.back().fields()) continue;
    rule.offset = offset;
    rules.push_back(rule);
  }
  return has_any && format::encoded_size(rules) < ForeignFrameRules::kMaxSize ? rules : std::vector<Rule>();
}

}  // namespace

void JitdumpUnwinding::add(const perf_files::JitdumpEvent& event) {
  Code code{event.code.start, event.code.size, rules_of(event)};
  if (const auto* old = event.from != 0 ? known_.find(event.from) : nullptr) {
    code.rules = old->value;
    set({old->start, old->size, {}});
  }
  set(std::move(code));
}

void JitdumpUnwinding::set(Code code) {
  const bool had_rules = known_.remove(code.start, code.size) > 0;
  if (code.rules.empty() && !had_rules) return;
  is_used_ = true;
  if (!code.rules.empty()) known_.add(code.start, code.size, code.rules);
  unsent_.push_back(std::move(code));
}

void JitdumpUnwinding::flush(const Send& send) {
  while (!unsent_.empty()) {
    ForeignFrameRules message;
    size_t size = 0;
    for (const Code& code : unsent_) {
      size += format::encoded_size(code);
      if (size > ForeignFrameRules::kMaxSize && !message.code.empty()) break;
      message.code.push_back(code);
    }
    if (!send(message)) return;
    unsent_.erase(unsent_.begin(), unsent_.begin() + std::ssize(message.code));
  }
}

}  // namespace jitscope::recorder
