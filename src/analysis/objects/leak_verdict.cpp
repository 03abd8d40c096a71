#include "analysis/objects/leak_verdict.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/model/amount_text.h"

namespace jitscope::analysis {
namespace {

using namespace leak_check;

constexpr size_t kMostDoubts = 4;
constexpr const char* kRemedy = "; record for longer, or have the program force one while it still works";

// Growth leaves out the first quarter, and the margin allows for the error of its estimate.
double least_visible_leak(const Run& run) {
  return std::max(kTellingSamples * run.bytes_per_sample,
                  2 * std::max(kLeastGrowth, kLeastShareOfHeap * run.live_bytes));
}

bool can_rule_out(const Evidence& heap) {
  return heap.running && heap.running->allocated_bytes >= least_visible_leak(*heap.running);
}

// Empty if there is none.
std::string doubt_about(const Evidence& heap) {
  // The last of a few samples does not show when the work ended, so a collection may only seem to be at exit.
  const bool is_exit_unsure = heap.at_exit && heap.bytes < kTellingSamples * heap.at_exit->bytes_per_sample;
  if (!heap.running && !is_exit_unsure) {
    return fmt::format("no full collection ran{}, so leaks cannot be told from garbage{}",
                       heap.at_exit ? " before the program ended" : "", kRemedy);
  }
  if (heap.running && heap.running->end < heap.end / 2) {
    return fmt::format("no full collection ran after {} of {}, so later growth is not judged{}",
                       duration_text(heap.running->end), duration_text(heap.end), kRemedy);
  }
  if (can_rule_out(heap)) return "";
  return fmt::format(
      "{} ran, but too few objects were sampled to judge growth; record for longer, or lower BYTES in "
      "--allocs=BYTES",
      count_text(heap.full_collections, "full collection"));
}

std::string place_of(const Profile& profile, ThreadId id) {
  const Thread& thread = profile.threads[id];
  return fmt::format("in thread {} of process {}, ", thread.name,
                     profile.processes[thread.process].identity.pid);
}

}  // namespace

void add_verdict(const Profile& profile, std::vector<Evidence> heaps, Leaks& leaks) {
  if (heaps.empty()) heaps.emplace_back();
  for (const Evidence& heap : heaps) {
    leaks.full_collections += heap.full_collections;
    if (const auto& last = heap.at_exit ? heap.at_exit : heap.running)
      leaks.judged_until = std::max(leaks.judged_until.value_or(0), last->end);
    if (!can_rule_out(heap)) continue;
    leaks.rules_out = std::max(leaks.rules_out.value_or(0), least_visible_leak(*heap.running));
    leaks.ruled_out_until = std::max(leaks.ruled_out_until, heap.running->end);
  }

  std::stable_sort(heaps.begin(), heaps.end(),
                   [](const auto& a, const auto& b) { return a.bytes > b.bytes; });
  for (const Evidence& heap : heaps) {
    // A leak of the size that the others rule out does not fit into a heap that allocated less.
    if (&heap != heaps.data() && heap.bytes <= leaks.rules_out.value_or(0)) break;
    if (const std::string doubt = doubt_about(heap); !doubt.empty())
      leaks.doubts.push_back((heaps.size() > 1 && heap.thread ? place_of(profile, *heap.thread) : "") +
                             doubt);
  }
  shorten_doubts(leaks.doubts, "heaps");
}

void shorten_doubts(std::vector<std::string>& doubts, const char* things) {
  if (const size_t count = doubts.size(); count > kMostDoubts) {
    doubts.resize(kMostDoubts);
    doubts.back() = fmt::format("{} more {} are not fully judged either", count - kMostDoubts + 1, things);
  }
}

std::string verdict_text(const Leaks& leaks) {
  if (!leaks.rules_out)
    return leaks.is_native ? "The growth of native memory could not be judged."
                           : "Growth could not be judged.";
  return fmt::format("No {} {} into the recording{}. That rules out a steady leak of {} or more at one site.",
                     leaks.is_native ? "site of native memory kept growing up to"
                                     : "site kept growing up to the last full collection,",
                     duration_text(leaks.ruled_out_until),
                     leaks.doubts.empty() ? "" : ", as far as it could be judged",
                     size_text(static_cast<uint64_t>(*leaks.rules_out)));
}

}  // namespace jitscope::analysis
