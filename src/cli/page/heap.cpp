#include "cli/page/heap.h"

#include <algorithm>
#include <bit>
#include <map>

#include "base/error.h"
#include "cli/page/heap_snapshot.h"

namespace jitscope::cli {
namespace {

using namespace analysis;

// For all runs together. The snapshots that the page opens on are there in any case.
constexpr size_t kMostSnapshots = 30;
constexpr uint64_t kMostSnapshotBytes = 2'000'000'000;

// About how many objects are kept of the snapshot that the page opens on, and of all the others together.
constexpr size_t kObjectBudget = 10'000;
constexpr size_t kOthersObjectBudget = 18'000;

// The snapshots that a page gets from one file, or from one series.
struct HeapSource {
  const HeapRun& run;
  std::vector<size_t> indexes;  // Into the profile's snapshots, in order.
  size_t left_out = 0;
};

// A process has one main heap, and a worker has its own.
std::pair<ProcessId, ThreadId> heap_of(const Profile& profile, size_t index) {
  const Snapshot& snapshot = profile.snapshots[index];
  return {profile.threads[snapshot.thread].process, snapshot.is_secondary ? snapshot.thread + 1 : 0};
}

// The last and the first snapshot of each heap, and then those that halve the gaps. The main heap is ahead.
std::vector<size_t> by_importance(const Profile& profile, std::vector<size_t> indexes, size_t main) {
  std::map<std::pair<ProcessId, ThreadId>, std::vector<size_t>> heaps;
  for (const size_t index : indexes) heaps[heap_of(profile, index)].push_back(index);
  std::vector<size_t> rounds(profile.snapshots.size());
  for (const auto& [heap, own] : heaps) {
    for (size_t place = 0; place < own.size(); ++place) {
      const size_t round = place + 1 == own.size() ? 0
                           : place == 0            ? 1
                                                   : 1 + std::bit_width(own.size()) - std::countr_zero(place);
      rounds[own[place]] = round + (heap == heap_of(profile, main) ? 0 : 2);
    }
  }
  std::ranges::stable_sort(indexes, {}, [&](size_t index) { return rounds[index]; });
  return indexes;
}

// To the snapshots that the page opens on. There are so many `sources` to share the limits.
void add_others(HeapSource& source, size_t sources) {
  const Profile& profile = *source.run.profile;
  std::set<size_t> chosen(source.indexes.begin(), source.indexes.end());
  uint64_t bytes = 0;
  for (const size_t index : chosen) bytes += profile.snapshots[index].size;
  const std::vector<size_t> selected = selected_snapshots(profile, source.run.report.selection);
  for (const size_t index : by_importance(profile, selected, source.indexes.back())) {
    const Snapshot& snapshot = profile.snapshots[index];
    if (!snapshot.failure.empty() || chosen.contains(index)) continue;
    if (chosen.size() >= kMostSnapshots / sources || bytes + snapshot.size > kMostSnapshotBytes / sources) {
      ++source.left_out;
      continue;
    }
    chosen.insert(index);
    bytes += snapshot.size;
  }
  source.indexes.assign(chosen.begin(), chosen.end());
}

void write_origin(JsonWriter& json, const HeapRun& run, size_t index) {
  json.field("file", run.report.name());
  json.values("series", run.report.files);
  if (run.profile == nullptr) return;
  const Snapshot& snapshot = run.profile->snapshots[index];
  json.object("taken", [&] {
    json.field("number", index + 1);
    json.field("ns", snapshot.time);
    json.field("pid", run.profile->pid_of(snapshot.thread));
    json.field("tid", run.profile->threads[snapshot.thread].tid);
    json.field("isMain", !snapshot.is_secondary);
  });
}

class HeapsWriter {
 public:
  explicit HeapsWriter(std::span<const HeapRun> runs) {
    const bool is_one_file = runs.size() > 1 && &runs.front().inputs == &runs.back().inputs;
    const auto lacks_heap = [](const HeapRun& run) {
      return run.profile != nullptr && run.profile->snapshots.empty() && !run.report.snapshot;
    };
    // An old run's heap alone would pass for the new run's.
    if (lacks_heap(runs.back())) return;
    for (const HeapRun& run : runs) {
      if (lacks_heap(run)) continue;
      const Pick pick = is_one_file && &run == &runs.front() ? Pick::first_of_several : Pick::last;
      attempt(run.report.snapshot.has_value(), [&] {
        shown_.emplace_back(&run.inputs,
                            run.profile != nullptr ? choose_snapshot(*run.profile, run.report, pick) : 0);
        if (sources_.empty() || !is_one_file) sources_.push_back({run});
        sources_.back().indexes.push_back(shown_.back().second);
      });
    }
    for (HeapSource& source : sources_) {
      if (source.run.profile != nullptr) add_others(source, sources_.size());
      count_ += source.indexes.size();
    }
  }

  std::vector<std::string> write(JsonWriter& json) {
    if (sources_.empty()) return std::move(warnings_);
    json.object("heap", [&] {
      json.array("snapshots", [&] {
        for (const HeapSource& source : sources_) write_source(json, source);
      });
      json.field("leftOut", left_out_);
      json.field("opening", place_of(shown_.back()));
      json.field("since", shown_.size() > 1 ? place_of(shown_.front()) : std::nullopt);
      paths_.write(json, texts_);
      json.array("texts", [&] {
        for (uint32_t text = 0; text < texts_.size(); ++text) json.value(texts_[text]);
      });
    });
    return std::move(warnings_);
  }

 private:
  using Key = std::pair<const Inputs*, size_t>;

  // A page is still of use without a snapshot that the user did not ask for.
  template <class Work>
  void attempt(bool is_needed, Work work) {
    try {
      work();
    } catch (const Error& error) {
      if (is_needed) throw;
      warnings_.emplace_back(error.what());
    }
  }

  std::optional<size_t> place_of(const Key& key) const {
    const auto found = std::ranges::find(written_, key);
    return found != written_.end() ? std::optional<size_t>(found - written_.begin()) : std::nullopt;
  }

  void write_source(JsonWriter& json, const HeapSource& source) {
    const HeapRun& run = source.run;
    std::optional<SnapshotReader> reader;
    if (run.profile != nullptr) reader.emplace(run.inputs, *run.profile, source.indexes);
    left_out_ += source.left_out;
    for (const size_t index : source.indexes) {
      const Key key(&run.inputs, index);
      std::optional<OpenHeap> heap;
      attempt(!reader || run.report.snapshot == index + 1,
              [&] { heap = reader ? reader->next() : open_heap(run.inputs, run.report); });
      if (!heap) continue;
      written_.push_back(key);
      const size_t budget =
          key == shown_.back() ? kObjectBudget : std::min(kObjectBudget, kOthersObjectBudget / (count_ - 1));
      json.object([&] {
        write_origin(json, run, index);
        write_snapshot(json, std::move(*heap), run.report, budget, texts_, paths_);
      });
    }
  }

  std::vector<HeapSource> sources_;
  std::vector<Key> shown_;  // One for each run that has snapshots.
  std::vector<Key> written_;
  size_t count_ = 0;
  size_t left_out_ = 0;
  HeapTexts texts_;
  PagePaths paths_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::vector<std::string> write_heaps(JsonWriter& json, std::span<const HeapRun> runs) {
  return HeapsWriter(runs).write(json);
}

}  // namespace jitscope::cli
