#include "dart/events/gc_log.h"

#include <algorithm>

#include "arch/common/direct_calls.h"
#include "arch/dart/code_pattern.h"
#include "dart/engine/machine_code.h"

namespace jitscope::dart {
namespace {

using Match = CodePattern::Match;

std::vector<Match> addresses_taken_in(std::span<const uint8_t> code) {
  return CodePattern("4? 8d ?? ## ## ## ##").find_all(code);  // lea REGISTER, [rip + DISTANCE]
}

// The printer, as far as where it takes the address of its format.
std::span<uint8_t> find_printer(const VmImage& image) {
  constexpr size_t kMaxSize = 2048;
  constexpr size_t kAlignment = 16;
  const std::span<uint8_t> code = image.code();
  const auto format = reinterpret_cast<uint64_t>(image.find_constant("[ %-13.13s, %11s(%12s), "));
  std::vector<Match> uses = CodePattern("48 8d 3d ## ## ## ##").find_all(code);  // lea rdi, [rip + DISTANCE]
  std::erase_if(uses, [&](const Match& use) { return use.target() != format; });
  if (uses.size() != 1) return {};
  const size_t end = uses[0].end - code.data();
  for (size_t size = reinterpret_cast<uint64_t>(uses[0].end) % kAlignment; size < std::min(end, kMaxSize);
       size += kAlignment) {
    if (saves_all_registers(code.subspan(end - size, size))) return code.subspan(end - size, size);
  }
  return {};
}

// The printer loads the kind and the reason, which are neighbours, and then looks up their names.
bool find_names(const VmImage& image, GcLog& log) {
  const uint8_t* lookup = nullptr;
  for (const Match& table : addresses_taken_in(log.printer)) {
    const char* first = image.string_in_table(table.target(), 0);
    if (first == nullptr) continue;
    if (std::string_view(first) == "new space") log.reason_names = table.target();
    if (std::string_view(first) != "Scavenge") continue;
    log.kind_names = table.target();
    lookup = table.start;
  }
  if (log.kind_names == 0 || log.reason_names == 0) return false;
  std::vector<uint32_t> fields;
  for (const Match& load : CodePattern("?? ?? ## ## 00 00").find_all({log.printer.data(), lookup})) {
    if (is_load(load.start, 2)) fields.push_back(load.operand);
  }
  const auto pair =
      std::ranges::adjacent_find(fields, [](uint32_t one, uint32_t next) { return next == one + 4; });
  if (pair == fields.end()) return false;
  log.kind = pair[0];
  log.reason = pair[1];
  return true;
}

// The VM sets the reason, and then the start time. The functions that do so are near the printer.
bool find_starts(const VmImage& image, GcLog& log) {
  constexpr ptrdiff_t kNear = 32 << 10;
  constexpr size_t kSoon = 48;
  const std::span<uint8_t> code = image.code();
  const ptrdiff_t printer = log.printer.data() - code.data();
  const std::span<uint8_t> near(code.begin() + std::max<ptrdiff_t>(0, printer - kNear),
                                code.begin() + std::min<ptrdiff_t>(code.size(), printer + kNear));
  const CodePattern time_store("e8 ?? ?? ?? ?? 4? 89 8?");  // call CLOCK; mov [REGISTER + TIME], rax
  // mov [REGISTER + REASON], REGISTER
  for (const Match& store : CodePattern("89 ?? ## ## 00 00").find_all(near.first(near.size() - kSoon))) {
    if (store.start[1] >> 6 != 2 || store.operand != log.reason) continue;
    const std::vector<Match> calls = time_store.find_all({store.end, kSoon});
    if (calls.empty()) return false;
    auto* clock = reinterpret_cast<uint8_t*>(runtimes::target_of(calls[0].start, runtimes::kCallSize));
    if (!log.starts.empty() && clock != log.clock.data()) return false;
    log.clock = {clock, 1};
    log.starts.push_back(near.subspan(calls[0].start - near.data(), runtimes::kCallSize));
  }
  // One function notes the start for all that call the printer, or the compiler has copied it into each.
  const auto calls_printer = [&](const Match& call) {
    return call.target() == reinterpret_cast<uint64_t>(log.printer.data());
  };
  const size_t ends = std::ranges::count_if(CodePattern("e8 ## ## ## ##").find_all(near), calls_printer);
  return ends != 0 && (log.starts.size() == 1 || log.starts.size() == ends);
}

}  // namespace

std::optional<GcLog> find_gc_log(const VmImage& image) {
  GcLog log{.printer = find_printer(image)};
  const bool is_found = !log.printer.empty() && find_names(image, log) && find_starts(image, log);
  return is_found ? std::optional(log) : std::nullopt;
}

}  // namespace jitscope::dart
