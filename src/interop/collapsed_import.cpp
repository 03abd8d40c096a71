// A line for each stack: its frames from the outermost, joined by ';', then a space or a tab and a count.

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <unordered_map>

#include "format/error.h"
#include "interop/importers.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

struct Line {
  std::string_view stack;
  std::string_view count;
};

// The count need only look like a number, so that one in a foreign spelling is reported and not skipped.
std::optional<Line> split(std::string_view line) {
  const size_t space = line.find_last_of(" \t");
  if (space == std::string_view::npos) return std::nullopt;
  const std::string_view count = line.substr(space + 1);
  const bool is_numeric = count.find_first_not_of("0123456789.,'_+-eE") == std::string_view::npos &&
                          count.find_first_of("0123456789") <= 1 && (count[0] | 0x20) != 'e';
  return is_numeric ? std::optional(Line{trimmed(line.substr(0, space)), count}) : std::nullopt;
}

// Long doubles hold every 64-bit integer.
long double count_of(const Import& import, std::string_view text, size_t number) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const char* end = text.data() + text.size();
  if (uint64_t whole = 0; std::from_chars(text.data(), end, whole).ptr == end && (whole != 0 || text == "0"))
    return whole;
  double value = 0;
  const auto result = std::from_chars(text.data(), end, value);
  const char* fault = result.ptr != end ? "is ambiguous; write it with digits and at most a decimal point"
                      : value < 0       ? "is negative; to compare two profiles, give both to `jitscope diff`"
                      : result.ec != std::errc() || value > 1e18 ? "is out of range"
                                                                 : nullptr;
  if (fault != nullptr)
    throw Error(fmt::format("{}, line {}: the count {} {}", import.name, number, text, fault));
  return value;
}

class Frames {
 public:
  explicit Frames(Profile& profile) : profile_(profile) {}

  StackId stack_of(std::string_view frames) {
    StackId stack = kEmptyStack;
    for (size_t end = 0; end != std::string_view::npos; frames.remove_prefix(end + 1)) {
      end = frames.find(';');
      const std::string_view name = trimmed(frames.substr(0, end));
      if (!name.empty()) stack = profile_.stacks.push(stack, frame_of(name));
    }
    return stack != kEmptyStack ? stack : profile_.stacks.push(stack, frame_of("[unknown]"));
  }

 private:
  FrameId frame_of(std::string_view name) {
    const auto [entry, is_new] = frames_.try_emplace(name);
    const FunctionKind kind = name == "[unknown]" ? FunctionKind::unknown : FunctionKind::managed;
    if (is_new) entry->second = profile_.add_frame({{.name = std::string(name), .kind = kind}});
    return entry->second;
  }

  Profile& profile_;
  std::unordered_map<std::string_view, FrameId> frames_;
};

}  // namespace

LineVote vote_for_collapsed(std::string_view text) {
  LineVote vote;
  for_each_line(text, [&](std::string_view line, size_t number) {
    if (split(line)) vote.add(number);
  });
  return vote;
}

Profile import_collapsed(const Import& import, std::string_view text) {
  Profile profile = start_import(import, "collapsed");
  profile.measure = {"samples", std::string(Measure::kCount)};
  choose_index(import, {&profile.measure.name, 1});

  Frames frames(profile);
  std::vector<std::pair<StackId, long double>> counts;
  LineVote skipped;
  LineVote two_counts;
  long double total = 0;
  for_each_line(text, [&](std::string_view whole, size_t number) {
    const auto line = split(whole);
    if (!line) return skipped.add(number);
    if (split(line->stack)) two_counts.add(number);
    const long double count = count_of(import, line->count, number);
    counts.emplace_back(frames.stack_of(line->stack), count);
    total += count;
    if (count != std::floor(count)) profile.measure.scale = Measure::kFractionScale;
  });
  report_skipped(profile, import.name, skipped, counts.size(), "a count at the end");
  if (two_counts.lines == counts.size()) {
    profile.add_warning(
        fmt::format("{}, line {}: every line ends in two numbers; the first is read as part of a name",
                    import.name, two_counts.first));
  }
  const auto scale = static_cast<long double>(profile.measure.scale);
  if (total * scale > INT64_MAX) throw Error(import.name + ": its counts add up to more than can be held");

  uint64_t least = UINT64_MAX;
  for (const auto& [stack, count] : counts) {
    const auto weight = static_cast<uint64_t>(std::round(count * scale));
    if (weight == 0) continue;
    profile.samples.push_back(Sample{0, weight, stack, 0, Activity::running});
    least = std::min(least, weight);
  }
  // No profiler takes so many samples, so these are nanoseconds or bytes, and the least may be one sample.
  constexpr long double kMostSamples = 1e8;
  profile.measure.quantum = static_cast<double>(total > kMostSamples ? least : profile.measure.scale);
  finish_import(import, profile);
  return profile;
}

}  // namespace jitscope::interop
