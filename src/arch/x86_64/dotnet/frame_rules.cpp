// The runtime describes each prologue with the unwind codes of Windows, also on Linux.

#include "dotnet/code/frame_rules.h"

#include <algorithm>
#include <ranges>
#include <string>

#include "cil/byte_reader.h"

namespace jitscope::dotnet {
namespace {

using Rules = std::vector<jitscope_frame_rule>;

constexpr uint32_t kWordSize = 8;
constexpr unsigned kRbp = 5;

// What one instruction of a prologue does.
struct PrologueStep {
  enum Kind : uint8_t { kPush, kAllocate, kSetFramePointer };

  Kind kind;
  uint32_t end;
  uint32_t value;  // The register, the bytes, or the distance from rsp to rbp.
};

std::vector<PrologueStep> read_prologue(const char* unwind_data) {
  const auto header = [&](size_t index) { return static_cast<uint8_t>(unwind_data[index]); };
  std::vector<PrologueStep> steps;
  for (cil::ByteReader codes(std::string_view(unwind_data + 4, size_t{2} * header(2))); !codes.done();) {
    const uint8_t end = codes.byte();
    const uint8_t operation = codes.byte();
    const uint32_t detail = operation >> 4;
    const auto add = [&](PrologueStep::Kind kind, uint64_t value) {
      steps.push_back({kind, end, static_cast<uint32_t>(value)});
    };
    switch (operation & 15) {
      case 0: add(PrologueStep::kPush, detail); break;
      case 1: add(PrologueStep::kAllocate, detail == 0 ? codes.fixed(2) * kWordSize : codes.fixed(4)); break;
      case 2: add(PrologueStep::kAllocate, (detail + 1) * kWordSize); break;
      case 3: add(PrologueStep::kSetFramePointer, (header(3) >> 4) * 16); break;
      case 11: add(PrologueStep::kSetFramePointer, codes.fixed(4) * 16); break;
      default: codes.take(operation % 2 == 0 ? 2 : 4);  // It saves a register within the frame.
    }
  }
  std::ranges::reverse(steps);
  return steps;
}

bool leaves_function(std::string_view code) {
  if (!code.empty() && (code[0] & 0xf0) == 0x40) code.remove_prefix(1);
  return code.starts_with('\xc3') || code.starts_with('\xe9') ||
         (code.size() > 1 && code[0] == '\xff' && (code[1] >> 3 & 7) == 4);
}

// `add rsp, size`.
std::string freeing(uint32_t size) {
  if (size == 0) return {};
  const bool is_short = size < 0x80;
  return std::string(is_short ? "\x48\x83\xc4" : "\x48\x81\xc4")
      .append(reinterpret_cast<const char*>(&size), is_short ? 1 : 4);
}

// `piece` starts at `offset` of its method. The unwind data leaves the epilogues out, but each undoes the
// prologue with the same bytes, and so can be found.
void add_rules(std::string_view piece, uint32_t offset, const char* unwind_data, Rules& rules) {
  jitscope_frame_rule rule{.offset = offset};
  rules.push_back(rule);
  uint32_t allocated = 0;
  std::string pops;
  Rules before_pops;  // Innermost last. Each offset is from the end of the epilogue.
  for (const PrologueStep& step : read_prologue(unwind_data)) {
    rule.offset = offset + step.end;
    if (step.kind == PrologueStep::kSetFramePointer) {
      rule.uses_fp = 1;
      rule.return_address -= step.value;
    } else if (step.kind == PrologueStep::kAllocate) {
      rule.return_address += step.value;
      allocated += step.value;
    } else {
      rule.return_address += kWordSize;
      if (step.value == kRbp && rule.saved_fp == 0) rule.saved_fp = rule.return_address;
      pops.insert(0,
                  (step.value >= 8 ? "\x41" : "") + std::string(1, static_cast<char>(0x58 + step.value % 8)));
      before_pops.push_back({static_cast<uint32_t>(pops.size()), 0, rule.return_address, rule.saved_fp});
    }
    rules.push_back(rule);
  }
  if (pops.empty()) return;
  const std::string epilogue = freeing(allocated) + pops;
  for (size_t at = piece.find(epilogue, rule.offset - offset); at != std::string_view::npos;
       at = piece.find(epilogue, at + epilogue.size() + 1)) {
    const auto end = static_cast<uint32_t>(offset + at + epilogue.size());
    if (!leaves_function(piece.substr(end - offset))) continue;
    for (const auto& pop : std::views::reverse(before_pops))
      rules.push_back({end - pop.offset, 0, pop.return_address, pop.saved_fp});
    rules.push_back({.offset = end});
    rule.offset = end + 1;
    rules.push_back(rule);
  }
}

}  // namespace

const size_t kFunctionEntrySize = 12;

uint64_t size_of_piece(uint64_t /*base*/, std::string_view entries) {
  cil::ByteReader entry(entries);
  const uint64_t start = entry.fixed(4);
  return entry.fixed(4) - start;
}

Rules frame_rules_of(std::string_view code, uint64_t base, std::string_view entries) {
  Rules rules;
  for (cil::ByteReader reader(entries); !reader.done();) {
    const uint64_t start = reader.fixed(4);
    const uint64_t size = reader.fixed(4) - start;
    const auto* unwind_data = reinterpret_cast<const char*>(base + reader.fixed(4));
    const uint64_t offset = base + start - reinterpret_cast<uint64_t>(code.data());
    if (offset >= code.size()) break;
    add_rules(code.substr(offset, size), offset, unwind_data, rules);
  }
  if (rules.empty()) rules = {{}, {1, 0, kWordSize, kWordSize}, {4, 1, kWordSize, kWordSize}};
  return rules;
}

// At a call the stack is aligned to two words, so at an entry it is not.
void step_out_of_first_instruction(jitscope_frame& frame) {
  if (frame.sp % (2 * kWordSize) == 0 || frame.read(&frame, frame.sp, &frame.caller_pc, kWordSize) == 0)
    return;
  frame.location = frame.pc;
  frame.caller_sp = frame.sp + kWordSize;
  frame.caller_fp = frame.fp;
}

}  // namespace jitscope::dotnet
