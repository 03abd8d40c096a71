#include "capture/transport/call_drain.h"

#include <map>
#include <utility>

namespace jitscope::capture {
namespace {

// A stopwatch that another thread is just stopping can seem to have gone back.
uint64_t take_increase(uint64_t& seen, uint64_t value) {
  return value > seen ? value - std::exchange(seen, value) : 0;
}

}  // namespace

CallDrain::CallDrain(std::span<char> table, format::RecordSink& writer, uint32_t stream)
    : table_(*reinterpret_cast<CallTable*>(table.data())),
      block_count_(CallTable::blocks_in(table.size())),
      writer_(writer),
      stream_(stream),
      cycle_counter_(table_.uses_cycle_counter != 0),
      scale_(cycle_counter_),
      tracing_{cycle_counter_ ? format::CallClock::cycle_counter : format::CallClock::system,
               table_.has_timeline != 0} {
  tracing_.counts_only = table_.is_counts_only != 0;
  if (tracing_.counts_only) counts_.emplace(table_, block_count_);
  writer_.write(stream_, tracing_);
}

void CallDrain::resume() {
  if (counts_) {
    if (!has_counting_begun_) counts_->take();
    has_counting_begun_ = true;
  }
  table_.clock.resume(read_ticks(cycle_counter_));
}

void CallDrain::end_window() {
  pause();
  collect();
  has_counting_begun_ = false;
}

// Counters run whether or not the recording is paused.
std::map<uint32_t, format::Calls> CallDrain::take_counts() {
  std::map<uint32_t, format::Calls> threads = counts_->take();
  if (!has_counting_begun_) return {};
  for (const auto& [tid, record] : threads) {
    for (const format::CallEdge& edge : record.edges) written_ += edge.calls;
  }
  return threads;
}

void CallDrain::set_min_duration(Nanos duration) {
  if (std::exchange(tracing_.min_duration, duration) != duration) writer_.write(stream_, tracing_);
}

bool CallDrain::collect_events() {
  if (!tracing_.timeline) return false;
  scale_.refresh();
  // A thread's earlier blocks are complete if a later one was taken before this moment.
  const uint64_t newest = table_.event_blocks_taken;
  std::vector<std::pair<uint64_t, size_t>> blocks;
  for (size_t index = CallTable::row_blocks_of(block_count_); index < block_count_; ++index) {
    const uint64_t sequence = table_.states[index].sequence;
    if (sequence != 0 && sequence <= newest) blocks.emplace_back(sequence, index);
  }
  std::sort(blocks.begin(), blocks.end());
  const uint64_t before = read_events_;
  for (const auto& [sequence, index] : blocks) collect_event_block(index);
  write_events();
  return read_events_ != before;
}

void CallDrain::finish_timeline() {
  filter_.release_until(now() - std::min(tracing_.min_duration, now()),
                        [this](const auto& event) { add_event(event); });
  write_events();
}

void CallDrain::collect_event_block(size_t index) {
  CallTable::BlockState& state = table_.states[index];
  const EventBlock& block = table_.events(index);
  const bool is_done = state.is_done(block.size());
  const size_t used = std::min<size_t>(state.used, block.size());
  const uint32_t tid = state.owner & ~CallTable::kEnded;
  for (size_t& seen = seen_events_[index]; seen < used; ++seen, ++read_events_) {
    const TimelineEvent& event = block[seen];
    filter_.add({tid, scale_.time(event.ticks), event.depth, event.function}, tracing_.min_duration,
                [this](const auto& kept) { add_event(kept); });
  }
  if (!is_done) return;
  seen_events_.erase(index);
  state.free();
}

void CallDrain::add_event(const SliceFilter::Event& event) {
  constexpr size_t kMaxEventsInRecord = 16384;
  if (event.tid != events_.tid || events_.events.size() >= kMaxEventsInRecord) write_events();
  events_.tid = event.tid;
  if (events_.events.empty()) events_.time = last_event_time_ = event.time;
  events_.events.push_back({take_increase(last_event_time_, event.time), event.depth, event.function});
}

void CallDrain::write_events() {
  if (!events_.events.empty()) writer_.write(stream_, events_);
  written_events_ += events_.events.size();
  events_.events.clear();
}

// The time on the stopwatches of each owner of blocks. One that is missing has none running.
std::unordered_map<uint32_t, Ticks> CallDrain::thread_times() const {
  // It is read first, so that no open call can come out too long.
  const Ticks time = table_.clock.read(read_ticks(cycle_counter_)).time;
  std::unordered_map<uint32_t, Ticks> times;
  for (size_t index = 0; index < CallTable::row_blocks_of(block_count_); ++index) {
    const CallTable::BlockState& state = table_.states[index];
    if (state.used.load(std::memory_order_acquire) == 0) continue;
    const CallRow& first = table_.block(index)[0];
    Ticks& own = times.try_emplace(state.owner & ~CallTable::kEnded, time).first->second;
    if (first.caller == CallRow::kThread) own = std::min(own, time - std::min<Ticks>(first.extra, time));
  }
  return times;
}

std::map<uint32_t, format::Calls> CallDrain::take_rows() {
  scale_.refresh();
  filter_.forget_idle_threads();
  std::unordered_map<uint32_t, Ticks> times = thread_times();
  std::map<uint32_t, format::Calls> threads;
  for (size_t index = 0; index < CallTable::row_blocks_of(block_count_); ++index) {
    CallTable::BlockState& state = table_.states[index];
    const uint32_t owner = state.owner.load(std::memory_order_acquire);
    if (owner == CallTable::kFree) continue;
    const uint32_t tid = owner & ~CallTable::kEnded;
    collect_block(index, times[tid], threads[tid]);
    if ((owner & CallTable::kEnded) == 0) continue;
    seen_.erase(index);
    state.free();
  }
  return threads;
}

void CallDrain::collect() {
  for (auto& [tid, record] : counts_ ? take_counts() : take_rows()) {
    record.time = now();
    record.tid = tid;
    if (!record.edges.empty() || !record.functions.empty() || !record.durations.empty())
      writer_.write(stream_, record);
  }
  const format::CallRepairs repairs{table_.unwound, table_.unmatched, table_.untimed};
  const bool is_new_cost = tracing_.cost == 0 && table_.event_cost != 0;
  if (is_new_cost) tracing_.cost = scale_.duration(2 * Ticks{table_.event_cost});
  if (std::exchange(tracing_.repairs, repairs) != repairs || is_new_cost) writer_.write(stream_, tracing_);
}

void CallDrain::collect_durations(uint32_t function, const Durations& durations, Seen& seen,
                                  format::Calls& record) const {
  seen.counts.resize(Durations::kBuckets);
  format::FunctionDurations found{function};
  for (size_t bucket = 0; bucket < Durations::kBuckets; ++bucket) {
    const uint32_t count = durations.count_in(bucket);
    const uint32_t increase = count - std::exchange(seen.counts[bucket], count);
    if (increase == 0) continue;
    const Ticks end = bucket + 1 < Durations::kBuckets ? Durations::start_of(bucket + 1) : INT64_MAX;
    const Ticks longest = std::min<Ticks>(durations.longest, end);
    found.longest = scale_.duration(longest);
    const bool is_just_longest = count == 1 && longest < end;
    const Ticks middle =
        is_just_longest ? longest : std::min((Durations::start_of(bucket) + end) / 2, longest);
    found.counts.push_back({scale_.duration(middle), increase});
  }
  if (!found.counts.empty()) record.durations.push_back(std::move(found));
}

void CallDrain::collect_block(size_t index, Ticks time, format::Calls& record) {
  const CallBlock& block = table_.block(index);
  std::vector<Seen>& seen = seen_[index];
  seen.resize(std::min<size_t>(table_.states[index].used.load(std::memory_order_acquire), block.size()));
  for (size_t i = 0; i < seen.size(); ++i) {
    const CallRow& row = block[i];
    const uint64_t calls = take_increase(seen[i].calls, row.calls.load(std::memory_order_relaxed));
    const Nanos self = scale_.duration(take_increase(seen[i].self, row.self.read(time)));
    const Nanos total = scale_.duration(take_increase(seen[i].total, row.total.read(time)));
    if (const uint64_t distance = row.extra; row.caller == CallRow::kAnyCaller && distance != 0 &&
                                             i + kRowsOfDurations < block.size() &&
                                             distance <= block.size() - kRowsOfDurations - i) {
      collect_durations(row.callee, *reinterpret_cast<const Durations*>(&block[i + distance]), seen[i],
                        record);
    }
    if (calls == 0 && self == 0 && total == 0) continue;
    if (row.caller == CallRow::kAnyCaller) {
      record.functions.push_back({row.callee, total});
    } else {
      record.edges.push_back({row.caller, row.callee, calls, self, total});
      written_ += calls;
    }
  }
}

}  // namespace jitscope::capture
