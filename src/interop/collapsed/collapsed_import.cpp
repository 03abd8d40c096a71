// A line for each stack: its frames from the outermost, joined by ';', then a space or a tab and a count.

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <unordered_map>

#include "base/error.h"
#include "interop/input/importers.h"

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
  const bool is_date = std::count(count.begin(), count.end(), '-') > 1 && count[0] != '-';
  return is_numeric && !is_date ? std::optional(Line{trimmed(line.substr(0, space)), count}) : std::nullopt;
}

template <class Visit>
void for_each_frame(std::string_view stack, Visit visit) {
  for (size_t end = 0; end != std::string_view::npos; stack.remove_prefix(end + 1)) {
    end = stack.find(';');
    const std::string_view name = trimmed(stack.substr(0, end));
    if (!name.empty()) visit(name);
  }
}

// As against a sentence, a line of a log or a row of numbers. Brackets may hold anything.
bool is_like_a_name(std::string_view frame) {
  constexpr int kMostWords = 3;  // As in "static void Main()".
  const std::string_view lead = trimmed(frame.substr(0, frame.find_first_of("([<{")));
  const bool is_address = frame.starts_with("0x") && frame.find(' ') == std::string_view::npos;
  const bool is_number = !lead.empty() && lead[0] >= '0' && lead[0] <= '9';
  return is_address || (!is_number && !lead.ends_with(':') && !lead.ends_with('=') &&
                        lead.find('\t') == std::string_view::npos &&
                        std::count(lead.begin(), lead.end(), ' ') < kMostWords);
}

bool is_like_a_stack(std::string_view stack) {
  const size_t joint = stack.find(';');
  const bool is_joined = joint < stack.size() - 1 && stack[joint + 1] != ' ';
  if (is_joined && stack.find_first_not_of("0123456789;., ") != std::string_view::npos) return true;
  bool has_names = true;
  for_each_frame(stack, [&](std::string_view frame) { has_names = has_names && is_like_a_name(frame); });
  return has_names;
}

// Any line that ends in a number fits the format, so the file is judged as a whole.
void refuse_stray_text(const Import& import, std::string_view text) {
  LineVote stacks;
  LineVote others;   // They end in a number all the same.
  LineVote skipped;  // Below the first of either.
  bool has_calls = false;
  for_each_line(text, [&](std::string_view whole, size_t number) {
    const auto line = split(whole);
    if (line) (is_like_a_stack(line->stack) ? stacks : others).add(number);
    if (!line && stacks.lines + others.lines > 0) skipped.add(number);
    has_calls = has_calls || (line && line->stack.find(';') != std::string_view::npos);
  });
  if (others.lines * (has_calls ? 1 : 3) > stacks.lines) {
    refuse_unknown(import.name, fmt::format("line {} ends in a number, but does not start with a stack as in "
                                            "`main;parse 12`",
                                            others.first));
  }
  if (!has_calls && skipped.lines > 0) {
    refuse_unknown(
        import.name,
        fmt::format("no line has frames that are joined by `;`, and line {} has no count", skipped.first));
  }
}

// Such as "Profile of run 3", or "Run 3" above an empty line.
bool may_be_a_title(std::string_view first, bool stands_apart) {
  const bool has_words = first.find(' ') != std::string_view::npos;
  return (has_words || stands_apart) && first.find_first_of(";([<{") == std::string_view::npos;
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
    for_each_frame(frames,
                   [&](std::string_view name) { stack = profile_.stacks.push(stack, frame_of(name)); });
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

  refuse_stray_text(import, text);

  Frames frames(profile);
  std::vector<std::pair<StackId, long double>> counts;
  LineVote skipped;
  LineVote two_counts;
  Line first;
  size_t first_number = 0;
  bool has_title = false;
  long double total = 0;
  for_each_line(text, [&](std::string_view whole, size_t number) {
    const auto line = split(whole);
    if (!line) return skipped.add(number);
    if (split(line->stack)) two_counts.add(number);
    if (counts.empty()) std::tie(first, first_number) = std::pair(*line, number);
    if (counts.size() == 1) has_title = may_be_a_title(first.stack, number > first_number + 1);
    // A function with time of its own is often a caller too.
    if (has_title && line->stack.substr(0, line->stack.find(';')) == first.stack) has_title = false;
    const long double count = count_of(import, line->count, number);
    counts.emplace_back(frames.stack_of(line->stack), count);
    total += count;
    if (count != std::floor(count)) profile.measure.scale = Measure::kFractionScale;
  });
  report_skipped(profile, import.name, skipped, counts.size(), "a count at the end");
  if (has_title) {
    profile.add_warning(fmt::format(
        "{}, line {}: it is read as a stack with the count {}; if it is a title, start it with `# `",
        import.name, first_number, first.count));
  }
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
