#include "analysis/load/perf_map_frames.h"

#include <fmt/format.h>

#include <algorithm>

namespace jitscope::analysis {
namespace {

using Entry = PerfMapFrames::Entry;
using format::ForeignCode;

constexpr std::string_view kAmbiguous = "[ambiguous: ";

Function function_of(const ForeignCode& code) {
  return {
      .name = code.name.empty() ? "[unknown]" : code.name, .file = code.file, .kind = FunctionKind::managed};
}

symbols::Frame frame_in(const ForeignCode& code, Address address) {
  uint32_t line = 0;
  for (const format::Position& position : format::unpack_positions(code.positions)) {
    if (position.offset <= address - code.start) line = position.line;
  }
  return {function_of(code), {code.file, line}, std::string(kForeignTier)};
}

// The entries that have no time, and so may overlap.
class UntimedCode {
 public:
  explicit UntimedCode(const std::vector<Entry>& entries) {
    for (const Entry& entry : entries) {
      if (entry.code.time == 0) code_.push_back(&entry.code);
    }
    std::stable_sort(code_.begin(), code_.end(), [](auto* a, auto* b) { return a->start < b->start; });
    for (const ForeignCode* code : code_)
      ends_.push_back(std::max(code->start + code->size, ends_.empty() ? 0 : ends_.back()));
  }

  symbols::Frame frame_at(Address address) const {
    std::vector<const ForeignCode*> found;
    size_t index =
        std::partition_point(code_.begin(), code_.end(), [&](auto* code) { return code->start <= address; }) -
        code_.begin();
    for (; index > 0 && ends_[index - 1] > address; --index) {
      if (address - code_[index - 1]->start < code_[index - 1]->size) found.push_back(code_[index - 1]);
    }
    const auto is_mapped = [](const ForeignCode* code) {
      return code->source == format::ForeignSource::perf_map;
    };
    if (!std::all_of(found.begin(), found.end(), is_mapped)) std::erase_if(found, is_mapped);
    std::set<std::string_view> names;
    for (const ForeignCode* code : found) names.insert(code->name);
    if (names.empty()) return {{.name = "[unknown]"}};
    if (names.size() == 1) return frame_in(*found[0], address);
    const auto end = std::next(names.begin(), std::min<ptrdiff_t>(std::ssize(names), kMaxNames));
    return {.function = {.name = fmt::format("{}{}{}]", kAmbiguous, fmt::join(names.begin(), end, " or "),
                                             end != names.end() ? " or others" : ""),
                         .kind = FunctionKind::managed},
            .tier = std::string(kForeignTier)};
  }

 private:
  static constexpr ptrdiff_t kMaxNames = 3;

  std::vector<const ForeignCode*> code_;  // By start.
  std::vector<Address> ends_;             // The highest so far.
};

struct Outcome {
  uint64_t named = 0;
  uint64_t ambiguous = 0;
  uint64_t unknown = 0;
};

void explain(Profile& profile, ProcessId process, size_t entries, size_t samples, const Outcome& outcome) {
  const uint32_t pid = profile.processes[process].identity.pid;
  const bool has_many_unknown = outcome.unknown > samples / 20;
  if (entries == 0 && has_many_unknown) {
    profile.add_warning(
        fmt::format("process {} runs generated code, and has written no perf map or jitdump that names it. "
                    "Ask its runtime "
                    "for one, as in: java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
                    "-XX:+DumpPerfMapAtExit",
                    pid));
  } else if (entries > 0 && samples > 0 && (outcome.named == 0 || has_many_unknown)) {
    profile.add_warning(fmt::format(
        "{} symbols were read from the perf map or jitdump of process {}, and they name {} of its {} samples",
        entries, pid, outcome.named, samples));
  }
  if (outcome.ambiguous == 0) return;
  profile.add_warning(
      fmt::format("{} samples of process {} are ambiguous: it reused addresses, and a perf map does not say "
                  "when; a jitdump does",
                  outcome.ambiguous, pid));
}

}  // namespace

FrameId PerfMapFrames::placeholder(Address address) {
  if (const auto known = placeholders_.find(address); known != placeholders_.end()) return known->second;
  // The line only tells them apart.
  const FrameId frame =
      profile_.add_frame({{.name = "[unknown]"}, {"", static_cast<uint32_t>(addresses_.size() + 1)}});
  addresses_[frame] = address;
  return placeholders_[address] = frame;
}

void PerfMapFrames::add(ProcessId process, ForeignCode code, Nanos time, ThreadId thread, bool is_existing) {
  const CodeLoad load{
      time, thread,     profile_.add_function(function_of(code)), profile_.add_text(kForeignTier), code.size,
      0,    is_existing};
  processes_[process].entries.push_back({std::move(code), load});
}

void PerfMapFrames::finish() {
  if (addresses_.empty() && processes_.empty()) return;
  for (Sample& sample : profile_.samples)
    processes_[profile_.threads[sample.thread].process].samples.push_back(&sample);
  for (auto& [process, own] : processes_) name_samples(process, own);
}

void PerfMapFrames::name_samples(ProcessId process, ProcessEntries& own) {
  std::vector<Entry*> timed;
  for (Entry& entry : own.entries) {
    if (entry.code.time != 0) timed.push_back(&entry);
  }
  std::stable_sort(timed.begin(), timed.end(), [](auto* a, auto* b) { return a->code.time < b->code.time; });
  std::stable_sort(own.samples.begin(), own.samples.end(),
                   [](auto* a, auto* b) { return a->time < b->time; });
  const UntimedCode untimed(own.entries);
  CodeMap<const Entry*> live;
  auto next = timed.begin();
  const auto replay_until = [&](Nanos time) {
    for (; next != timed.end() && (*next)->load.time <= time; ++next)
      (*next)->load.evicted = live.add((*next)->code.start, (*next)->code.size, *next);
  };

  std::map<std::pair<Address, const Entry*>, FrameId> frames;
  const auto frame_at = [&](Address address) {
    const auto* range = live.find(address);
    const auto [entry, is_new] = frames.try_emplace({address, range != nullptr ? range->value : nullptr});
    if (is_new)
      entry->second = profile_.add_frame(range != nullptr ? frame_in(range->value->code, address)
                                                          : untimed.frame_at(address));
    return entry->second;
  };

  Outcome outcome;
  for (Sample* sample : own.samples) {
    replay_until(sample->time);
    StackId stack = kEmptyStack;
    const Function* innermost = nullptr;
    for (FrameId frame : profile_.stacks.frames_of(sample->stack)) {
      if (const auto address = addresses_.find(frame); address != addresses_.end()) {
        frame = frame_at(address->second);
        if (innermost == nullptr || profile_.is_managed(frame)) innermost = &profile_.function_of(frame);
      }
      stack = profile_.stacks.push(stack, frame);
    }
    const bool is_in_generated_code = addresses_.contains(profile_.stacks[sample->stack].frame);
    sample->stack = stack;
    if (is_in_generated_code && !profile_.is_managed(profile_.stacks[stack].frame)) {
      ++outcome.unknown;
    } else if (innermost != nullptr && innermost->kind == FunctionKind::managed) {
      ++outcome.named;
      if (innermost->name.starts_with(kAmbiguous)) ++outcome.ambiguous;
    }
  }
  replay_until(UINT64_MAX);
  for (const Entry& entry : own.entries) profile_.loads.push_back(entry.load);
  explain(profile_, process, own.entries.size(), own.samples.size(), outcome);
}

}  // namespace jitscope::analysis
