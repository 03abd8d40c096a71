#include "capture/calls/call_drain.h"

#include <map>

namespace jitscope::capture {
namespace {

// A stopwatch that another thread is just stopping can seem to have gone back.
uint64_t take_increase(uint64_t& seen, uint64_t value) {
  return value > seen ? value - std::exchange(seen, value) : 0;
}

}  // namespace

CallDrain::CallDrain(std::span<char> table, format::Writer& writer, uint32_t stream)
    : table_(*reinterpret_cast<CallTable*>(table.data())),
      block_count_(CallTable::blocks_in(table.size())),
      writer_(writer),
      stream_(stream),
      cycle_counter_(table_.uses_cycle_counter != 0),
      scale_(cycle_counter_),
      tracing_{cycle_counter_ ? format::CallClock::cycle_counter : format::CallClock::system,
               table_.has_timeline != 0} {
  writer_.write(stream_, tracing_);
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
  const uint64_t before = written_events_;
  for (const auto& [sequence, index] : blocks) collect_event_block(index);
  write_events();
  return written_events_ != before;
}

void CallDrain::collect_event_block(size_t index) {
  constexpr size_t kMaxEventsInRecord = 16384;
  CallTable::BlockState& state = table_.states[index];
  const EventBlock& block = table_.events(index);
  const bool is_done = state.is_done(block.size());
  const size_t used = std::min<size_t>(state.used, block.size());
  const uint32_t tid = state.owner & ~CallTable::kEnded;
  if (tid != events_.tid || events_.events.size() >= kMaxEventsInRecord) write_events();
  events_.tid = tid;
  for (size_t& seen = seen_events_[index]; seen < used; ++seen) {
    const TimelineEvent& event = block[seen];
    const Nanos time = scale_.time(event.ticks);
    if (events_.events.empty()) events_.time = last_event_time_ = time;
    events_.events.push_back({take_increase(last_event_time_, time), event.depth, event.function});
  }
  if (!is_done) return;
  seen_events_.erase(index);
  state.free();
}

void CallDrain::write_events() {
  if (!events_.events.empty()) writer_.write(stream_, events_);
  written_events_ += events_.events.size();
  events_.events.clear();
}

void CallDrain::collect() {
  scale_.refresh();
  const Ticks time = table_.clock.read(read_ticks(cycle_counter_)).time;
  std::map<uint32_t, format::Calls> threads;
  for (size_t index = 0; index < CallTable::row_blocks_of(block_count_); ++index) {
    CallTable::BlockState& state = table_.states[index];
    const uint32_t owner = state.owner.load(std::memory_order_acquire);
    if (owner == CallTable::kFree) continue;
    collect_block(index, time, threads[owner & ~CallTable::kEnded]);
    if ((owner & CallTable::kEnded) == 0) continue;
    seen_.erase(index);
    state.free();
  }
  for (auto& [tid, record] : threads) {
    record.time = now();
    record.tid = tid;
    if (!record.edges.empty() || !record.functions.empty()) writer_.write(stream_, record);
  }
  const format::CallRepairs repairs{table_.unwound, table_.unmatched, table_.untimed};
  if (std::exchange(tracing_.repairs, repairs) != repairs) writer_.write(stream_, tracing_);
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
