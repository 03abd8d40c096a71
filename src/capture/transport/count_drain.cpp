#include "capture/transport/count_drain.h"

#include <utility>

namespace jitscope::capture {

std::map<uint32_t, format::Calls> CountDrain::take() {
  std::map<uint32_t, format::Calls> threads;
  for (size_t index = 0; index < block_count_; ++index) {
    CallTable::BlockState& state = table_.states[index];
    const uint32_t owner = state.owner.load(std::memory_order_acquire);
    const uint64_t range = state.sequence;
    if (owner == CallTable::kFree || range == 0) continue;
    take_block(index, (range - 1) * std::tuple_size_v<CounterBlock>, threads[owner & ~CallTable::kEnded]);
    if ((owner & CallTable::kEnded) == 0) continue;
    if (seen_.erase(index) != 0) {
      for (auto& counter : table_.counters(index)) counter.store(0, std::memory_order_relaxed);
    }
    state.free();
  }
  return threads;
}

void CountDrain::take_block(size_t index, uint64_t first_id, format::Calls& record) {
  const CounterBlock& block = table_.counters(index);
  std::vector<uint64_t>* seen = nullptr;
  for (size_t i = 0; i < block.size(); ++i) {
    const uint64_t count = block[i].load(std::memory_order_relaxed);
    if (count == 0) continue;
    if (seen == nullptr) seen = &seen_.try_emplace(index, block.size()).first->second;
    // JavaScript increments a counter in two halves, so it can seem to have gone back.
    if (count <= (*seen)[i]) continue;
    record.edges.push_back(
        {.callee = static_cast<uint32_t>(first_id + i), .calls = count - std::exchange((*seen)[i], count)});
  }
}

}  // namespace jitscope::capture
