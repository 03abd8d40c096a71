#include "analysis/objects/leak_evidence.h"

#include <algorithm>

#include "analysis/objects/lifetimes.h"

namespace jitscope::analysis::leak_check {
namespace {

// The index of the first collection that came as the program ended, or else their number. Those are for a
// snapshot at exit, or the runtime's own as it shuts down.
uint32_t first_at_exit(const Profile& profile, const Heap& heap, const Objects& objects) {
  constexpr Nanos kTimeToExit = 1'000'000'000;
  const auto& collections = heap.collections;
  if (collections.empty() || objects.empty()) return collections.size();
  const Nanos process_end = profile.end_of_process(heap.process);
  const Nanos work_end = end_of_work(objects);
  Nanos exit = std::max(work_end, process_end - std::min(process_end, kTimeToExit));
  // A snapshot can take longer than that, and a worker can end long before its process.
  for (const Snapshot& snapshot : profile.snapshots) {
    const Nanos end = snapshot.time + snapshot.duration;
    const bool is_at_end =
        snapshot.is_secondary
            ? snapshot.thread == objects.front()->thread && collections.back().time <= end
            : profile.threads[snapshot.thread].process == heap.process && process_end < end + kTimeToExit;
    if (is_at_end && end >= work_end) exit = std::min(exit, snapshot.time);
  }
  return std::partition_point(collections.begin(), collections.end(),
                              [&](const Collection& each) { return each.time < exit; }) -
         collections.begin();
}

double bytes_per_sample(const Profile& profile, ProcessId process, const Objects& objects) {
  double most = 0;
  for (const AllocationPeriod& period : profile.allocation_periods) {
    if (period.process == process) most = std::max(most, static_cast<double>(period.interval));
  }
  if (most > 0 || objects.empty()) return most;
  for (const Allocation* object : objects) most += object->bytes();
  return most / static_cast<double>(objects.size());
}

// Returns nothing if the full collections are too few, or crowd into one end of the run. A table that fills
// once causes most of them while it fills.
std::optional<Quarters> quarters_by_collections(const Heap& heap, const Run& run) {
  constexpr size_t kLeastCollections = 8;
  std::vector<Nanos> times;
  for (uint32_t i = 0; i <= run.last_full; ++i) {
    if (heap.collections[i].is_full) times.push_back(heap.collections[i].time);
  }
  if (times.size() < kLeastCollections) return std::nullopt;
  Quarters quarters;
  for (size_t i = 0; i < quarters.size(); ++i) quarters[i] = times[times.size() * (i + 1) / 4 - 1];
  const bool is_spread =
      quarters[0] <= run.by_bytes[1] && quarters[2] >= std::min(run.by_bytes[1], run.by_time[1]);
  return is_spread ? std::optional(quarters) : std::nullopt;
}

// Up to the last full collection with an index from `first` to before `last`.
std::optional<Run> run_of(const Profile& profile, const Heap& heap, Objects objects, uint32_t first,
                          uint32_t last) {
  std::optional<Run> run;
  for (uint32_t i = first; i < last; ++i) {
    if (heap.collections[i].is_full)
      run = Run{.last_full = i,
                .collections = last,
                .end = heap.collections[i].time - heap.collections[i].marking_time};
  }
  if (!run) return std::nullopt;
  run->bytes_per_sample = bytes_per_sample(profile, heap.process, objects);
  std::erase_if(objects, [&](const Allocation* object) { return object->time >= run->end; });
  if (objects.empty()) return run;
  std::stable_sort(objects.begin(), objects.end(), [](auto* a, auto* b) { return a->time < b->time; });

  double& total = run->allocated_bytes;
  for (const Allocation* object : objects) total += object->bytes();
  double so_far = 0;
  for (const Allocation* object : objects) {
    for (auto quarter = static_cast<size_t>(4 * so_far / std::max(total, 1.0)); quarter < 3; ++quarter)
      run->by_bytes[quarter] = object->time;
    so_far += object->bytes();
    if (survived(profile, *object, run->last_full)) run->live_bytes += object->bytes();
  }
  const Nanos start = objects.front()->time;
  for (size_t i = 0; i < 3; ++i) run->by_time[i] = start + (run->end - start) / 4 * (i + 1);
  // A last burst of allocation is not a whole run.
  if (run->end - run->by_bytes[0] < (run->end - start) / 10) run->by_bytes = run->by_time;
  run->by_collections = quarters_by_collections(heap, *run);
  for (uint32_t i = 0; i < run->last_full; ++i) {
    if (heap.collections[i].is_full && heap.collections[i].time <= run->by_bytes[2]) run->earlier_full = i;
  }
  return run;
}

}  // namespace

Nanos end_of_work(Objects objects) {
  std::stable_sort(objects.begin(), objects.end(), [](auto* a, auto* b) { return a->time > b->time; });
  double total = 0;
  for (const Allocation* object : objects) total += object->bytes();
  double later = 0;
  for (const Allocation* object : objects) {
    later += object->bytes();
    if (later > total / 100) return object->time;
  }
  return 0;
}

bool survived(const Profile& profile, const Allocation& object, uint32_t collection) {
  return object.first_collection <= collection &&
         collection - object.first_collection < collections_survived(profile, object);
}

Evidence evidence_of(const Profile& profile, const Heap& heap, const Objects& objects) {
  const uint32_t count = heap.collections.size();
  const uint32_t running = first_at_exit(profile, heap, objects);
  Evidence evidence{run_of(profile, heap, objects, 0, running),
                    run_of(profile, heap, objects, running, count)};
  for (const Allocation* object : objects) {
    evidence.end = std::max(evidence.end, object->time);
    evidence.bytes += object->bytes();
  }
  evidence.full_collections = std::count_if(heap.collections.begin(), heap.collections.end(),
                                            [](const Collection& collection) { return collection.is_full; });
  if (!objects.empty()) evidence.thread = objects.front()->thread;
  return evidence;
}

}  // namespace jitscope::analysis::leak_check
