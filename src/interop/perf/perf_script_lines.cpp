#include "interop/perf/perf_script_lines.h"

#include <re2/re2.h>

#include <array>
#include <charconv>
#include <tuple>

#include "base/clock.h"
#include "interop/io/text_lines.h"

namespace jitscope::interop {
namespace {

std::string_view view_of(re2::StringPiece piece) { return {piece.data(), piece.size()}; }

// 0 for an empty text, and for the -1 of an unknown thread.
uint64_t decimal_of(re2::StringPiece digits) {
  uint64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

// Where the parentheses start that end the text. A name and a path can both have some inside.
size_t start_of_last_group(std::string_view text) {
  size_t depth = 0;
  for (size_t at = text.ends_with(')') ? text.size() : 0; at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] == '(' && --depth == 0) return at;
  }
  return std::string_view::npos;
}

}  // namespace

std::optional<PerfHeader> parse_perf_header(std::string_view line, bool has_time) {
  // A command may have spaces and numbers, so the pid is found by what follows it.
  static const std::string kUpToPeriod =
      R"((?:(?:(.*?)\s+)??(-1|\d{1,9})(?:/(-1|\d{1,9}))?\s+)?(?:\[-?\d+\]\s+)?(?:[KUHGgMESp]{1,3}\s+)?)"
      R"((\d{1,10})\.(\d{1,9}):(?:\s+(\d{1,18}))?)";
  static const RE2 kTimed(kUpToPeriod + R"(\s+(\S+):(?:\s|$))", RE2::Latin1);
  static const RE2 kWithoutEvent(kUpToPeriod + R"(()(?:\s|$))", RE2::Latin1);
  static const RE2 kUntimed(R"((.+?)\s+(-1|\d{1,9})(?:/(-1|\d{1,9}))?(?:\s+\[-?\d+\])?)"
                            R"(()()(?:\s+(\d{1,18}))?\s+(\S+):(?:\s|$))",
                            RE2::Latin1);
  re2::StringPiece rest(line.data(), line.size());
  std::array<re2::StringPiece, 7> fields;
  auto& [command, first_id, second_id, seconds, fraction, period, event] = fields;
  const auto takes = [&](const RE2& form) {
    return std::apply([&](auto&... field) { return RE2::Consume(&rest, form, &field...); }, fields);
  };
  if (has_time ? !takes(kTimed) && !takes(kWithoutEvent) : !takes(kUntimed)) return std::nullopt;

  PerfHeader header{.command = view_of(command), .event = view_of(event), .rest = trimmed(view_of(rest))};
  header.tid = decimal_of(second_id.empty() ? first_id : second_id);
  if (!second_id.empty()) header.pid = decimal_of(first_id);
  // Android's simpleperf has written microseconds without their leading zeros.
  if (has_time)
    header.time = decimal_of(seconds) * kSecond + decimal_of(fraction) * (fraction.size() <= 6 ? 1000 : 1);
  if (period.empty()) return header;
  // With neither an event nor a period, an address that has only digits comes here.
  if (event.empty() && !header.rest.empty() && !parse_perf_frame(header.rest)) {
    header.rest = line.substr(period.data() - line.data());
  } else {
    header.period = decimal_of(period);
  }
  return header;
}

std::optional<PerfFrame> parse_perf_frame(std::string_view line) {
  constexpr std::string_view kHex = "0123456789abcdef";
  const size_t address_size = std::min(line.find_first_not_of(kHex), line.size());
  if (address_size == 0 || address_size > 16 || !trimmed(line.substr(address_size, 1)).empty())
    return std::nullopt;
  line = line.substr(0, std::min(line.find(" ilen: "), line.find(" insn: ")));
  PerfFrame frame{trimmed(line.substr(address_size))};
  const size_t group = start_of_last_group(frame.symbol);
  if (group == 0 || (group != std::string_view::npos && frame.symbol[group - 1] == ' ')) {
    frame.binary = frame.symbol.substr(group + 1, frame.symbol.size() - group - 2);
    frame.symbol = trimmed(frame.symbol.substr(0, group));
  }
  for (std::string_view* text : {&frame.symbol, &frame.binary}) {
    const size_t offset = text->rfind("+0x");
    if (offset != std::string_view::npos &&
        text->find_first_not_of(kHex, offset + 3) == std::string_view::npos)
      *text = text->substr(0, offset);
  }
  frame.is_inlined = frame.binary == "inlined";
  if (frame.is_inlined || frame.binary == "[unknown]") frame.binary = {};
  return frame;
}

}  // namespace jitscope::interop
