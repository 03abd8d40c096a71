#include "spidermonkey/frames/code_table.h"

#include <array>
#include <bit>

#include "spidermonkey/frames/layout.h"

namespace jitscope::spidermonkey {
namespace {

constexpr int kMaxSteps = 500;  // They end a search through junk.

uint64_t root_of_table(const EngineReader& read, uint64_t engine) {
  const uint64_t jit = read.at(read.at(engine + offset::kContextRuntime) + offset::kRuntimeJit);
  return read.at(jit + offset::kJitCodeTable) + offset::kCodeTableRoot;
}

// The lowest bit of each byte says that another follows.
uint32_t take_number(const EngineReader& read, uint64_t& address) {
  uint32_t number = 0;
  for (unsigned shift = 0, byte = 1; (byte & 1) != 0 && shift < 32; shift += 7) {
    byte = read.at<uint8_t>(address++);
    number |= byte >> 1 << shift;
  }
  return number;
}

struct Step {
  uint32_t code;
  int32_t bytecode;
};

// A step has one to four bytes. Its lowest bits give that size, and its highest the distance in the code.
Step take_step(const EngineReader& read, uint64_t& address) {
  struct Encoding {
    int size_bits;
    int bytecode_bits;
    bool is_signed;
  };
  constexpr std::array<Encoding, 4> kEncodings = {
      {{1, 3, false}, {2, 6, false}, {3, 10, true}, {3, 13, true}}};
  uint32_t bits = read.at<uint8_t>(address++);
  const int more = std::min(std::countr_one(bits), 3);
  for (int i = 1; i <= more; ++i) bits |= uint32_t{read.at<uint8_t>(address++)} << 8 * i;
  const auto [size_bits, bytecode_bits, is_signed] = kEncodings[more];
  const int unused = 32 - bytecode_bits;
  const uint32_t at_top = bits >> size_bits << unused;
  return {bits >> (size_bits + bytecode_bits),
          is_signed ? static_cast<int32_t>(at_top) >> unused : static_cast<int32_t>(at_top >> unused)};
}

}  // namespace

#if MOZJS_MAJOR_VERSION < 128

Code Code::of_entry(const EngineReader& read, uint64_t entry) {
  enum { kIon = 1, kBaseline = 2 };
  const auto [tower, cell, start, end, last_sample, flags, first, list] =
      read.at<std::array<uint64_t, 8>>(entry);
  const uint64_t scripts = list + sizeof(uint64_t);  // After its length.
  switch (flags & 0x7f) {
    case kIon: return {Kind::ion, start, end, cell, read.at(scripts), scripts, first};
    case kBaseline: return {Kind::baseline, start, end, cell, first};
    default: return {Kind::other, start, end};
  }
}

// The table is a skip list. An entry starts with the address of its tower, which has a header and the links.
Code Code::at(const EngineReader& read, uint64_t engine, uint64_t pc) {
  const auto first = read.at<std::array<uint64_t, 32>>(root_of_table(read, engine));
  uint64_t tower = 0;
  for (int level = std::ssize(first) - 1, steps = 0; level >= 0 && steps < kMaxSteps; ++steps) {
    const uint64_t link = tower == 0 ? first[level] : read.at(tower + (level + 1) * sizeof link);
    const auto [next, cell, start, end] =
        link != 0 ? read.at<std::array<uint64_t, 4>>(link) : std::array<uint64_t, 4>{};
    if (pc >= start && pc < end) return of_entry(read, link);
    if (next != 0 && start < pc) {
      tower = next;
    } else {
      --level;
    }
  }
  return {};
}

#else

Code Code::of_entry(const EngineReader& read, uint64_t entry) {
  enum { kIon = 0, kIonCache = 1, kBaseline = 2 };
  constexpr int kFirst = 0x28;
  constexpr int kRegions = 0x60;
  const auto [start, end, cell, last_sample, kind] = read.at<std::array<uint64_t, 5>>(entry);
  switch (kind & 0xff) {
    case kIon: {
      const uint64_t scripts = read.at(entry + kFirst);
      return {Kind::ion, start, end, cell, read.at(scripts), scripts, read.at(entry + kRegions)};
    }
    case kIonCache:
      return {.kind = Kind::ion_cache, .start = start, .end = end, .rejoin = read.at(entry + kFirst)};
    case kBaseline: return {Kind::baseline, start, end, cell, read.at(entry + kFirst)};
    default: return {Kind::other, start, end};
  }
}

// The table is an AVL tree, with each node's balance in the lowest bits of its right link.
Code Code::at(const EngineReader& read, uint64_t engine, uint64_t pc) {
  uint64_t node = read.at(root_of_table(read, engine));
  for (int steps = 0; node != 0 && steps < kMaxSteps; ++steps) {
    const auto [entry, left, right] = read.at<std::array<uint64_t, 3>>(node);
    const auto [start, end] = read.at<std::array<uint64_t, 2>>(entry);
    if (pc >= start && pc < end) return of_entry(read, entry);
    node = pc < start ? left : right & ~uint64_t{3};
  }
  return {};
}

#endif

// The table has the number of regions, and how far before it each lies. A region has the offset of its code,
// its depth, and for each function from the innermost an index of `scripts` and a bytecode offset. The steps
// that the innermost takes from there fill the rest.
std::span<const Position> ion_positions(const EngineReader& read, const Code& code, uint64_t pc,
                                        std::span<Position> positions) {
  const uint64_t count = read.at<uint32_t>(code.regions);
  const auto region = [&](uint64_t index) {
    return code.regions -
           (index < count ? read.at<uint32_t>(code.regions + (index + 1) * sizeof(uint32_t)) : 0);
  };
  const uint64_t wanted = pc - code.start;
  uint64_t low = 0;
  for (uint64_t high = count; low + 1 < high;) {
    const uint64_t middle = (low + high) / 2;
    uint64_t start = region(middle);
    (take_number(read, start) < wanted ? low : high) = middle;
  }
  uint64_t next = region(low);
  uint64_t reached = take_number(read, next);
  const size_t depth = read.at<uint8_t>(next++);
  if (depth == 0 || depth > positions.size()) return {};
  for (Position& position : positions.first(depth)) {
    const auto [script, label] =
        read.at<std::array<uint64_t, 2>>(code.scripts + take_number(read, next) * 2 * sizeof(uint64_t));
    position = {script, label, take_number(read, next)};
  }
  const uint64_t end = region(low + 1);
  for (int steps = 0; next < end && steps < kMaxSteps; ++steps) {
    const Step step = take_step(read, next);
    if ((reached += step.code) >= wanted) break;
    positions[0].bytecode += step.bytecode;
  }
  return positions.first(depth);
}

std::optional<BaselineCall> next_baseline_call(const EngineReader& read, const Code& code, uint64_t pc) {
  struct Entry {
    uint32_t return_offset;
    uint32_t bytecode : 28;
  };
  constexpr uint64_t kLastState = 0xff;  // A small number is a state such as "disabled".
  const uint64_t jit_script = read.jit_script_of(code.script);
  const uint64_t baseline = jit_script != 0 ? read.at(jit_script + offset::kJitScriptBaseline) : 0;
  if (baseline <= kLastState || read.at(baseline) != code.cell) return std::nullopt;
  const auto [first, end] = read.at<std::array<uint32_t, 2>>(baseline + offset::kBaselineCalls);
  const auto entry = [&, table = baseline + first](uint64_t index) {
    return read.at<Entry>(table + index * sizeof(Entry));
  };
  if (end <= first) return std::nullopt;
  uint64_t low = 0;
  for (uint64_t high = (end - first) / sizeof(Entry) - 1; low < high;) {
    const uint64_t middle = (low + high) / 2;
    if (code.start + entry(middle).return_offset < pc) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return BaselineCall{code.start + entry(low).return_offset, entry(low).bytecode};
}

}  // namespace jitscope::spidermonkey
