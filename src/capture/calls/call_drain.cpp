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

void CallDrain::receive(const format::RawCallEvent& event) {
  constexpr size_t kMaxEventsInRecord = 16384;
  Timeline& timeline = timelines_[event.tid];
  format::CallEvents& record = timeline.pending;
  const Nanos time = std::max(scale_.time(event.ticks), timeline.last_time);
  if (record.events.empty()) {
    record.tid = event.tid;
    record.time = timeline.last_time = time;
  }
  record.events.push_back({time - std::exchange(timeline.last_time, time), event.depth, event.function});
  if (record.events.size() < kMaxEventsInRecord) return;
  writer_.write(stream_, record);
  record.events.clear();
}

void CallDrain::end_events() {
  for (const auto& [tid, timeline] : timelines_) {
    if (!timeline.pending.events.empty()) writer_.write(stream_, timeline.pending);
  }
  timelines_.clear();
}

void CallDrain::collect() {
  scale_.refresh();
  const Ticks time = table_.clock.read(read_ticks(cycle_counter_)).time;
  std::map<uint32_t, format::Calls> threads;
  for (size_t index = 0; index < block_count_; ++index) {
    CallTable::BlockState& state = table_.states[index];
    const uint32_t owner = state.owner.load(std::memory_order_acquire);
    if (owner == CallTable::kFree) continue;
    collect_block(index, time, threads[owner & ~CallTable::kEnded]);
    if ((owner & CallTable::kEnded) == 0) continue;
    seen_.erase(index);
    state.rows = 0;
    state.owner.store(CallTable::kFree, std::memory_order_release);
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
  seen.resize(std::min<size_t>(table_.states[index].rows.load(std::memory_order_acquire), block.size()));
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
